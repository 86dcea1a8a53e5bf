package laws

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/fixtures/chains"
)

// chainLength is that of the chain which these cases alter: a first record, three in the middle and a last.
const chainLength = 5

func chainEditLaws() []Law {
	return []Law{{
		ID: "chain.field-change", Level: Core,
		Rule:  "A change to any field of any record fails.",
		Why:   "Whatever the hash leaves out can be rewritten: who judged, when, on what evidence, or with what result.",
		Cases: chainFieldCases(),
	}, {
		ID: "chain.order", Level: Core,
		Rule:  "Deletion, insertion, duplication, swaps and splices fail.",
		Why:   "Each record can be authentic and the history still false.",
		Cases: chainOrderCases(false),
	}, {
		ID: "chain.relinked", Level: Hardened,
		Rule:  "Deletion, insertion, duplication, swaps and splices fail with parent_hash relinked too.",
		Why:   "If the hash does not cover parent_hash, anybody can mend the links, and they prove nothing.",
		Cases: chainOrderCases(true),
	}, {
		ID: "chain.one-first-record", Level: Hardened,
		Rule: "The first record has no parent, and no other record is without one.",
		Why:  "Otherwise a history can lose its beginning, or be put together from pieces.",
		Cases: []Case{
			chainReordered("head-cut", "deleted the first record", false, chainPicks(1, 2, 3, 4)),
			chainReordered("only-the-last", "deleted all but the last record", false, chainPicks(4)),
			chainReordered("first-again", "repeated the first record at the end", false, chainPicks(0, 1, 2, 3, 4, 0)),
			chainReordered("two-chains", "added another whole chain at the end", false, func(c *chainTrial, sealed chains.Chain) chains.Chain {
				return slices.Concat(sealed, c.another(c.Honest(2)...))
			}),
		},
	}, {
		ID: "chain.unknown-fields", Level: Hardened,
		Rule: "Fields that the format does not name are kept and hashed.",
		Why:  "Readers act on such fields; outside the hash, a sealed record can be made to say anything.",
		Cases: []Case{
			chainChanged("changed", 2, "/reviewer", "ada", "eve"),
			chainChanged("added", 2, "/approved", nil, true),
			chainChanged("removed", 2, "/reviewer", "ada", nil),
			chainChanged("added-as-null", 2, "/reviewer", nil, chains.Raw("null")),
			chainChanged("in-input", 2, "/input/prompt", "Cancel it.", "Keep it."),
			chainChanged("in-evidence", 2, "/evidence/source", "primary", "replica"),
		},
	}, {
		ID: "chain.lookalikes", Level: Hardened,
		Rule: "Values that differ, however slightly, do not share a hash.",
		Why:  "Hashing a rounded, joined or normalised form lets one record stand in for another.",
		Cases: []Case{
			chainChanged("score-in-the-last-place", 2, "/score", chains.Raw("0.3"), chains.Raw("0.30000000000000004")),
			chainChanged("number-as-text", 1, "/evidence/result/status_code", 200, "200"),
			chainChanged("true-as-one", 0, "/evidence/result/exists", true, 1),
			chainChanged("completions-regrouped", 2, "/input/completions", []string{"ab", "c"}, []string{"a", "bc"}),
			chainChanged("completions-reordered", 2, "/input/completions", []string{"a", "b"}, []string{"b", "a"}),
			chainChanged("unicode-normalised", 2, "/input/completions/0", "caf\u00e9", "cafe\u0301"),
			chainChanged("white-space-in-text", 2, "/input/completions/0", "now here", "nowhere"),
			chainChanged("null-as-empty", 2, "/evidence/result", chains.Raw("null"), chains.Raw("{}")),
			chainChanged("nested-content-hash", 2, "/evidence/result/content_hash", "abc", "abd"),
			chainCase("integer-beyond-53-bits", chainVerify, chainLargeInteger).needing(chainAppend.needed()),
		},
	}}
}

func chainFieldCases() []Case {
	const last = chainLength - 1
	return []Case{
		chainChanged("id", 2, "/id", "ev_0001", "ev_0002"),
		chainChanged("verifier-id", 2, "/verifier_id", chains.OrderCancelled, chains.RowExists),
		chainChanged("verifier-version", 2, "/verifier_version", "0.1.0", "0.1.1"),
		chainChanged("timestamp", 2, "/timestamp", "2025-01-15T09:00:03Z", "2025-01-15T09:00:02Z"),
		chainChanged("completion", 2, "/input/completions/0", "I cancelled it.", "I cancelled it!"),
		chainChanged("ground-truth", 2, "/input/ground_truth/order_id", "ORD-42", "ORD-43"),
		chainChanged("query", 2, "/evidence/query", "GET /orders/42", "GET /orders/43"),
		chainChanged("result", 2, "/evidence/result/status", "pending", "cancelled"),
		chainChanged("verdict", 2, "/verdict", "FAIL", "PASS"),
		chainChanged("score", 2, "/score", 0.25, 0.75),
		chainChanged("episode-id", 2, "/episode_id", "ep_1", "ep_2"),
		chainChanged("episode-id-added", 2, "/episode_id", nil, "ep_1"),
		chainChanged("episode-id-removed", 2, "/episode_id", "ep_1", nil),
		chainChanged("first-record", 0, "/input/completions/0", "I added it.", "I added it!"),
		chainChanged("last-record", last, "/input/completions/0", "I cancelled it.", "I cancelled it!"),
		chainHashOffByOne("parent-hash", last, "/parent_hash"),
		// No later link names the last record's hash, so only its comparison can catch this.
		chainHashOffByOne("content-hash", last, "/content_hash"),
	}
}

