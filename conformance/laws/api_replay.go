package laws

import (
	"net/http"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/fixtures/chains"
)

func apiReplayLaws() []Law {
	return []Law{{
		ID: "api.replay-route", Level: Core,
		Rule: "POST /v1/replay exists.",
		Why:  "Without it a client must take a stored verdict on trust.",
		Cases: []Case{apiCase("stored-record", func(a *apiTrial) {
			// Outside our profile the body is the server's own affair, so it may turn ours down.
			answer := a.post("/v1/replay", apiReplayBody(a.storeNew(1)[0]))
			if status := answer.Status; status/100 != 2 && status != http.StatusBadRequest && status != http.StatusUnprocessableEntity {
				a.wrong(answer, "the route answers: with success, or with 400 or 422 if it takes another body")
			}
		})},
	}, {
		ID: "api.profile-replay", Level: Hardened,
		Rule: "Under the profile, replay agrees with the record.",
		Why:  "A route that answers the same for every hash has replayed nothing.",
		Cases: []Case{
			apiReplays("pass", func() chains.Record { return apiRow(true) }, adapter.Judgement{Verdict: "PASS", Score: 1}),
			apiReplays("fail", func() chains.Record { return apiRow(false) }, adapter.Judgement{Verdict: "FAIL"}),
			apiReplays("nothing-observed", func() chains.Record { return apiRow(true).Without("/ground_truth/pre_result") }, adapter.Judgement{Verdict: "ERROR"}),
			apiProfileCase("unknown-hash", func(a *apiTrial) {
				apiDecode[struct{}](a, a.post("/v1/replay", apiReplayBody(a.storeNew(1)[0])), "outcome")
				a.refused(a.post("/v1/replay", apiReplayBody(apiUnknownHash())), http.StatusNotFound)
			}),
		},
	}}
}

func apiReplayBody(h apiHash) chains.Record {
	return chains.Record("{}").With("/artifact_hash", string(h))
}

func apiReplays(name string, request func() chains.Record, want adapter.Judgement) Case {
	return apiProfileCase(name, func(a *apiTrial) {
		answer := a.post("/v1/replay", apiReplayBody(a.store(request()).Hash))
		got := apiDecode[struct {
			Outcome  adapter.Outcome   `json:"outcome"`
			Original adapter.Judgement `json:"original"`
			Replayed adapter.Judgement `json:"replayed"`
		}](a, answer, "outcome", "original/verdict", "original/score", "replayed/verdict", "replayed/score")
		if got.Outcome != adapter.Closed || got.Original != want || got.Replayed != want {
			a.wrong(answer, "closed, with %s %v both as original and as replayed", want.Verdict, want.Score)
		}
	})
}
