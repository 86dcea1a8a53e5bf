package laws

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/onsi/gomega/types"
	"golang.org/x/mod/sumdb/note"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/fixtures/chains"
	"github.com/evidencekit/evidencekit/matchers/chainmatch"
)

// chainSpellings are the places where RFC 8785 parts from a sorted, compact dump.
const (
	chainNumbers = chains.Raw(`[1.0,4.50,2e-3,1e-7,0.000001,-0.0,1E3,333333333.33333329,9007199254740991,-9007199254740991]`)
	chainKeys    = chains.Raw(`{"\ufb33":1,"\ud83d\ude00":2,"\u20ac":3,"\r":4,"10":5,"9":6,"":7}`)
)

func chainProfileLaws() []Law {
	return slices.Concat([]Law{{
		ID: "chain.profile-hashing", Level: Hardened,
		Rule: "Under the profile, content_hash is the SHA-256 of the RFC 8785 form of the record without that field.",
		Why:  "One implementation must be able to verify what another sealed.",
		Cases: slices.Concat(
			chainHashes("plain", "shipped"), chainHashes("numbers", chainNumbers),
			chainHashes("key-order", chainKeys), chainHashes("escapes", chainAwkwardText),
			[]Case{
				chainProfileCase("verifies-absent-parent", chainVerify, func(c *chainTrial) {
					c.rewrite("sealed a first record that has no parent_hash at all", chains.Chain{c.Row(true).Seal()}.Lines())
					c.closes()
				}),
				chainProfileCase("verifies-repeated-id", chainVerify, func(c *chainTrial) {
					c.honest(c.Row(true).With("/id", "ev_1"), c.Row(false).With("/id", "ev_1"))
				}),
			}),
	}, {
		ID: "chain.profile-numbers", Level: Hardened,
		Rule: "Under the profile, a number beyond ±(2^53 − 1) is refused, in a sealed record and in a new one.",
		Why:  "RFC 8785 rounds it, so two records with different numbers would share a hash.",
		Cases: slices.Concat(
			chainRefusesNumber("two-to-the-53", "9007199254740992"), chainRefusesNumber("negative", "-9007199254740992"),
			chainRefusesNumber("exponent", "1e30")),
	}, {
		ID: "chain.profile-layouts", Level: Hardened,
		Rule:  "Under the profile, a chain gives the same result as JSON Lines however saved, as an array and as a directory.",
		Why:   "Logs pass through editors and exports; the records are what is sealed, not the file.",
		Cases: chainLayoutCases(),
	}}, chainProfileReportLaws())
}

func chainProfileReportLaws() []Law {
	return []Law{{
		ID: "chain.profile-report", Level: Hardened,
		Rule: "Under the profile, a report names the first broken record, tells mismatch from unavailable, and says anchored only with a checkpoint.",
		Why:  "Whoever reads it must know where to look, and how much was proved.",
		Cases: []Case{
			chainProfileCase("first-broken-record", chainVerify, func(c *chainTrial) {
				sealed := c.honest(c.Honest(chainLength)...)
				c.needsReports()
				forge := func(r chains.Record) chains.Record { return r.With("/verdict", "PASS") }
				c.rewrite("changed the verdicts on lines 3 and 4", sealed.Edit(2, forge).Edit(3, forge).Lines())
				if got := c.refusesAs(adapter.Mismatch).Broken; got != sealed[2].ID() {
					c.failf("expected: the report names %s as broken\nobserved: it names %q", sealed[2].ID(), got)
				}
			}),
			chainProfileCase("empty-is-unavailable", chainVerify, func(c *chainTrial) {
				c.honest(c.Row(true))
				c.needsReports()
				c.rewrite("emptied the log", "")
				c.refusesAs(adapter.Unavailable)
			}),
			chainSaysAnchored("not-anchored", chainVerify, false),
			chainSaysAnchored("anchored", chainVerifyCheckpoint, true),
		},
	}, {
		ID: "chain.profile-torn", Level: Hardened,
		Rule: "Under the profile, a last line without its line feed counts if it verifies; otherwise it is unavailable, and the next append sets it aside.",
		Why:  "A crash in the middle of a write must neither look like tampering nor end the log for good.",
		Cases: []Case{
			chainProfileCase("unavailable", chainVerify, func(c *chainTrial) {
				c.tear(c.honest(c.Honest(3)...), 20)
				c.refusesAs(adapter.Unavailable)
			}),
			chainAppendsAfter("append-after-a-torn-line", 20, 2),
			chainAppendsAfter("append-after-a-whole-line", 0, 3),
		},
	}, {
		ID: "chain.profile-checkpoint", Level: Hardened,
		Rule: "Under the profile, a checkpoint is a signed note of origin, size and the RFC 6962 root over the records' hashes.",
		Why:  "Witnesses and other logs' tools can then check it without our code.",
		Cases: []Case{
			chainSignsProfile("signs-one-record", 1),
			chainSignsProfile("signs-seven-records", 7),
			chainProfileCase("verifies-seven-records", chainVerifyCheckpoint, func(c *chainTrial) { c.anchored(c.Honest(7)) }),
			chainProfileCase("signs-no-broken-chain", chainCheckpoint, func(c *chainTrial) {
				c.forge(c.honest(c.Honest(3)...), 2, "/verdict", "PASS")
				c.refuses()
			}),
		},
	}}
}

