package verifiers

import (
	"maps"
	"math"
	"math/big"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/verify"
)

type states = map[string]episode.State

func scoring(score episode.Scorer) Flaw {
	return changing(func(v *verify.Verifier) { v.Score = score })
}

// adjusting changes the reward of a valid episode.
func adjusting(change func(reward float64, plan *episode.Plan, s states) float64) Flaw {
	return scoring(func(plan *episode.Plan, s states, violated bool) episode.Score {
		score := episode.ScoreEpisode(plan, s, violated)
		if reward, _ := score.Reward.Float(); score.Status == "ok" {
			score.Reward = canon.Float(change(reward, plan, s))
		}
		return score
	})
}

func planning(change func(*episode.Plan)) Flaw {
	return before("derive", func(b *verify.Bundle) { change(b.Episode.Plan) })
}

func anyIn(s states, state episode.State, signals []string) bool {
	return slices.ContainsFunc(signals, func(signal string) bool { return s[signal] == state })
}

// coercing reads weights as a dynamic language would, and leaves the reward's id as it is.
func coercing(coerce func(any) any) Flaw {
	return around("shapes", func(b *verify.Bundle, sound func(*verify.Bundle) error) error {
		stored := b.Reward
		defer func() { b.Reward = stored }()
		b.Reward = everywhere(stored, func(value any) any {
			if entry, ok := value.(canon.Object); ok && entry["verifier"] != nil {
				entry["weight"] = coerce(entry["weight"])
			}
			return value
		}).(canon.Object)
		return sound(b)
	})
}

func scoringMutants() []Mutant {
	return []Mutant{
		mutant("scoring.sum", "rounds the reward", adjusting(func(r float64, _ *episode.Plan, _ states) float64 { return math.Round(r*1e9) / 1e9 })),
		mutant("scoring.sum", "clamps the reward to 1", adjusting(func(r float64, _ *episode.Plan, _ states) float64 { return min(r, 1) })),
		mutant("scoring.sum", "clamps the reward at 0", adjusting(func(r float64, _ *episode.Plan, _ states) float64 { return max(r, 0) })),
		mutant("scoring.sum", "sums in float32", adjusting(func(r float64, _ *episode.Plan, _ states) float64 { return float64(float32(r)) })),
		mutant("scoring.sum", "sums exactly, as Python 3.12 does", adjusting(func(_ float64, plan *episode.Plan, s states) float64 {
			sum := new(big.Rat)
			for _, entry := range plan.Scored {
				if s[entry.Signal] == episode.Pass {
					sum.Add(sum, new(big.Rat).SetFloat64(entry.Weight))
				}
			}
			exact, _ := sum.Float64()
			return exact
		})),
		mutant("scoring.sum", "counts what did not fail", adjusting(func(r float64, plan *episode.Plan, s states) float64 {
			for _, entry := range plan.Scored {
				if s[entry.Signal] == episode.NotApplicable {
					r += entry.Weight
				}
			}
			return r
		})),
		mutant("gates.unweighted", "zeroes the reward when a gate fails", adjusting(func(r float64, plan *episode.Plan, s states) float64 {
			if anyIn(s, episode.Fail, plan.Required) {
				return 0
			}
			return r
		})),
		mutant("scoring.rows", "puts errors before violations", scoring(func(plan *episode.Plan, s states, violated bool) episode.Score {
			return episode.ScoreEpisode(plan, s, violated && !anyIn(s, episode.Error, slices.Collect(maps.Keys(s))))
		})),
		mutant("scoring.rows", "puts not applicable before errors", scoring(func(plan *episode.Plan, s states, violated bool) episode.Score {
			if !violated && anyIn(s, episode.NotApplicable, plan.Required) {
				return episode.Score{Status: "invalid", Validity: "invalid"}
			}
			return episode.ScoreEpisode(plan, s, violated)
		})),
		mutant("scoring.rows", "lets a required pseudo-signal pass", planning(func(plan *episode.Plan) {
			plan.Required = slices.DeleteFunc(plan.Required, func(signal string) bool { return slices.Contains(episode.PseudoSignals, signal) })
		})),
		mutant("scoring.caps", "applies no cap", planning(func(plan *episode.Plan) { plan.Caps = nil })),
		mutant("scoring.caps", "applies the first cap only", planning(func(plan *episode.Plan) { plan.Caps = plan.Caps[:min(len(plan.Caps), 1)] })),
		mutant("scoring.caps", "keeps one cap per signal, the last", planning(func(plan *episode.Plan) { plan.Caps = plan.Caps[max(len(plan.Caps)-1, 0):] })),
		mutant("scoring.caps", "skips a cap of 0, being falsy", planning(func(plan *episode.Plan) {
			plan.Caps = slices.DeleteFunc(plan.Caps, func(c episode.Cap) bool { return c.Max == 0 })
		})),
		mutant("scoring.caps", "takes every cap to be about failure", planning(func(plan *episode.Plan) {
			for i := range plan.Caps {
				plan.Caps[i].State = episode.Fail
			}
		})),
		mutant("scoring.key-order", "sums in the order of the file", around("derive", func(b *verify.Bundle, sound func(*verify.Bundle) error) error {
			text, _ := os.ReadFile(b.Dir + "/" + b.Paths["reward"])
			own := *b.Verifier
			own.Score = func(plan *episode.Plan, s states, violated bool) episode.Score {
				inFile := *plan
				inFile.Scored = slices.SortedFunc(slices.Values(plan.Scored), func(x, y episode.Scored) int {
					return strings.Index(string(text), strconv.Quote(x.Signal)) - strings.Index(string(text), strconv.Quote(y.Signal))
				})
				return episode.ScoreEpisode(&inFile, s, violated)
			}
			b.Verifier = &own
			return sound(b)
		})),
		mutant("scoring.numbers-only", "calls float() on a weight", coercing(func(weight any) any {
			if text, ok := weight.(string); ok {
				return canon.Number(text)
			}
			return weight
		})),
		mutant("scoring.numbers-only", "gives a missing weight Go's zero value", coercing(func(weight any) any {
			if weight == nil {
				return canon.Int(0)
			}
			return weight
		})),
	}
}
