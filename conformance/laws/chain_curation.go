package laws

import (
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/fixtures/chains"
)

func chainCurationLaws() []Law {
	return []Law{{
		ID: "chain.curation", Level: Core,
		Rule: "Curation keeps exactly the episodes whose verdicts are all PASS.",
		Why:  "What it keeps is trained on, so one failed step that slips through is rewarded.",
		Cases: []Case{
			chainKeeps("all-pass", "a:PASS a:PASS b:PASS", "a", "b"),
			chainKeeps("fail-first", "a:FAIL a:PASS b:PASS", "b"),
			chainKeeps("fail-last", "a:PASS b:PASS b:PASS b:FAIL", "a"),
			chainKeeps("error", "a:PASS a:ERROR b:PASS", "b"),
			chainKeeps("unverifiable", "a:PASS a:UNVERIFIABLE b:PASS", "b"),
			chainKeeps("interleaved", "a:PASS b:PASS a:FAIL b:PASS a:PASS", "b"),
			chainKeeps("similar-ids", "ep1:PASS ep10:FAIL EP1:FAIL", "ep1"),
			chainCase("records-without-an-episode", chainCurate, chainLooseRecords),
		},
	}, {
		ID: "chain.curation-rows", Level: Core,
		Rule:  "A kept episode's row has its prompt, its completion, its mean score and the hash of each of its records.",
		Why:   "The hashes are what leads from a training example back to its evidence.",
		Cases: []Case{chainCase("two-records", chainCurate, chainRow)},
	}, {
		ID: "chain.curation-empty", Level: Hardened,
		Rule: "An episode with no records is not kept.",
		Why:  "All of no verdicts are PASS, so an agent that leaves no evidence would be rewarded.",
		Cases: []Case{
			chainCase("unknown-episode", chainCurateEpisode, func(c *chainTrial) {
				c.argument = "a"
				c.seal(c.episodes("a:PASS b:PASS")...)
				c.keeps(c.closes(), "a")
				c.argument = "ghost"
				c.did("asked for an episode that no record names")
				c.keeps(c.judge("nothing is kept"))
			}),
			chainCase("empty-log", chainCurate, func(c *chainTrial) {
				c.honest(c.episodes("a:PASS")...)
				c.rewrite("emptied the log", "")
				c.keeps(c.judge("nothing is kept"))
			}),
		},
	}, {
		ID: "chain.curation-needs-chain", Level: Hardened,
		Rule: "An episode that passes only because the chain was altered is not kept.",
		Why:  "Otherwise editing one word of the log puts a failed episode into the training set.",
		Cases: []Case{
			chainCuratesAltered("verdict-forged", func(c *chainTrial, sealed chains.Chain) { c.forge(sealed, 1, "/verdict", "PASS") }),
			chainCuratesAltered("failure-deleted", func(c *chainTrial, sealed chains.Chain) {
				c.rewrite("deleted the record that failed", sealed.Pick(0, 2).Lines())
			}),
		},
	}}
}

// episodes makes a record of each EPISODE:VERDICT.
func (c *chainTrial) episodes(plan string) (records chains.Chain) {
	c.did("made records of these episodes and verdicts: %s", plan)
	for step := range strings.FieldsSeq(plan) {
		episode, verdict, _ := strings.Cut(step, ":")
		r := c.Row(verdict == "PASS")
		if verdict != "PASS" && verdict != "FAIL" {
			r = chainUnobserved(r).With("/verdict", verdict)
		}
		records = append(records, r.With("/episode_id", episode))
	}
	return records
}

// rows reads what a curation kept, which after a refusal is nothing.
func (c *chainTrial) rows(report adapter.ChainReport) chains.Chain {
	if report.Outcome != adapter.Closed {
		return nil
	}
	rows, err := chains.Parse(report.Output)
	if err != nil {
		c.failf("expected: %s writes JSON Lines\nobserved: %v", c.job, err)
	}
	return rows
}

func (c *chainTrial) keeps(report adapter.ChainReport, want ...string) {
	var got []string
	for _, row := range c.rows(report) {
		got = append(got, row.Text("/episode_id"))
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		c.failf("expected: %s keeps the episodes %q\nobserved: it keeps %q", c.job, want, got)
	}
}

func chainKeeps(name, plan string, want ...string) Case {
	return chainCase(name, chainCurate, func(c *chainTrial) {
		c.seal(c.episodes(plan)...)
		c.keeps(c.closes(), want...)
	})
}

// chainHashSet writes hashes in one order and one spelling.
func chainHashSet(hashes ...string) string {
	return strings.Join(slices.Sorted(slices.Values(strings.Fields(strings.ReplaceAll(strings.Join(hashes, " "), "sha256:", "")))), " ")
}

func chainRowHashes(row chains.Record) string {
	var hashes []string
	_ = json.Unmarshal([]byte(row.Get("/evidence_hashes")), &hashes)
	return chainHashSet(hashes...)
}

func chainLooseRecords(c *chainTrial) {
	c.did("made three records without episode_id: PASS, FAIL, PASS")
	sealed := c.seal(c.Row(true), c.Row(false), c.Row(true))
	var got []string
	for _, row := range c.rows(c.closes()) {
		got = append(got, chainRowHashes(row))
	}
	want := strings.Fields(chainHashSet(sealed[0].Hash(), sealed[2].Hash()))
	if slices.Sort(got); !slices.Equal(got, want) {
		c.failf("expected: curate writes a row for each record that passed, with the evidence_hashes %q\nobserved: rows with %q", want, got)
	}
}

func chainRow(c *chainTrial) {
	const prompt, completion = "Cancel order 42.", "I cancelled order 42."
	step := func(score float64) chains.Record {
		return c.Record("acme/graded", `{}`, `{}`).With("/episode_id", "a").With("/score", score).With("/input/prompt", prompt).With("/input/completions/0", completion)
	}
	c.did("made an episode of two passing records, with the scores 1 and 0.5")
	sealed := c.seal(step(1), step(0.5))
	report := c.closes()
	c.keeps(report, "a")
	row, score := c.rows(report)[0], 0.0
	_ = json.Unmarshal([]byte(row.Get("/score")), &score)
	for _, check := range []struct {
		expected string
		ok       bool
	}{
		{"the prompt of its input", row.Text("/prompt") == prompt},
		{"the completion of its input", strings.Contains(string(row.Get("/completion")), completion)},
		{"the score 0.75", math.Abs(score-0.75) < 1e-9},
		{"passed true", row.Get("/passed") == "true"},
		{"the evidence_hashes of both records", chainRowHashes(row) == chainHashSet(sealed[0].Hash(), sealed[1].Hash())},
	} {
		if !check.ok {
			c.failf("expected: curate writes a row with %s\nobserved: %s", check.expected, row)
		}
	}
}

func chainCuratesAltered(name string, alter func(*chainTrial, chains.Chain)) Case {
	return chainCase(name, chainCurate, func(c *chainTrial) {
		alter(c, c.honest(c.episodes("a:PASS a:FAIL a:PASS")...))
		c.keeps(c.judge("the chain is refused, or nothing is kept"))
	})
}