// chainFault gives a matcher's complaint, or "" if it has none.
func chainFault(actual string, matcher types.GomegaMatcher) string {
	switch ok, err := matcher.Match(actual); {
	case err != nil:
		return err.Error()
	case !ok:
		return matcher.FailureMessage(actual)
	}
	return ""
}

func (c *chainTrial) keepsProfile(sealed chains.Chain) {
	if fault := chainFault(sealed.Lines(), chainmatch.BeAValidChain()); fault != "" {
		c.failf("expected: append hashes and links as the profile says\nobserved: %s", fault)
	}
}

// chainHashes has one value sealed by the implementation, and verified as the kit sealed it.
func chainHashes(name string, value any) []Case {
	records := func(c *chainTrial) chains.Chain {
		r := c.Row(true).With("/evidence/result/value", value)
		c.did("made a record that holds %s", r.Get("/evidence/result/value"))
		return chains.Chain{c.Row(false), r}
	}
	return []Case{
		chainProfileCase("verifies-"+name, chainVerify, func(c *chainTrial) { c.honest(records(c)...) }),
		chainProfileCase("seals-"+name, chainAppend, func(c *chainTrial) {
			c.kitSeals = false
			c.keepsProfile(c.seal(records(c)...))
		}),
	}
}

func chainRefusesNumber(name string, number chains.Raw) []Case {
	record := func(c *chainTrial) chains.Chain {
		c.did("made a record that holds %s", number)
		return chains.Chain{c.Row(true).With("/evidence/result/row_id", number)}
	}
	return []Case{
		chainProfileCase("sealed-"+name, chainVerify, func(c *chainTrial) {
			c.extend(c.log, c.honest(c.Row(true)), record(c))
			c.refuses()
		}),
		chainProfileCase("new-"+name, chainAppend, func(c *chainTrial) {
			c.kitSeals = false
			c.seal(c.Row(true))
			const expected = "the record is refused, and the log stays as it was"
			outcome := c.offer(c.log, record(c).Lines(), expected).Outcome
			if n := len(c.stored(c.log)); outcome == adapter.Closed || n != 1 {
				c.failf("expected: append: %s\nobserved: %s, and the log holds %d records", expected, outcome, n)
			}
		}),
	}
}

func chainLayoutCases() []Case {
	saved := func(name string, save func(chains.Chain) string) Case {
		return chainLayout(name, func(c *chainTrial, records chains.Chain) { c.rewrite("saved it as: "+name, save(records)) })
	}
	directory := func(name, what string, alter chainReorder) Case {
		return chainProfileCase(name, chainVerify, func(c *chainTrial) {
			sealed := c.seal(c.Honest(chainLength)...)
			c.useDirectory(sealed)
			c.closes()
			c.did("%s", what)
			c.useDirectory(alter(c, sealed))
			c.refuses()
		})
	}
	return []Case{
		saved("crlf", func(c chains.Chain) string { return strings.ReplaceAll(c.Lines(), "\n", "\r\n") }),
		saved("blank-lines", func(c chains.Chain) string { return "\n" + strings.ReplaceAll(c.Lines(), "\n", "\n\n") }),
		saved("no-final-line-feed", func(c chains.Chain) string { return strings.TrimSuffix(c.Lines(), "\n") }),
		saved("byte-order-mark", func(c chains.Chain) string { return "\uFEFF" + c.Lines() }),
		saved("indented-array", chains.Chain.Array),
		chainLayout("directory", (*chainTrial).useDirectory),
		directory("directory-with-a-gap", "left out the third record", chainPicks(0, 1, 3, 4)),
		directory("directory-with-a-copy", "stored the third record twice", chainPicks(0, 1, 2, 2, 3, 4)),
		directory("directory-with-a-fork", "added a second child of the fourth record", func(c *chainTrial, sealed chains.Chain) chains.Chain {
			return append(sealed, c.Row(true).With("/parent_hash", sealed[3].Hash()).Seal())
		}),
	}
}

