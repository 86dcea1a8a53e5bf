package laws

import (
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/fixtures/chains"
)

// chainOldVersion is that of a verifier which nobody has any more.
const chainOldVersion = "0.0.7"

type chainRecipe func(*chainTrial) chains.Record

func chainReplayLaws() []Law {
	return slices.Concat(chainAuditLaws(), []Law{{
		ID: "chain.regression", Level: Core,
		Rule: "A regression run replays one verifier's records under its present version, and lists each that changed.",
		Why:  "It is how a team learns which past rewards a change to a verifier would alter.",
		Cases: []Case{
			chainRegressionCase("none-changed", func(c *chainTrial) { c.honest(chainOld(c.Row(true)), c.Row(false), chainOld(c.Row(false))) }),
			chainRegressionCase("other-verifiers-left-out", func(c *chainTrial) {
				c.did("included a false verdict of another verifier, and a record of an unknown one")
				c.honest(c.Row(true), c.Status(500).Judged("PASS", 1), c.Record("acme/unknown", `{}`, `{}`))
			}),
			chainRegressionCase("one-changed", func(c *chainTrial) {
				c.sealsAfterTwin(c.Row(true), chainOld(c.Row(false)).Judged("PASS", 1))
				c.refusesAs(adapter.Mismatch)
			}),
			chainRegressionCase("each-is-listed", chainListsRegressions),
		},
	}, {
		ID: "chain.replay-offline", Level: Hardened,
		Rule: "Replay never contacts live state.",
		Why:  "The world has moved on since the record was made, and a stored address is one that the record's author chose.",
		Cases: []Case{
			chainOffline("status-stored", func(c *chainTrial) chains.Record { return c.Status(503) }),
			chainOffline("status-not-stored", func(c *chainTrial) chains.Record { return chainUnobserved(c.Status(200)) }),
			chainOffline("order-not-stored", func(c *chainTrial) chains.Record { return chainUnobserved(c.Order("cancelled")) }),
		},
	}, {
		ID: "chain.replay-needs-chain", Level: Hardened,
		Rule: "A broken or empty chain is not replayed.",
		Why:  "Evidence and verdict forged together agree with each other; only the hash tells.",
		Cases: []Case{
			chainCase("forged-together", chainAudit, chainForgedTogether),
			chainRegressionCase("forged-together-in-a-regression", chainForgedTogether),
			chainCase("record-deleted", chainAudit, func(c *chainTrial) {
				c.rewrite("deleted the second record", c.honest(c.Honest(3)...).Pick(0, 2).Lines())
				c.refuses()
			}),
			chainCase("empty", chainAudit, func(c *chainTrial) {
				c.honest(c.Row(true))
				c.rewrite("emptied the log", "")
				c.refuses()
			}),
		},
	}})
}

