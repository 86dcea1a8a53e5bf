// Package adapter is what an implementation provides to the laws: one small
// interface per job, and ready-made adapters for commands and HTTP servers.
//
// A refusal is a value. A crash, a hang or a garbled answer is an error, and an
// error never passes a case, not even one that expects a refusal.
package adapter

import (
	"context"
	"errors"
)

// Implementation gathers the jobs that are to be certified. Leave out what it lacks.
type Implementation struct {
	// Strings maps each signal that it can judge to its implementation string.
	// Nil stands for the three pure verifiers under the original's strings.
	Strings map[string]string

	Verifier  Verifier  // suite verify
	Evaluator Evaluator // suite publish
	Chain     *Chain    // suite chain
	API       *API      // suite api
	Packet    *Packet   // suite packet
}

// Verifier judges the episode bundle in a directory. It may be called concurrently.
type Verifier interface {
	VerifyEpisode(ctx context.Context, dir string) (Report, error)
}

// VerifierFunc makes a function a Verifier.
type VerifierFunc func(ctx context.Context, dir string) (Report, error)

// VerifyEpisode calls f.
func (f VerifierFunc) VerifyEpisode(ctx context.Context, dir string) (Report, error) {
	return f(ctx, dir)
}

// ErrNotStarted is wrapped by the error of an implementation that could not be
// reached at all. It ends a run instead of failing a case.
var ErrNotStarted = errors.New("the implementation did not start")

// Error is a crash, a hang or a garbled answer.
type Error struct {
	Cause  string
	Stderr string
}

func (e *Error) Error() string { return e.Cause }
