package laws

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/fixtures/chains"
)

// chainTrial is one case of suite chain: one job, asked about one log.
type chainTrial struct {
	*trial
	chains.Maker
	job chainJob
	// log is edited in place, so an implementation that trusts a cache or an index is caught.
	log string
	// argument is the verifier of a regression, or the episode of a curation.
	argument string
	kitSeals bool
	// detailed says that the job gave a report for the honest chain.
	detailed bool
}

func newChainTrial(t *trial, job chainJob) *chainTrial {
	// Sealing alone is a capability of its own, but its verdict rests on a handful of cases.
	if c := t.impl.Chain; t.preflight && c.Verify == nil && c.VerifyCheckpoint == nil && c.Audit == nil && c.Regression == nil && c.Curate == nil && c.CurateEpisode == nil {
		t.note("the chain has no job that reads it, so nothing shows that a broken one would be noticed")
	}
	return &chainTrial{trial: t, Maker: chains.Maker{Seed: t.seed}, job: job, log: t.path("chain", "log.jsonl"), kitSeals: t.impl.Chain.Append == nil}
}

func (c *chainTrial) profiled() bool { return c.impl.Chain.Profile == adapter.ChainProfile }

func (c *chainTrial) write(path, content string) {
	c.must(os.MkdirAll(filepath.Dir(path), 0o755))
	c.must(os.WriteFile(path, []byte(content), 0o644))
}

// rewrite replaces the log, and says what was done to it.
func (c *chainTrial) rewrite(what, content string) {
	c.did("%s", what)
	c.write(c.log, content)
}

// call asks the implementation, whose crash, hang or garbled answer fails the case.
func (c *chainTrial) call(job chainJob, expected string, call func(context.Context) (adapter.ChainReport, error)) adapter.ChainReport {
	report := ask(c.trial, fmt.Sprintf("%s: %s", job, expected), call)
	c.heard(report.Stderr)
	if !slices.Contains([]adapter.Outcome{adapter.Closed, adapter.Mismatch, adapter.Unavailable}, report.Outcome) {
		c.failf("expected: %s: %s\nobserved: the outcome %q, which is none of closed, mismatch and unavailable", job, expected, report.Outcome)
	}
	return report
}

// offer gives records to the job append, which may refuse them.
func (c *chainTrial) offer(log, lines, expected string) adapter.ChainReport {
	c.must(os.MkdirAll(filepath.Dir(log), 0o755))
	return c.call(chainAppend, expected, func(ctx context.Context) (adapter.ChainReport, error) {
		return c.impl.Chain.Append(ctx, log, []byte(lines))
	})
}

// stored reads a log that the implementation wrote.
func (c *chainTrial) stored(log string) chains.Chain {
	content, err := os.ReadFile(log)
	var records chains.Chain
	if err == nil {
		records, err = chains.Parse(content)
	}
	if err != nil {
		c.failf("expected: append leaves a log of JSON Lines\nobserved: %v", err)
	}
	return records
}

// extend seals records after those that a log holds, and gives the whole log.
func (c *chainTrial) extend(log string, before, records chains.Chain) chains.Chain {
	all := slices.Concat(before, records)
	if c.kitSeals {
		sealed := all.Seal()
		c.write(log, sealed.Lines())
		return sealed
	}
	const expected = "honest records are accepted"
	if report := c.offer(log, records.Lines(), expected); report.Outcome != adapter.Closed {
		c.failf("expected: append: %s\nobserved: %s", expected, report.Outcome)
	}
	sealed := c.stored(log)
	if len(sealed) != len(all) {
		c.failf("expected: after appending %d records to %d, the log holds %d\nobserved: it holds %d", len(records), len(before), len(all), len(sealed))
	}
	for i, r := range sealed {
		if field := r.Differs(all[i]); field != "" {
			c.failf("expected: line %d of the log has %s %.200s, as it was given\nobserved: %.600s", i+1, field, all[i].Get("/"+field), r)
		}
		if r.Hash() == "" {
			c.failf("expected: line %d of the log has a content_hash that is a string\nobserved: %.600s", i+1, r)
		}
	}
	return sealed
}

