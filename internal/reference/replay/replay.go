// Package replay judges stored evidence again, without looking at the world it came from.
package replay

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/evidencekit/evidencekit/internal/reference/chain"
)

// Report is what `replay --json` prints.
type Report struct {
	OK      bool          `json:"ok"`
	Outcome chain.Outcome `json:"outcome"`
	// Mode is audit or regression.
	Mode        string   `json:"mode"`
	Reproduced  int64    `json:"reproduced"`
	Changed     []Result `json:"changed"`
	Unavailable []Result `json:"unavailable"`
	// Detail says why nothing was replayed.
	Detail string       `json:"detail,omitzero"`
	Chain  chain.Report `json:"chain"`
}

// Result is the replay of one record.
type Result struct {
	chain.Place
	Hash       chain.Hash    `json:"content_hash"`
	VerifierID string        `json:"verifier_id"`
	Outcome    chain.Outcome `json:"outcome"`
	Original   Judgement     `json:"original"`
	// Replayed is nil, and Detail says why, if the outcome is unavailable.
	Replayed *Judgement `json:"replayed"`
	Detail   string     `json:"detail,omitzero"`
}

// Replayer replays records with the verifiers at hand.
type Replayer struct {
	Verifiers Verifiers
	Parts     Parts
}

// Parts are the steps that a mutant may replace. A nil one is the profile's.
type Parts struct {
	Chain chain.Parts
	// Observed gives the state that a record is judged by.
	Observed func(*chain.Record) jsontext.Value
	// Fits says whether an audit may use the verifier for the record.
	Fits func(Verifier, *chain.Record) bool
	// Same compares the stored judgement with the replayed one.
	Same func(original, replayed Judgement) bool
}

// Audit replays every record under the version that judged it.
func (p Replayer) Audit(ctx context.Context, path string) Report {
	return p.each(ctx, path, "audit", func(r *chain.Record) (Result, bool) { return p.Record(ctx, r), true })
}

// Regression replays one verifier's records under its present version.
func (p Replayer) Regression(ctx context.Context, path, id string) Report {
	v, known := p.Verifiers.Present(id)
	report := p.each(ctx, path, "regression", func(r *chain.Record) (Result, bool) {
		if !known || r.VerifierID != id {
			return Result{}, false
		}
		return p.judge(ctx, v, r), true
	})
	switch {
	case report.Detail != "":
	case !known:
		report.OK, report.Outcome, report.Detail = false, chain.Unavailable, unknown(id)
	case report.OK && report.Reproduced == 0:
		report.OK, report.Outcome, report.Detail = false, chain.Unavailable, fmt.Sprintf("%s holds no record of verifier %q", path, id)
	}
	return report
}

func unknown(id string) string {
	return fmt.Sprintf("verifier %.200q is unknown; plug it in with --verifier-command", id)
}

func (p Replayer) each(ctx context.Context, path, mode string, replay func(*chain.Record) (Result, bool)) Report {
	// No verifier sees a record until the whole chain has verified.
	report := Report{Mode: mode, Chain: chain.Verify(ctx, path, chain.Options{Parts: p.Parts.Chain})}
	if report.Chain.OK {
		verified, left := report.Chain, report.Chain.Records
		var head chain.Hash
		again := chain.Verify(ctx, path, chain.Options{Parts: p.Parts.Chain, Visit: func(r *chain.Record) error {
			// Records that were appended in the meantime wait for the next replay.
			if left--; left >= 0 {
				head = r.Hash
				report.add(replay(r))
			}
			return ctx.Err()
		}})
		if !again.OK {
			report.Chain = again
		} else if head != verified.Head {
			report.Chain = chain.Report{Outcome: chain.Unavailable, Detail: path + " was rewritten during the replay"}
		}
	}
	switch {
	case !report.Chain.OK:
		return Report{Mode: mode, Outcome: report.Chain.Outcome, Detail: "not replayed: " + report.Chain.Err().Error(), Chain: report.Chain}
	case len(report.Changed) > 0:
		report.Outcome = chain.Mismatch
	case len(report.Unavailable) > 0:
		report.Outcome = chain.Unavailable
	default:
		report.OK, report.Outcome = true, chain.Closed
	}
	return report
}

func (r *Report) add(result Result, replayed bool) {
	switch {
	case !replayed:
	case result.Outcome == chain.Closed:
		r.Reproduced++
	case result.Outcome == chain.Mismatch:
		r.Changed = append(r.Changed, result)
	default:
		r.Unavailable = append(r.Unavailable, result)
	}
}

// Record audits one record.
func (p Replayer) Record(ctx context.Context, r *chain.Record) Result {
	v, ok := p.Verifiers.last(func(v Verifier) bool {
		if p.Parts.Fits != nil {
			return p.Parts.Fits(v, r)
		}
		return v.ID == r.VerifierID && v.Version == r.VerifierVersion
	})
	if ok {
		return p.judge(ctx, v, r)
	}
	if v, ok = p.Verifiers.Present(r.VerifierID); ok {
		return unavailable(r, fmt.Sprintf("it was judged by version %.50q of %s, and version %q is at hand", r.VerifierVersion, v.ID, v.Version))
	}
	return unavailable(r, unknown(r.VerifierID))
}

func unavailable(r *chain.Record, why string) Result {
	return Result{Place: r.Place, Hash: r.Hash, VerifierID: r.VerifierID, Outcome: chain.Unavailable, Original: Judgement{r.Verdict, r.Score}, Detail: why}
}

func (p Replayer) judge(ctx context.Context, v Verifier, r *chain.Record) Result {
	observed := r.Result
	if p.Parts.Observed != nil {
		observed = p.Parts.Observed(r)
	}
	replayed, err := v.Call(ctx, r.Input, observed)
	if err != nil {
		return unavailable(r, err.Error())
	}
	result := unavailable(r, "")
	result.Outcome, result.Replayed = chain.Mismatch, &replayed
	if replayed == result.Original || p.Parts.Same != nil && p.Parts.Same(result.Original, replayed) {
		result.Outcome = chain.Closed
	}
	return result
}
