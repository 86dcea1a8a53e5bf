package episode

import (
	"slices"

	"github.com/evidencekit/evidencekit/internal/canon"
)

// Score is the reward, status and validity of a receipt.
type Score struct {
	// Reward is empty for null.
	Reward           canon.Number
	Status, Validity string
}

// Scorer scores the signals' states; violated says that there were policy violations.
type Scorer func(plan *Plan, states map[string]State, violated bool) Score

// ScoreEpisode is the format's Scorer: the first row that applies decides.
func ScoreEpisode(plan *Plan, states map[string]State, violated bool) Score {
	if violated {
		return Score{canon.Float(0), "invalid", "invalid"}
	}
	for _, state := range states {
		if state == Error {
			return Score{"", "error", "invalid"}
		}
	}
	if slices.ContainsFunc(plan.Required, func(signal string) bool { return states[signal] == NotApplicable }) {
		return Score{"", "invalid", "invalid"}
	}
	sum := 0.0
	for _, entry := range plan.Scored {
		if states[entry.Signal] == Pass {
			sum += entry.Weight
		}
	}
	for _, limit := range plan.Caps {
		if state, judged := states[limit.Signal]; judged && state == limit.State && limit.Max < sum {
			sum = limit.Max
		}
	}
	return Score{canon.Float(sum), "ok", "valid"}
}