// seal starts the case's log.
func (c *chainTrial) seal(records ...chains.Record) chains.Chain {
	c.did("sealed a chain of %d", len(records))
	return c.extend(c.log, nil, records)
}

// another seals a second chain, elsewhere.
func (c *chainTrial) another(records ...chains.Record) chains.Chain {
	dir, err := os.MkdirTemp(c.dir, "chain")
	c.must(err)
	return c.extend(filepath.Join(dir, "log.jsonl"), nil, records)
}

// honest starts the log, and has it accepted. That is the twin of the defect which follows:
// an implementation that refuses everything, or does not know the command, ends here.
func (c *chainTrial) honest(records ...chains.Record) chains.Chain {
	sealed := c.seal(records...)
	c.closes()
	return sealed
}

func (c *chainTrial) keyFile() string        { return c.path("key") }
func (c *chainTrial) publicKeyFile() string  { return c.path("key.pub") }
func (c *chainTrial) checkpointFile() string { return c.path("checkpoint") }

// judge runs the case's job on its log.
func (c *chainTrial) judge(expected string) adapter.ChainReport {
	report := c.call(c.job, expected, func(ctx context.Context) (adapter.ChainReport, error) {
		switch impl := c.impl.Chain; c.job {
		case chainCheckpoint:
			return impl.Checkpoint(ctx, c.log, c.keyFile())
		case chainVerifyCheckpoint:
			return impl.VerifyCheckpoint(ctx, c.log, c.checkpointFile(), c.publicKeyFile())
		case chainAudit:
			return impl.Audit(ctx, c.log)
		case chainRegression:
			return impl.Regression(ctx, c.log, c.argument)
		case chainCurate:
			return impl.Curate(ctx, c.log)
		case chainCurateEpisode:
			return impl.CurateEpisode(ctx, c.log, c.argument)
		default:
			return impl.Verify(ctx, c.log)
		}
	})
	if c.detailed && !report.Detailed && report.Outcome != adapter.Unavailable {
		c.failf("expected: %s: %s\nobserved: it crashed: it gave a report for the honest chain, and now %s without one", c.job, expected, report.Outcome)
	}
	return report
}

func (c *chainTrial) closes() adapter.ChainReport {
	const expected = "closed, since the chain is honest"
	report := c.judge(expected)
	if report.Outcome != adapter.Closed {
		hint := ""
		if report.Outcome == adapter.Unavailable {
			hint = "\nIf the implementation has no such job, leave it out of its jobs (--chain-jobs)."
		}
		c.failf("expected: %s: %s\nobserved: %s%s", c.job, expected, report.Outcome, hint)
	}
	c.detailed = report.Detailed
	return report
}

// refuses takes either refusal: valid or not is answer enough.
func (c *chainTrial) refuses() adapter.ChainReport {
	const expected = "not valid (mismatch or unavailable)"
	report := c.judge(expected)
	if report.Outcome == adapter.Closed {
		c.failf("expected: %s: %s\nobserved: closed", c.job, expected)
	}
	return report
}

// refusesAs also holds an implementation that gives reports to the one right refusal.
func (c *chainTrial) refusesAs(outcome adapter.Outcome) adapter.ChainReport {
	report := c.refuses()
	if c.detailed && report.Outcome != outcome {
		c.failf("expected: %s: %s\nobserved: %s", c.job, outcome, report.Outcome)
	}
	return report
}

// needsReports skips a case about details for an implementation that says only valid or not.
func (c *chainTrial) needsReports() {
	const name = "chain-reports"
	if !c.detailed {
		c.lacks(name, fmt.Sprintf("job %s gives an outcome and no report", c.job))
	}
	c.covers(name)
}