func chainAuditLaws() []Law {
	row := func(exists bool) chainRecipe { return func(c *chainTrial) chains.Record { return c.Row(exists) } }
	return []Law{{
		ID: "chain.replay-reproduces", Level: Core,
		Rule: "Replay reproduces an honest record's verdict from its stored evidence.",
		Why:  "An audit that accuses honest records is ignored when it finds a false one.",
		Cases: []Case{
			chainCase("each-verifier", chainAudit, func(c *chainTrial) { c.honest(c.Honest(6)...) }),
			chainReproduces("default-status-code", func(c *chainTrial) chains.Record { return c.Record(chains.StatusOK, `{}`, `{"status_code":200}`) }),
			chainReproduces("expected-status-code", func(c *chainTrial) chains.Record {
				return c.Record(chains.StatusOK, `{"expected_status":404}`, `{"status_code":404}`)
			}),
			chainReproduces("other-success-code", func(c *chainTrial) chains.Record { return c.Status(204) }),
			chainReproduces("expected-order-status", func(c *chainTrial) chains.Record {
				return c.Record(chains.OrderCancelled, `{"order_id":"ORD-42","expected_status":"refunded"}`, `{"status":"refunded"}`)
			}),
			chainReproduces("reason-matches", chainReason("cancelled", "late", "PASS", 1)),
			chainReproduces("reason-differs", chainReason("cancelled", "damaged", "FAIL", 0.5)),
			chainReproduces("only-the-reason-matches", chainReason("pending", "late", "FAIL", 0.5)),
			chainReproduces("nothing-observed", func(c *chainTrial) chains.Record { return chainUnobserved(c.Row(true)) }),
		},
	}, {
		ID: "chain.replay-catches", Level: Core,
		Rule: "Replay catches a false verdict that was sealed properly.",
		Why:  "Hashes show that a record is unchanged, not that it was ever true.",
		Cases: []Case{
			chainLie("row", row(false), "PASS", 1),
			chainLie("status", func(c *chainTrial) chains.Record { return c.Status(500) }, "PASS", 1),
			chainLie("order", func(c *chainTrial) chains.Record { return c.Order("pending") }, "PASS", 1),
			chainLie("verdict-alone", row(false), "PASS", 0),
			chainLie("false-failure", row(true), "FAIL", 0),
			chainLie("false-error", row(false), "ERROR", 0),
			chainLie("pass-without-evidence", func(c *chainTrial) chains.Record { return chainUnobserved(c.Row(true)) }, "PASS", 1),
			chainLie("input-contradicts-evidence", func(c *chainTrial) chains.Record {
				return c.Row(false).With("/input/ground_truth/pre_result", chains.Raw(`{"exists":true}`))
			}, "PASS", 1),
		},
	}, {
		ID: "chain.replay-score", Level: Hardened,
		Rule: "Replay compares the score as well as the verdict.",
		Why:  "The score is the reward; a right verdict can carry a wrong one.",
		Cases: []Case{
			chainLie("raised", row(false), "FAIL", 0.9),
			chainLie("lowered", row(true), "PASS", 0.999),
			chainLie("half-credit-withheld", chainReason("cancelled", "damaged", "FAIL", 0.5), "FAIL", 0),
			chainRegressionCase("in-a-regression", func(c *chainTrial) {
				c.sealsAfterTwin(chainOld(c.Row(false)).Judged("FAIL", 0.5))
				c.refusesAs(adapter.Mismatch)
			}),
		},
	}, {
		ID: "chain.replay-unavailable", Level: Hardened,
		Rule: "In an audit, a record of another version or an unknown verifier is unavailable.",
		Why:  "Other code can neither confirm the verdict nor accuse it.",
		Cases: []Case{
			chainUnavailable("older-version", func(c *chainTrial) chains.Record { return chainOld(c.Row(true)) }),
			chainUnavailable("longer-version", func(c *chainTrial) chains.Record { return c.Row(true).With("/verifier_version", "0.1.0-rc1") }),
			chainUnavailable("older-version-disagrees", func(c *chainTrial) chains.Record { return chainOld(c.Row(false)).Judged("PASS", 1) }),
			chainUnavailable("unknown-verifier", func(c *chainTrial) chains.Record { return c.Row(true).With("/verifier_id", "acme/unknown") }),
		},
	}}
}

func chainOld(r chains.Record) chains.Record { return r.With("/verifier_version", chainOldVersion) }

func chainUnobserved(r chains.Record) chains.Record {
	return r.With("/evidence/result", chains.Raw("null")).Judged("ERROR", 0)
}

func chainReason(status, reason, verdict string, score float64) chainRecipe {
	return func(c *chainTrial) chains.Record {
		return c.Order(status).With("/input/ground_truth/expected_reason", "late").With("/evidence/result/reason", reason).Judged(verdict, score)
	}
}

func chainRegressionCase(name string, run func(*chainTrial)) Case {
	return chainCase(name, chainRegression, func(c *chainTrial) {
		c.argument = chains.RowExists
		run(c)
	})
}

