// Package signals holds the verifiers, each of which judges one signal of an episode.
package signals

import (
	"context"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
)

// Input is what a verifier may look at.
type Input struct {
	Task    canon.Object
	Subject *episode.Subject
	// Finding and Patch are nil when the episode has none.
	Finding canon.Object
	Patch   *string
	// Sealed is, in a replay, the evidence document of the signal being judged.
	Sealed canon.Object
}

// Verifier judges one signal.
type Verifier struct {
	// Implementation promises the same judgement of the same input.
	Implementation string
	// Judge gives an error when this host cannot judge, which makes a replay
	// unavailable. Bad agent output is the state fail, and no error.
	Judge func(context.Context, Input) (episode.Judgement, error)
}

// Pure returns the three verifiers that run no code, by signal.
func Pure() map[string]Verifier {
	return map[string]Verifier{
		"citations":            {"traaviis.citations-impl.v1", judgeCitations},
		"finding_completeness": {"traaviis.finding-completeness-impl.v1", judgeCompleteness},
		"patch":                {"traaviis.patch-impl.v1", judgePatch},
	}
}

func passIf(ok bool) episode.Judgement {
	if ok {
		return episode.Judgement{State: episode.Pass}
	}
	return episode.Judgement{State: episode.Fail}
}

func failBecause(reason string) episode.Judgement {
	return episode.Judgement{State: episode.Fail, Detail: canon.Object{"reason": reason}}
}