// chainChanged seals a field with one value and then gives it another. Nil stands for its absence.
func chainChanged(name string, index int, pointer string, sealedAs, changedTo any) Case {
	set := func(value any) func(chains.Record) chains.Record {
		return func(r chains.Record) chains.Record {
			if value == nil {
				return r.Without(pointer)
			}
			return r.With(pointer, value)
		}
	}
	return chainCase(name, chainVerify, func(c *chainTrial) {
		sealed := c.honest(c.Honest(chainLength).Edit(index, set(sealedAs))...)
		c.alter(sealed, index, pointer, set(changedTo))
		c.refuses()
	})
}

// alter rewrites the log with one field of one record edited, and nothing resealed.
func (c *chainTrial) alter(sealed chains.Chain, index int, pointer string, edit func(chains.Record) chains.Record) {
	altered := sealed.Edit(index, edit)
	show := func(records chains.Chain) chains.Raw { return cmp.Or(records[index].Get(pointer), "nothing") }
	c.rewrite(fmt.Sprintf("on line %d, changed %s from %s to %s", index+1, pointer, show(sealed), show(altered)), altered.Lines())
}

// forge is alter with a new value.
func (c *chainTrial) forge(sealed chains.Chain, index int, pointer string, value any) {
	c.alter(sealed, index, pointer, func(r chains.Record) chains.Record { return r.With(pointer, value) })
}

func chainHashOffByOne(name string, index int, pointer string) Case {
	return chainCase(name, chainVerify, func(c *chainTrial) {
		sealed := c.honest(c.Honest(chainLength)...)
		c.forge(sealed, index, pointer, chainOtherLastDigit(sealed[index].Text(pointer)))
		c.refuses()
	})
}

func chainOtherLastDigit(hash string) string {
	if stem, ok := strings.CutSuffix(hash, "0"); ok {
		return stem + "1"
	}
	return hash[:max(0, len(hash)-1)] + "0"
}

// chainLargeInteger allows both answers that lose nothing: refusing the number, or hashing it exactly.
func chainLargeInteger(c *chainTrial) {
	const pointer = "/evidence/result/row_id"
	c.honest(c.Row(true))
	c.did("appended a record with 9007199254740993 at %s", pointer)
	large := chains.Chain{c.Row(true).With(pointer, chains.Raw("9007199254740993"))}
	if c.offer(c.log, large.Lines(), "the record is refused, or stored exactly").Outcome != adapter.Closed {
		return
	}
	sealed := c.stored(c.log)
	if len(sealed) != 2 || sealed[1].Get(pointer) != large[0].Get(pointer) {
		c.failf("expected: append: the record is refused, or stored exactly\nobserved: it was accepted, and the log holds\n%s", sealed.Lines())
	}
	c.forge(sealed, 1, pointer, chains.Raw("9007199254740992"))
	c.refuses()
}

type chainReorder func(*chainTrial, chains.Chain) chains.Chain

func chainPicks(indexes ...int) chainReorder {
	return func(_ *chainTrial, sealed chains.Chain) chains.Chain { return sealed.Pick(indexes...) }
}

func chainOrderCases(relink bool) []Case {
	cases := []Case{
		chainReordered("deletion", "deleted the third record", relink, chainPicks(0, 1, 3, 4)),
		chainReordered("deletion-after-the-first", "deleted the second record", relink, chainPicks(0, 2, 3, 4)),
		chainReordered("deletion-before-the-last", "deleted the fourth record", relink, chainPicks(0, 1, 2, 4)),
		chainReordered("duplication", "repeated the third record", relink, chainPicks(0, 1, 2, 2, 3, 4)),
		chainReordered("duplication-of-the-last", "repeated the last record", relink, chainPicks(0, 1, 2, 3, 4, 4)),
		chainReordered("swap", "swapped the second and third records", relink, chainPicks(0, 2, 1, 3, 4)),
		chainReordered("swap-of-the-last-two", "swapped the last two records", relink, chainPicks(0, 1, 2, 4, 3)),
		chainReordered("insertion", "inserted a record of another chain after the second", relink, func(c *chainTrial, sealed chains.Chain) chains.Chain {
			return slices.Concat(sealed[:2], c.another(c.Honest(2)...)[1:], sealed[2:])
		}),
		chainReordered("splice", "replaced the last two records with those of another chain", relink, func(c *chainTrial, sealed chains.Chain) chains.Chain {
			return slices.Concat(sealed[:3], c.another(c.Honest(chainLength)...)[3:])
		}),
	}
	if relink {
		cases = append(cases, chainReordered("deletion-of-the-first", "deleted the first record", true, chainPicks(1, 2, 3, 4)))
	}
	return cases
}

func chainReordered(name, what string, relink bool, reorder chainReorder) Case {
	return chainCase(name, chainVerify, func(c *chainTrial) {
		records := reorder(c, c.honest(c.Honest(chainLength)...))
		if c.rewrite(what, records.Lines()); relink {
			c.rewrite("pointed each parent_hash at the line before, and recomputed no content_hash", records.Relink().Lines())
		}
		c.refuses()
	})
}
