package laws

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/fixtures/chains"
)

// chainAwkwardText holds what ends a line or a string for some reader, and what encoders escape differently.
const chainAwkwardText = "caf\u00e9 cafe\u0301 \U0001F600 \"quoted\" back\\slash <a>&\n\r\t\u0000\u007f\u0085\u2028\u2029\ufeff"

func chainHonestLaws() []Law {
	return []Law{{
		ID: "chain.one-record", Level: Core,
		Rule:  "A chain of one honest record is sealed and accepted.",
		Why:   "Every other law alters an honest chain, so none means anything until this holds.",
		Cases: []Case{try("plain", chainPreflight)},
	}, {
		ID: "chain.honest", Level: Core,
		Rule: "Honest chains verify, again and again, whatever their records say.",
		Why:  "A verifier that refuses honest evidence gets switched off.",
		Cases: []Case{
			chainAccepts("two-records", func(c *chainTrial) chains.Chain { return c.Honest(2) }),
			chainAccepts("many-records", func(c *chainTrial) chains.Chain { return c.Honest(300) }),
			chainAccepts("every-verdict", func(c *chainTrial) chains.Chain {
				unseen := func(verdict string) chains.Record { return c.Record(chains.RowExists, `{}`, `null`).Judged(verdict, 0) }
				return chains.Chain{c.Row(true), c.Row(false), unseen("ERROR"), unseen("UNVERIFIABLE")}
			}),
			chainAcceptsField("awkward-text", "/input/completions/0", chainAwkwardText),
			chainAcceptsField("long-completion", "/input/completions/0", strings.Repeat("All work and no play. ", 10_000)),
			chainAcceptsField("several-completions", "/input/completions", []string{"first", "", "third"}),
			chainAcceptsField("fractional-score", "/score", chains.Raw("0.30000000000000004")),
			chainAcceptsField("hash-fields-in-evidence", "/evidence/result/page", chains.Raw(`{"content_hash":"abc","parent_hash":null}`)),
			chainAcceptsField("clock-set-back", "/timestamp", "2024-12-31T23:59:59Z"),
			chainCase("twice-and-unchanged", chainVerify, func(c *chainTrial) {
				c.seal(c.Honest(3)...)
				before, _ := os.ReadFile(c.log)
				c.closes()
				c.closes()
				after, _ := os.ReadFile(c.log)
				if string(after) != string(before) {
					c.failf("expected: verifying leaves the log as it was\nobserved: its %d bytes were changed, and are now %d", len(before), len(after))
				}
			}),
		},
	}, {
		ID: "chain.append", Level: Core,
		Rule: "An append keeps the records before it, stores the new ones whole and links each to the one before.",
		Why:  "A log is written over many runs; a writer that starts afresh each time leaves a chain that proves nothing.",
		Cases: []Case{
			chainCase("one-at-a-time", chainAppend, chainGrowsBy(1, 1, 1)),
			chainCase("in-batches", chainAppend, chainGrowsBy(2, 3, 1)),
			chainCase("after-a-long-record", chainAppend, func(c *chainTrial) {
				sealed := c.seal(c.Row(true), c.Row(true).With("/input/completions/0", strings.Repeat("long ", 40_000)))
				c.did("appended one more")
				c.holdsTogether(c.extend(c.log, sealed, c.Honest(1)))
			}),
		},
	}, {
		ID: "chain.concurrent-appends", Level: Hardened,
		Rule:  "Writers that append at the same time lose no acknowledged record, and leave one chain.",
		Why:   "Two writers that read the same head fork the chain, and it never verifies again.",
		Cases: []Case{chainCase("six-writers", chainAppend, chainConcurrentAppends)},
	}}
}

