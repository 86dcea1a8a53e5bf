package replay

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/evidencekit/evidencekit/internal/reference/chain"
)

// Builtin gives the three verifiers that need no plug-in.
func Builtin() Verifiers {
	return Verifiers{
		builtin("vr/tau2.retail.order_cancelled", func(truth, state Object) []bool {
			checks := []bool{state.is("status", truth.or("expected_status", `"cancelled"`))}
			if reason := truth.or("expected_reason", ""); reason != "" {
				checks = append(checks, state.is("reason", reason))
			}
			return checks
		}),
		builtin("vr/database.row.exists", func(_, state Object) []bool {
			return []bool{state.is("exists", "true")}
		}),
		builtin("vr/api.http.status_ok", func(truth, state Object) []bool {
			return []bool{state.is("status_code", truth.or("expected_status", "200"))}
		}),
	}
}

// builtin passes when all of its checks hold, and scores the share that do.
func builtin(id string, check func(truth, state Object) []bool) Verifier {
	return Verifier{ID: id, Version: "0.1.0", Judge: func(_ context.Context, _, truth Object) (Judgement, error) {
		var state Object
		if err := json.Unmarshal(truth[PreResult], &state); err != nil {
			return Judgement{}, err
		}
		checks := check(truth, state)
		all := len(checks)
		held := len(slices.DeleteFunc(checks, func(ok bool) bool { return !ok }))
		if held == all {
			return Judgement{chain.Pass, 1}, nil
		}
		return Judgement{chain.Fail, float64(held) / float64(all)}, nil
	}}
}

func (o Object) is(name, value string) bool { return string(o[name]) == value }

// or gives a member's JSON, or the fallback if it is absent or null.
func (o Object) or(name, fallback string) string {
	if o[name] == nil || o.is(name, "null") {
		return fallback
	}
	return string(o[name])
}
