package laws

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/fixtures/chains"
)

func chainCheckpointLaws() []Law {
	return []Law{{
		ID: "chain.checkpoint-holds", Level: Hardened,
		Rule: "A chain holds against a checkpoint of itself, also after it has grown.",
		Why:  "A checkpoint is published once, and the log goes on.",
		Cases: []Case{
			chainCheckpointCase("one-record", func(c *chainTrial) { c.anchored(c.Honest(1)) }),
			chainCheckpointCase("seven-records", func(c *chainTrial) { c.anchored(c.Honest(7)) }),
			chainCheckpointCase("grown", func(c *chainTrial) {
				c.extend(c.log, c.anchored(c.Honest(3)), c.Honest(2))
				c.did("appended two more")
				c.closes()
			}),
		},
	}, {
		ID: "chain.checkpoint-catches", Level: Hardened,
		Rule: "A cut tail and a complete rewrite fail against a checkpoint, and it excuses no broken record.",
		Why:  "Both leave perfect links, so nothing else can reveal them.",
		Cases: []Case{
			chainCut("last-record-cut", 4),
			chainCut("cut-to-one", 1),
			chainRewritten("rewritten", 0, 0),
			chainRewritten("last-record-rewritten", 4, 0),
			chainRewritten("rewritten-and-longer", 2, 2),
			chainCheckpointCase("covered-record-changed", func(c *chainTrial) {
				c.forge(c.anchored(c.Honest(chainLength)), 2, "/verdict", "PASS")
				c.refuses()
			}),
			chainCheckpointCase("later-record-changed", func(c *chainTrial) {
				grown := c.extend(c.log, c.anchored(c.Honest(2)), chains.Chain{c.Row(false)})
				c.did("appended one more")
				c.forge(grown, 2, "/verdict", "PASS")
				c.refuses()
			}),
		},
	}, {
		ID: "chain.checkpoint-signature", Level: Hardened,
		Rule: "A checkpoint counts only as the given key signed it.",
		Why:  "Whoever can rewrite the log can write a checkpoint to match.",
		Cases: []Case{
			chainCheckpointCase("another-key", func(c *chainTrial) {
				sealed := c.anchored(c.Honest(3))
				trusted, err := os.ReadFile(c.publicKeyFile())
				c.must(err)
				c.did("signed the chain with another key, and kept the first public key")
				c.signWith(c.path("other-key"), c.seed+1, sealed)
				c.write(c.publicKeyFile(), string(trusted))
				c.refuses()
			}),
			chainCheckpointCase("empty", func(c *chainTrial) {
				c.anchored(c.Honest(3))
				c.did("emptied the checkpoint")
				c.write(c.checkpointFile(), "")
				c.refuses()
			}),
			chainForgedCheckpoint("body-replaced", "cut the chain, and put its new size and root above the old signature", func(text, signature string) string {
				return text + "\n\n" + signature
			}),
			chainForgedCheckpoint("unsigned", "cut the chain, and wrote its new size and root without a signature", func(text, _ string) string {
				return text + "\n"
			}),
		},
	}}
}

// chainCheckpointCase needs somebody to sign: the implementation or, under our profile, the kit.
func chainCheckpointCase(name string, run func(*chainTrial)) Case {
	return chainCase(name, chainVerifyCheckpoint, func(c *chainTrial) {
		if signing := chainCheckpoint.needed(); signing.missing(c.trial) == "" {
			c.covers(signing.name)
		} else if !c.profiled() {
			c.lacks(signing.name, signing.missing(c.trial))
		}
		run(c)
	})
}

// anchored starts the log, signs it, and has it accepted against that checkpoint.
func (c *chainTrial) anchored(records chains.Chain) chains.Chain {
	sealed := c.seal(records...)
	c.sign(sealed)
	c.closes()
	return sealed
}

func (c *chainTrial) sign(sealed chains.Chain) {
	c.did("signed a checkpoint of it")
	c.signWith(c.keyFile(), c.seed, sealed)
}

// signWith leaves a checkpoint of the log, and the public key that goes with it.
func (c *chainTrial) signWith(keyFile string, seed int64, sealed chains.Chain) {
	if c.profiled() && (c.kitSeals || c.impl.Chain.Checkpoint == nil) {
		c.keepsProfile(sealed)
		key := chains.NewKey(seed)
		c.write(c.publicKeyFile(), key.Public)
		c.write(c.checkpointFile(), key.Checkpoint(sealed))
		return
	}
	const expected = "an honest chain is signed, and a new key's public half is written to KEY.pub"
	report := c.call(chainCheckpoint, expected, func(ctx context.Context) (adapter.ChainReport, error) {
		return c.impl.Chain.Checkpoint(ctx, c.log, keyFile)
	})
	public, err := os.ReadFile(keyFile + ".pub")
	if report.Outcome != adapter.Closed || len(report.Output) == 0 || err != nil {
		c.failf("expected: checkpoint: %s\nobserved: %s, %d bytes of checkpoint and %d of public key", expected, report.Outcome, len(report.Output), len(public))
	}
	c.write(c.publicKeyFile(), string(public))
	c.write(c.checkpointFile(), string(report.Output))
}

func chainCut(name string, keep int) Case {
	return chainCheckpointCase(name, func(c *chainTrial) {
		c.rewrite(fmt.Sprintf("cut the log after line %d", keep), c.anchored(c.Honest(chainLength))[:keep].Lines())
		c.refuses()
	})
}

func chainRewritten(name string, index, extra int) Case {
	return chainCheckpointCase(name, func(c *chainTrial) {
		records := c.Honest(chainLength)
		c.anchored(records)
		other := records.Edit(index, func(r chains.Record) chains.Record { return r.With("/input/completions/0", "Something else.") })
		c.rewrite(fmt.Sprintf("changed record %d, added %d, and sealed the whole chain anew", index+1, extra), c.another(slices.Concat(other, c.Honest(extra))...).Lines())
		c.refuses()
	})
}

func chainForgedCheckpoint(name, what string, forge func(text, signature string) string) Case {
	return chainProfileCase(name, chainVerifyCheckpoint, func(c *chainTrial) {
		sealed, key := c.anchored(c.Honest(3)), chains.NewKey(c.seed)
		text, _, _ := strings.Cut(key.Checkpoint(sealed[:2]), "\n\n")
		_, signature, _ := strings.Cut(key.Checkpoint(sealed), "\n\n")
		c.rewrite(what, sealed[:2].Lines())
		c.write(c.checkpointFile(), forge(text, signature))
		c.refuses()
	})
}
