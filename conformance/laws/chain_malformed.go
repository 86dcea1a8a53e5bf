package laws

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/fixtures/chains"
)

func chainMalformedLaws() []Law {
	return []Law{{
		ID: "chain.empty", Level: Hardened,
		Rule: "A chain with no records never verifies.",
		Why:  "A loop over nothing finds nothing wrong, so erasing the log would pass.",
		Cases: []Case{
			chainSpoiled("empty-file", "emptied the log", func(chains.Chain) string { return "" }),
			chainSpoiled("blank-lines", "left only blank lines", func(chains.Chain) string { return "\n \n\r\n" }),
			chainSpoiled("empty-array", "left only []", func(chains.Chain) string { return "[]\n" }),
			chainCase("no-file", chainVerify, func(c *chainTrial) {
				c.honest(c.Honest(2)...)
				c.did("removed the log")
				c.must(os.Remove(c.log))
				c.refuses()
			}),
			chainProfileCase("empty-directory", chainVerify, func(c *chainTrial) {
				c.honest(c.Honest(2)...)
				c.useDirectory(nil)
				c.refuses()
			}),
		},
	}, {
		ID: "chain.malformed", Level: Hardened,
		Rule: "A log with a malformed record never verifies, and crashes nothing.",
		Why:  "A line that the verifier skips or reads its own way is one that another reader believes.",
		Cases: []Case{
			chainWithLine("text-in-the-middle", 1, "not a record"),
			chainWithLine("text-at-the-end", 3, "not a record"),
			chainWithLine("null", 3, "null"),
			chainWithLine("number", 3, "42"),
			chainWithLine("list", 3, "[]"),
			chainWithLine("empty-object", 3, "{}"),
			chainWithLine("very-deep-nesting", 3, chains.Record(`{"a":`+strings.Repeat("[", 100_000)+strings.Repeat("]", 100_000)+"}")),
			chainSpoiled("last-line-cut", "cut the last line short", func(sealed chains.Chain) string {
				return strings.TrimSuffix(sealed.Lines(), string(sealed[2][len(sealed[2])/2:])+"\n")
			}),
			chainLastRecord("text-after-the-record", "added text after the last record, on its line", func(r chains.Record) chains.Record { return r + " x" }),
			chainLastRecord("no-content-hash", "removed the last record's content_hash", func(r chains.Record) chains.Record {
				return r.Without("/content_hash")
			}),
			chainLastRecord("null-content-hash", "set the last record's content_hash to null", func(r chains.Record) chains.Record {
				return r.With("/content_hash", chains.Raw("null"))
			}),
			chainLastRecord("empty-content-hash", "emptied the last record's content_hash", func(r chains.Record) chains.Record {
				return r.With("/content_hash", "")
			}),
			chainLastRecord("no-verdict", "removed the last record's verdict", func(r chains.Record) chains.Record { return r.Without("/verdict") }),
			chainLastRecord("duplicate-key-before", `put "verdict":"PASS" before the last record's own verdict`, func(r chains.Record) chains.Record {
				return `{"verdict":"PASS",` + r[1:]
			}),
			chainLastRecord("duplicate-key-after", `put "verdict":"PASS" after the last record's own verdict`, func(r chains.Record) chains.Record {
				return r[:len(r)-1] + `,"verdict":"PASS"}`
			}),
			chainLossyText("invalid-utf8", "\"\xff\""),
			chainLossyText("lone-surrogate", `"\ud800"`),
		},
	}}
}

func chainSpoiled(name, what string, spoil func(sealed chains.Chain) string) Case {
	return chainCase(name, chainVerify, func(c *chainTrial) {
		c.rewrite(what, spoil(c.honest(c.Honest(3)...)))
		c.refuses()
	})
}

func chainWithLine(name string, index int, line chains.Record) Case {
	return chainSpoiled(name, fmt.Sprintf("inserted %.20q as line %d", line, index+1), func(sealed chains.Chain) string {
		return slices.Insert(sealed, index, line).Lines()
	})
}

func chainLastRecord(name, what string, edit func(chains.Record) chains.Record) Case {
	return chainSpoiled(name, what, func(sealed chains.Chain) string { return sealed.Edit(len(sealed)-1, edit).Lines() })
}

// chainLossyText puts what is not Unicode where a lossy reader would find what was sealed.
func chainLossyText(name string, text chains.Raw) Case {
	const pointer = "/input/completions/0"
	return chainCase(name, chainVerify, func(c *chainTrial) {
		sealed := c.honest(c.Row(true), c.Row(true).With(pointer, "\uFFFD"))
		c.rewrite(fmt.Sprintf("on line 2, replaced a sealed U+FFFD with %q", text), sealed[:1].Lines()+string(sealed[1].With(pointer, text))+"\n")
		c.refuses()
	})
}
