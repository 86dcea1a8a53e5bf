package verifiers

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/signals"
	"github.com/evidencekit/evidencekit/internal/reference/verify"
)

type judge = func(context.Context, signals.Input) (episode.Judgement, error)

// judging replaces one signal's verifier; sound is the one that it had.
func judging(signal string, flawed func(in signals.Input, sound func(signals.Input) episode.Judgement) episode.Judgement) Flaw {
	return changing(func(v *verify.Verifier) {
		verifier := v.Verifiers[signal]
		v.Verifiers[signal] = signals.Verifier{Implementation: verifier.Implementation, Judge: wrapJudge(verifier.Judge, flawed)}
	})
}

func wrapJudge(sound judge, flawed func(signals.Input, func(signals.Input) episode.Judgement) episode.Judgement) judge {
	return func(ctx context.Context, in signals.Input) (_ episode.Judgement, err error) {
		return flawed(in, func(in signals.Input) (judgement episode.Judgement) {
			judgement, err = sound(ctx, in)
			return judgement
		}), err
	}
}

func sealedJudgement(evidence canon.Object) episode.Judgement {
	detail, _ := evidence["detail"].(canon.Object)
	return episode.Judgement{State: episode.State(evidence["state"].(string)), Detail: detail}
}

// believing takes the evidence file's word for the signals that picked picks.
func believing(picked func(b *verify.Bundle, signal string) bool) Flaw {
	return before("derive", func(b *verify.Bundle) {
		for signal, evidence := range b.Evidence {
			if picked(b, signal) {
				b.Episode.Judgements[signal] = sealedJudgement(evidence)
			}
		}
	})
}

func isScored(b *verify.Bundle, signal string) bool {
	return canon.Get(b.Reward, "signals", signal) != nil
}

// matchingStrings takes a sealed string for the local one where same says so.
func matchingStrings(same func(sealed, local string) bool) Flaw {
	return around("replay", func(b *verify.Bundle, sound func(*verify.Bundle) error) error {
		own := *b.Verifier
		own.Verifiers = maps.Clone(own.Verifiers)
		for signal, verifier := range own.Verifiers {
			if sealed, _ := canon.Get(b.Receipt, "verifier_versions", signal, "implementation").(string); same(sealed, verifier.Implementation) {
				own.Verifiers[signal] = signals.Verifier{Implementation: sealed, Judge: verifier.Judge}
			}
		}
		b.Verifier = &own
		return sound(b)
	})
}

func replayMutants() []Mutant {
	return []Mutant{
		mutant("receipt.rederived", "only rehashes the stored receipt", after("derive", func(b *verify.Bundle) {
			b.Derived = maps.Clone(b.Receipt)
			b.Derived["episode_id"] = b.Encode.RecordID(canon.Episode, b.Receipt)
		})),
		mutant("receipt.rederived", "trusts the stored reward", trusting("reward")),
		mutant("receipt.rederived", "trusts the stored status", trusting("status")),
		mutant("receipt.rederived", "trusts the stored validity", trusting("validity")),
		mutant("receipt.rederived", "trusts the stored sandbox", trusting("execution_facts", "sandbox")),
		mutant("receipt.rederived", "trusts the stored exit code", trusting("execution_facts", "agent_process", "exit_code")),
		mutant("receipt.rederived", "trusts the stored stderr flag", trusting("execution_facts", "agent_process", "stderr_truncated")),
		mutant("receipt.rederived", "trusts the stored substrate", trusting("substrate_profile")),
		mutant("receipt.rederived", "compares rewards within an epsilon", rewardsWithin(1e-9)),
		mutant("receipt.rederived", "compares rewards as numbers, so that 1 is 1.0", rewardsWithin(0)),
		mutant("signals.replayed", "takes every state from its evidence file", believing(func(*verify.Bundle, string) bool { return true })),
		mutant("signals.replayed", "does not apply the patch again", believing(func(_ *verify.Bundle, signal string) bool { return signal == "patch" })),
		mutant("signals.replayed", "replays only the passes", believing(func(b *verify.Bundle, signal string) bool { return b.Evidence[signal]["state"] != "pass" })),
		mutant("signals.replayed", "replays the state and copies the detail", judging("citations", func(in signals.Input, sound func(signals.Input) episode.Judgement) episode.Judgement {
			return episode.Judgement{State: sound(in).State, Detail: sealedJudgement(in.Sealed).Detail}
		})),
		mutant("versions.drift", "does not compare implementation strings", matchingStrings(func(string, string) bool { return true })),
		mutant("versions.drift", "compares implementation strings by prefix", matchingStrings(strings.HasPrefix)),
		mutant("versions.drift", "closes what it could not replay", ignoring("replay")),
		mutant("versions.drift", "calls drift a mismatch", around("replay", func(b *verify.Bundle, sound func(*verify.Bundle) error) error {
			if err := sound(b); err != nil {
				return errors.New(err.Error())
			}
			return nil
		})),
		mutant("versions.drift", "copies the stored versions", trusting("verifier_versions")),
		mutant("versions.unwired", "wires every verifier that it has", also("replay", func(b *verify.Bundle) bool {
			return !slices.ContainsFunc(b.Episode.Plan.EvidenceSignals(), func(signal string) bool {
				return b.Verifiers[signal].Judge != nil && b.Episode.Implementations[signal] == ""
			})
		})),
		mutant("versions.unwired", "takes the word of an unwired signal", believing(func(b *verify.Bundle, signal string) bool { return b.Episode.Implementations[signal] == "" })),
		mutant("versions.unwired", "replays nothing that the plan lists as not applicable", before("derive", func(b *verify.Bundle) {
			for _, signal := range b.Episode.Plan.NotApplicable {
				delete(b.Episode.Judgements, signal)
			}
		})),
		mutant("versions.drift", "finds a verifier by its string, whatever the signal", changing(func(v *verify.Verifier) { v.Verifiers["zeal"] = v.Verifiers["patch"] })),
		mutant("signals.pseudo", "copies the state of native", trusting("verification", "native")),
		mutant("signals.pseudo", "expects pseudo-signals only if the plan lists them", also("derive", func(b *verify.Bundle) bool {
			return slices.Contains(b.Episode.Plan.NotApplicable, "oracle")
		})),
		mutant("gates.unweighted", "replays only the scored signals", believing(func(b *verify.Bundle, signal string) bool { return !isScored(b, signal) })),
		mutant("gates.unweighted", "expects evidence of scored signals only", after("shapes", func(b *verify.Bundle) {
			b.Episode.Plan.Required = slices.DeleteFunc(b.Episode.Plan.Required, func(signal string) bool { return !isScored(b, signal) })
		})),
	}
}

func rewardsWithin(epsilon float64) Flaw {
	return after("derive", func(b *verify.Bundle) {
		stored, _ := b.Receipt["reward"].(canon.Number)
		derived, _ := b.Derived["reward"].(canon.Number)
		x, isNumber := stored.Float()
		if y, _ := derived.Float(); isNumber && max(x-y, y-x) <= epsilon {
			b.Derived["reward"] = stored
			b.Derived["episode_id"] = b.Encode.RecordID(canon.Episode, b.Derived)
		}
	})
}
