package chains

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	fixture "github.com/evidencekit/evidencekit/fixtures/chains"
	"github.com/evidencekit/evidencekit/internal/reference/builtin"
	"github.com/evidencekit/evidencekit/internal/reference/chain"
	"github.com/evidencekit/evidencekit/internal/reference/replay"
)

func replayMutants() []Mutant {
	comparing := func(same func(a, b replay.Judgement) bool) *adapter.Chain {
		return withReplay(replay.Parts{Same: same})
	}
	return []Mutant{
		{Name: "ignores expected_reason", Law: "chain.replay-reproduces", Chain: ignoring("expected_reason")},
		{Name: "ignores expected_status", Law: "chain.replay-reproduces", Chain: ignoring("expected_status")},
		{Name: "compares the record with itself", Law: "chain.replay-catches", Chain: comparing(func(_, _ replay.Judgement) bool { return true })},
		{Name: "compares only the score", Law: "chain.replay-catches", Chain: comparing(func(a, b replay.Judgement) bool { return a.Score == b.Score })},
		{Name: "compares only the verdict", Law: "chain.replay-score", Chain: comparing(func(a, b replay.Judgement) bool { return a.Verdict == b.Verdict })},
		{Name: "prefers the input's own pre_result", Law: "chain.replay-catches", Chain: withReplay(replay.Parts{Observed: func(r *chain.Record) jsontext.Value {
			if own := fixture.Record(r.GroundTruth).Get("/pre_result"); own != "" {
				return jsontext.Value(own)
			}
			return r.Result
		}})},
		{Name: "looks at live state when none is stored", Law: "chain.replay-offline", Chain: withReplay(replay.Parts{Observed: lookUp})},
		{Name: "audits under any version", Law: "chain.replay-unavailable", Chain: withReplay(replay.Parts{
			Fits: func(v replay.Verifier, r *chain.Record) bool { return v.ID == r.VerifierID },
		})},
		{Name: "skips what it cannot replay", Law: "chain.replay-unavailable", Chain: changed(func(own, right *adapter.Chain) {
			own.Audit = func(ctx context.Context, path string) (report, error) {
				r, err := right.Audit(ctx, path)
				if r.Outcome == adapter.Unavailable && r.Stderr == "" {
					r.Outcome = adapter.Closed
				}
				return r, err
			}
		})},
		{Name: "audits without verifying", Law: "chain.replay-needs-chain", Chain: changed(func(own, _ *adapter.Chain) { own.Audit = credulous().Audit })},
		{Name: "audits when asked for regressions", Law: "chain.regression", Chain: changed(func(own, right *adapter.Chain) {
			own.Regression = func(ctx context.Context, path, _ string) (report, error) { return right.Audit(ctx, path) }
		})},
		{Name: "lists only the first regression", Law: "chain.regression", Chain: changed(func(own, right *adapter.Chain) {
			own.Regression = func(ctx context.Context, path, verifier string) (report, error) {
				r, err := right.Regression(ctx, path, verifier)
				r.Changed = r.Changed[:min(1, len(r.Changed))]
				return r, err
			}
		})},
	}
}

// ignoring has verifiers that never see one member of the ground truth.
func ignoring(member string) *adapter.Chain {
	verifiers := replay.Builtin()
	for i, right := range verifiers {
		verifiers[i].Judge = func(ctx context.Context, input, truth replay.Object) (replay.Judgement, error) {
			delete(truth, member)
			return right.Judge(ctx, input, truth)
		}
	}
	return builtin.Chain(replay.Replayer{Verifiers: verifiers})
}

// lookUp calls the address in the record, which is the case's own server, and makes nothing of the answer.
func lookUp(r *chain.Record) jsontext.Value {
	if url := fixture.Record(r.GroundTruth).Text("/url"); r.Result == nil && url != "" {
		if response, err := http.Get(url); err == nil {
			_ = response.Body.Close()
		}
	}
	return r.Result
}

func curationMutants() []Mutant {
	// seeing curates a chain as edit makes it out.
	seeing := func(edit func(fixture.Chain) fixture.Chain) *adapter.Chain {
		return changed(func(own, _ *adapter.Chain) {
			own.Curate = func(ctx context.Context, path string) (report, error) {
				return onCopy(ctx, credulous().Curate, path, edit(records(path)).Lines())
			}
		})
	}
	each := func(edit func(fixture.Record) fixture.Record) *adapter.Chain {
		return seeing(func(log fixture.Chain) fixture.Chain {
			for i, r := range log {
				log[i] = edit(r)
			}
			return log
		})
	}
	return []Mutant{
		{Name: "keeps what did not FAIL", Law: "chain.curation", Chain: each(func(r fixture.Record) fixture.Record {
			if r.Text("/verdict") == "FAIL" {
				return r
			}
			return r.With("/verdict", "PASS")
		})},
		{Name: "filters records, not episodes", Law: "chain.curation", Chain: seeing(func(log fixture.Chain) fixture.Chain {
			return slices.DeleteFunc(log, func(r fixture.Record) bool { return r.Text("/verdict") != "PASS" })
		})},
		{Name: "lumps the records without an episode together", Law: "chain.curation", Chain: each(func(r fixture.Record) fixture.Record {
			return r.With("/episode_id", cmp.Or(r.Text("/episode_id"), "None"))
		})},
		{Name: "scores each kept episode 1", Law: "chain.curation-rows", Chain: each(func(r fixture.Record) fixture.Record { return r.With("/score", 1) })},
		{Name: "curates without verifying", Law: "chain.curation-needs-chain", Chain: changed(func(own, _ *adapter.Chain) { own.Curate = credulous().Curate })},
		{Name: "finds that all of no records passed", Law: "chain.curation-empty", Chain: changed(func(own, right *adapter.Chain) {
			own.CurateEpisode = func(ctx context.Context, path, episode string) (report, error) {
				r, err := right.CurateEpisode(ctx, path, episode)
				if !slices.ContainsFunc(records(path), func(r fixture.Record) bool { return r.Text("/episode_id") == episode }) {
					r.Output = fmt.Appendf(nil, `{"episode_id":%q,"passed":true,"evidence_hashes":[]}`, episode)
				}
				return r, err
			}
		})},
	}
}