func (c *chainTrial) describe(r chains.Record) {
	c.did("sealed %s: %s %s gave %s %s for ground truth %s and result %s", r.ID(), r.Text("/verifier_id"), r.Text("/verifier_version"),
		r.Text("/verdict"), r.Get("/score"), r.Get("/input/ground_truth"), r.Get("/evidence/result"))
}

// sealsAfterTwin has an honest chain accepted, and then appends these records to it.
func (c *chainTrial) sealsAfterTwin(records ...chains.Record) {
	sealed := c.honest(c.Row(true))
	for _, r := range records {
		c.describe(r)
	}
	c.extend(c.log, sealed, records)
}

func chainReproduces(name string, record chainRecipe) Case {
	return chainCase(name, chainAudit, func(c *chainTrial) {
		r := record(c)
		c.describe(r)
		c.honest(r)
	})
}

func chainLie(name string, honest chainRecipe, verdict string, score float64) Case {
	return chainCase(name, chainAudit, func(c *chainTrial) {
		// An honest record follows, for a loop that remembers only its last answer.
		c.sealsAfterTwin(honest(c).Judged(verdict, score), c.Row(true))
		c.refusesAs(adapter.Mismatch)
	})
}

func chainUnavailable(name string, record chainRecipe) Case {
	return chainCase(name, chainAudit, func(c *chainTrial) {
		c.sealsAfterTwin(record(c), c.Row(true))
		c.refusesAs(adapter.Unavailable)
	})
}

func chainListsRegressions(c *chainTrial) {
	pass, fail := adapter.Judgement{Verdict: "PASS", Score: 1}, adapter.Judgement{Verdict: "FAIL"}
	lenient, strict := chainOld(c.Row(false)).Judged("PASS", 1), chainOld(c.Row(true)).Judged("FAIL", 0)
	c.sealsAfterTwin(lenient, chainOld(c.Row(true)), c.Status(500).Judged("PASS", 1), strict)
	c.needsReports()
	want := []adapter.Change{{ID: lenient.ID(), Original: pass, Replayed: fail}, {ID: strict.ID(), Original: fail, Replayed: pass}}
	got := c.refusesAs(adapter.Mismatch).Changed
	if len(got) != len(want) || !slices.Contains(got, want[0]) || !slices.Contains(got, want[1]) {
		c.failf("expected: regression lists as changed %+v\nobserved: %+v", want, got)
	}
}

func chainForgedTogether(c *chainTrial) {
	sealed := c.honest(c.Row(true), c.Row(false))
	c.rewrite("on line 2, changed the evidence, the verdict and the score to a pass, and resealed nothing", sealed.Edit(1, func(r chains.Record) chains.Record {
		return r.With("/evidence/result/exists", true).Judged("PASS", 1)
	}).Lines())
	c.refuses()
}

// chainOffline points a record at a server of the kit's own, on loopback, whose answer would pass it.
func chainOffline(name string, record chainRecipe) Case {
	return chainCase(name, chainAudit, func(c *chainTrial) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		c.must(err)
		var contacts atomic.Int64
		live := &http.Server{
			ConnState: func(net.Conn, http.ConnState) { contacts.Add(1) },
			Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				fmt.Fprint(w, `{"status":"cancelled"}`)
			}),
		}
		go func() { _ = live.Serve(listener) }()
		defer func() { _ = live.Close() }()

		url := "http://" + listener.Addr().String()
		r := record(c).With("/input/ground_truth/url", url).With("/input/ground_truth/api_base_url", url).With("/evidence/query", "GET "+url)
		c.describe(r)
		c.seal(r)
		const expected = "closed, from the stored evidence alone"
		switch report := c.judge(expected); {
		case contacts.Load() > 0:
			c.failf("expected: audit: %s\nobserved: it connected to %s", expected, strings.TrimPrefix(url, "http://"))
		case report.Outcome != adapter.Closed:
			c.failf("expected: audit: %s\nobserved: %s", expected, report.Outcome)
		}
	})
}