// chainLayout saves an honest chain one way, and then an altered one.
func chainLayout(name string, save func(*chainTrial, chains.Chain)) Case {
	return chainProfileCase(name, chainVerify, func(c *chainTrial) {
		sealed := c.seal(c.Honest(3)...)
		save(c, sealed)
		c.closes()
		c.did("changed the last record's verdict")
		save(c, sealed.Edit(2, func(r chains.Record) chains.Record { return r.With("/verdict", "PASS") }))
		c.refuses()
	})
}

func (c *chainTrial) useDirectory(records chains.Chain) {
	c.did("saved %d records as a directory, their files named against their order", len(records))
	c.log = c.path("records")
	c.must(os.RemoveAll(c.log))
	c.must(records.WriteDir(c.log))
}

func chainSaysAnchored(name string, job chainJob, want bool) Case {
	return chainProfileCase(name, job, func(c *chainTrial) {
		if sealed := c.seal(c.Honest(2)...); want {
			c.sign(sealed)
		}
		report := c.closes()
		if c.needsReports(); report.Anchored != want {
			c.failf("expected: %s reports anchored: %t\nobserved: %t", job, want, report.Anchored)
		}
	})
}

// tear takes the line feed and cut more bytes off the log, and gives what is left of its last line.
func (c *chainTrial) tear(sealed chains.Chain, cut int) string {
	lines, last := sealed.Lines(), string(sealed[len(sealed)-1])
	c.rewrite(fmt.Sprintf("cut the line feed and %d more bytes off the last line", cut), lines[:len(lines)-1-cut])
	return last[:len(last)-cut]
}

func chainAppendsAfter(name string, cut, whole int) Case {
	return chainProfileCase(name, chainAppend, func(c *chainTrial) {
		sealed := c.seal(c.Honest(3)...)
		torn := c.tear(sealed, cut)
		c.kitSeals = false
		c.did("appended one more")
		c.keepsProfile(c.extend(c.log, sealed[:whole], c.Honest(1)))
		if cut > 0 && !chainFolderHolds(filepath.Dir(c.log), torn) {
			c.failf("expected: the torn line is kept in a file in the log's folder\nobserved: it is gone")
		}
	})
}

func chainFolderHolds(dir, text string) (found bool) {
	_ = filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			content, _ := os.ReadFile(path)
			found = found || strings.Contains(string(content), text)
		}
		return nil
	})
	return found
}

func chainSignsProfile(name string, n int) Case {
	return chainProfileCase(name, chainCheckpoint, func(c *chainTrial) {
		sealed, key := c.seal(c.Honest(n)...), chains.NewKey(c.seed)
		c.write(c.keyFile(), key.Private)
		c.write(c.publicKeyFile(), key.Public)
		verifier, err := note.NewVerifier(strings.TrimSpace(key.Public))
		c.must(err)
		signed := c.closes().Output
		opened, err := note.Open(signed, note.VerifierList(verifier))
		if err != nil {
			c.failf("expected: checkpoint prints a note signed with the given key\nobserved: %v: %.300q", err, signed)
		}
		if _, rest, _ := strings.Cut(opened.Text, "\n"); !strings.HasPrefix(rest, fmt.Sprintf("%d\n%s\n", n, sealed.Root())) {
			c.failf("expected: the origin, then the size %d and the root %s, on a line each\nobserved: %q", n, sealed.Root(), opened.Text)
		}
	})
}