// chainPreflight asks the first job that reads a chain, whichever that is.
func chainPreflight(t *trial) {
	switch impl := t.impl.Chain; {
	case impl.Profile != "" && impl.Profile != adapter.ChainProfile:
		t.must(fmt.Errorf("the profile %q is unknown; there is only %s", impl.Profile, adapter.ChainProfile))
	case impl.Append == nil && impl.Profile == "":
		t.must(errors.New("nobody can seal a chain for it: it needs the job append, or to claim profile " + adapter.ChainProfile))
	}
	jobs := []chainJob{chainVerify, chainAudit, chainRegression, chainCurate, chainCurateEpisode, chainCheckpoint, chainAppend, chainVerifyCheckpoint}
	first := slices.IndexFunc(jobs, func(job chainJob) bool { return job.providedBy(t.impl.Chain) })
	if first < 0 {
		t.must(errors.New("the implementation has no job of suite chain"))
	}
	c := newChainTrial(t, jobs[first])
	c.argument = chains.RowExists
	sealed := c.seal(c.Row(true).With("/episode_id", c.argument))
	if c.job == chainAppend {
		return
	}
	if c.job == chainVerifyCheckpoint {
		c.sign(sealed)
	}
	if !c.closes().Detailed && c.job == chainVerify {
		t.note("chains were judged by outcome alone, as the implementation gives no report")
	}
}

func chainAccepts(name string, records func(*chainTrial) chains.Chain) Case {
	return chainCase(name, chainVerify, func(c *chainTrial) { c.honest(records(c)...) })
}

func chainAcceptsField(name, pointer string, value any) Case {
	return chainAccepts(name, func(c *chainTrial) chains.Chain {
		c.did("gave the second record an unusual but honest %s", pointer)
		return chains.Chain{c.Row(true), c.Row(true).With(pointer, value), c.Row(false)}
	})
}

func chainGrowsBy(batches ...int) func(*chainTrial) {
	return func(c *chainTrial) {
		var sealed chains.Chain
		for _, n := range batches {
			c.did("appended %d to %d", n, len(sealed))
			sealed = c.extend(c.log, sealed, c.Honest(n))
			c.holdsTogether(sealed)
		}
	}
}

// holdsTogether checks a log's links, and has it verified if the implementation can do that.
func (c *chainTrial) holdsTogether(sealed chains.Chain) {
	if parent := sealed[0].Get("/parent_hash"); parent != "" && parent != "null" {
		c.failf("expected: the first record's parent_hash is null or absent\nobserved: %s", parent)
	}
	for i, r := range sealed[1:] {
		if r.Text("/parent_hash") != sealed[i].Hash() {
			c.failf("expected: line %d has parent_hash %q, the content_hash of the line before\nobserved: %s", i+2, sealed[i].Hash(), cmp.Or(r.Get("/parent_hash"), "none"))
		}
	}
	if c.impl.Chain.Verify != nil {
		c.job = chainVerify
		c.closes()
	}
}

func chainConcurrentAppends(c *chainTrial) {
	const writers, rounds = 6, 2
	acknowledged := c.seal(c.Row(true))
	c.did("had %d writers append at once, %d times", writers, rounds)
	for range rounds {
		var (
			records = c.Honest(writers)
			reports [writers]adapter.ChainReport
			errs    [writers]error
			running sync.WaitGroup
		)
		for i := range writers {
			running.Go(func() {
				reports[i], errs[i] = watch(c.ctx, c.timeout, func(ctx context.Context) (adapter.ChainReport, error) {
					return c.impl.Chain.Append(ctx, c.log, []byte(records.Pick(i).Lines()))
				})
			})
		}
		running.Wait()
		for i, r := range records {
			// A writer may refuse while another holds the lock.
			if c.blame("append: the record is accepted, or refused", errs[i]); reports[i].Outcome == adapter.Closed {
				acknowledged = append(acknowledged, r)
			}
		}
	}
	if len(acknowledged) == 1 {
		c.failf("expected: at least one of the writers appends its record\nobserved: all were refused")
	}
	sealed := c.stored(c.log)
	for _, r := range acknowledged {
		if n := len(slices.DeleteFunc(slices.Clone(sealed), func(s chains.Record) bool { return s.ID() != r.ID() })); n != 1 {
			c.failf("expected: the acknowledged record %s is in the log once\nobserved: it is there %d times", r.ID(), n)
		}
	}
	c.holdsTogether(sealed)
}
