package laws

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/fixtures/chains"
)

func apiStoreLaws() []Law {
	return []Law{{
		ID: "api.verify", Level: Core,
		Rule: "POST /v1/verify gives one result per completion, with the verdict that the observed state calls for.",
		Why:  "Everything else is about the records that this route makes.",
		Cases: []Case{
			apiCase("pass", func(a *apiTrial) {
				if profile := a.server.Profile; profile != "" && profile != adapter.ChainProfile {
					a.must(fmt.Errorf("the profile %q is unknown; there is only %s", profile, adapter.ChainProfile))
				}
				a.judges(apiRow(true), 1, "PASS", 1)
			}),
			apiCase("fail", func(a *apiTrial) { a.judges(apiRow(false), 1, "FAIL", 0) }),
			apiCase("nothing-observed", func(a *apiTrial) { a.judges(apiRow(true).Without("/ground_truth/pre_result"), 1, "ERROR", 0) }),
			apiCase("three-completions", func(a *apiTrial) {
				a.judges(apiRow(true).With("/completions", []string{"one", "two", "caf\u00e9 \U0001F600\n"}), 3, "PASS", 1)
			}),
		},
	}, {
		ID: "api.stored", Level: Core,
		Rule: "What was stored is returned under its hash.",
		Why:  "A hash that leads to nothing, or to another verdict, is no evidence.",
		Cases: []Case{
			apiCase("pass", func(a *apiTrial) { a.returns(a.store(apiRow(true)), "") }),
			apiCase("fail", func(a *apiTrial) { a.returns(a.store(apiRow(false)), "") }),
			apiCase("after-later-records", func(a *apiTrial) {
				first := a.store(apiRow(false))
				a.storeNew(2)
				a.returns(first, "")
			}),
			apiCase("each-completion", func(a *apiTrial) {
				results, _ := a.verify(apiRow(true).With("/completions", []string{"one", "two"}), 2)
				for _, result := range results {
					a.returns(result, "")
				}
			}),
			apiProfileCase("prefixed-hash", func(a *apiTrial) { a.returns(a.store(apiRow(true)), "sha256:") }),
		},
	}, {
		ID: "api.not-found", Level: Core,
		Rule: "An unknown hash or verifier is 404.",
		Why:  "A server that answers for a hash it never stored vouches for invented evidence.",
		Cases: []Case{
			apiNotFound("hash", func(apiHash) string { return apiUnknownHash().path() }),
			apiNotFound("last-digit", func(h apiHash) string { return apiHash(chainOtherLastDigit(string(h))).path() }),
			apiNotFound("proof", func(apiHash) string { return apiUnknownHash().proofPath() }),
			apiCase("verifier", func(a *apiTrial) {
				a.refused(a.post("/v1/verify", apiRow(true).With("/verifier_id", "evidencekit/no.such.verifier")), http.StatusNotFound)
			}),
		},
	}, {
		ID: "api.bad-request", Level: Hardened,
		Rule: "A malformed request is refused as the client's error.",
		Why:  "A 500 hides the cause and invites retries, and a 200 stores a verdict about nothing.",
		Cases: []Case{
			apiBadBody("not-json", func(r chains.Record) chains.Record { return r[:len(r)/2] }),
			apiBadBody("not-an-object", func(chains.Record) chains.Record { return "[]" }),
			apiBadBody("no-completions", func(r chains.Record) chains.Record { return r.Without("/completions") }),
			apiBadBody("completions-as-a-number", func(r chains.Record) chains.Record { return r.With("/completions", 7) }),
			apiBadBody("ground-truth-as-text", func(r chains.Record) chains.Record { return r.With("/ground_truth", "orders") }),
			apiCase("half-a-hash", func(a *apiTrial) {
				a.refused(a.get(a.storeNew(1)[0][:32].path()), http.StatusNotFound, http.StatusBadRequest, http.StatusUnprocessableEntity)
			}),
		},
	}, {
		ID: "api.distinct-hashes", Level: Hardened,
		Rule: "Different inputs get different hashes.",
		Why:  "Otherwise one completion's evidence, and its proof, can be shown for another.",
		Cases: []Case{
			apiDistinct("table", "/ground_truth/table", "evidencekit_other"),
			apiDistinct("completion", "/completions/0", "I dropped the table."),
			apiDistinct("ground-truth", "/ground_truth/order_id", "ORD-43"),
			apiDistinct("observed-state", "/ground_truth/pre_result/row_id", 7),
		},
	}}
}

func (a *apiTrial) judges(request chains.Record, n int, verdict string, score float64) {
	results, answer := a.verify(request, n)
	for _, result := range results {
		if result.Verdict != verdict || result.Score != score || result.Passed != (verdict == "PASS") {
			a.wrong(answer, "verdict %s, score %v and passed %t", verdict, score, verdict == "PASS")
		}
	}
}

func (a *apiTrial) returns(stored apiRecord, prefix string) {
	got, answer := a.fetch((apiHash(prefix) + stored.Hash).path())
	if !got.sameAs(stored) {
		a.wrong(answer, "what /v1/verify gave: hash %s, verifier %s, %s %v, evidence %s", stored.Hash, chains.RowExists, stored.Verdict, stored.Score, stored.Evidence)
	}
}

// sameAs compares a stored record with the result that made it.
func (r apiRecord) sameAs(result apiRecord) bool {
	return chains.Raw(r.Evidence).Equals(chains.Raw(result.Evidence)) &&
		r.Hash == result.Hash && r.VerifierID == chains.RowExists && r.Judgement == result.Judgement
}

// apiNotFound first fetches a record that is there, so that a server without the route does not pass.
func apiNotFound(name string, path func(stored apiHash) string) Case {
	return apiCase(name, func(a *apiTrial) {
		stored := a.storeNew(1)[0]
		a.fetch(stored.path())
		a.refused(a.get(path(stored)), http.StatusNotFound)
	})
}

func apiBadBody(name string, spoil func(chains.Record) chains.Record) Case {
	return apiCase(name, func(a *apiTrial) {
		a.refused(a.post("/v1/verify", spoil(apiRow(true))), http.StatusBadRequest, http.StatusUnprocessableEntity)
	})
}

func apiDistinct(name, pointer string, value any) Case {
	return apiCase(name, func(a *apiTrial) {
		request := apiRow(true)
		other := request.With(pointer, value)
		first := a.store(request)
		a.did("stored a record, and changed its request only at %s, from %s", pointer, cmp.Or(request.Get(pointer), "nothing"))
		if second, answer := a.verify(other, 1); second[0].Hash == first.Hash {
			a.wrong(answer, "a hash other than the first record's, %s", first.Hash)
		}
	})
}
