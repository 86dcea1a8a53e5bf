// Package writers holds flawed evaluators, each with one realistic mistake,
// which the laws of suite publish must catch. Only tests import it.
package writers

import (
	"slices"

	"github.com/evidencekit/evidencekit/internal/reference/evaluate"
	"github.com/evidencekit/evidencekit/internal/reference/publish"
)

// Mutant is the reference evaluator with one flaw.
type Mutant struct {
	Name string
	// Law is the one that is meant to catch it.
	Law string
	// Flaw changes the parts of a fresh reference, which then serves one evaluation.
	Flaw Flaw
}

// Flaw makes a sound evaluator a flawed one.
type Flaw func(*evaluate.Evaluator)

// All lists the mutants.
func All() []Mutant {
	return slices.Concat(admitting(), running(), judging(), publishing(), syncing())
}

type (
	run         = evaluate.Run
	publication = publish.Publication
)

// evaluating puts a step of the evaluation in the hands of wrap, which may call the sound one.
func evaluating(step string, wrap func(r *run, sound func() error) error) Flaw {
	return func(e *evaluate.Evaluator) {
		at := &e.Steps[slices.IndexFunc(e.Steps, func(s evaluate.Step) bool { return s.Name == step })].Run
		*at = wrapped(*at, wrap)
	}
}

// writing does the same for a step of publication.
func writing(step string, wrap func(p *publication, sound func() error) error) Flaw {
	return func(e *evaluate.Evaluator) {
		at := &e.Publish[slices.IndexFunc(e.Publish, func(s publish.Step) bool { return s.Name == step })].Run
		*at = wrapped(*at, wrap)
	}
}

func wrapped[T any](sound func(T) error, wrap func(T, func() error) error) func(T) error {
	return func(state T) error { return wrap(state, func() error { return sound(state) }) }
}

// skipped leaves the step out.
func skipped[T any](T, func() error) error { return nil }

// then changes what the step has done.
func then[T any](change func(T) error) func(T, func() error) error {
	return func(state T, sound func() error) error {
		if err := sound(); err != nil {
			return err
		}
		return change(state)
	}
}

// seeing lets the step alone see another value in a field.
func seeing[T any](field *T, value T, step func() error) error {
	kept := *field
	defer func() { *field = kept }()
	*field = value
	return step()
}

// both is one mistake that shows in several places.
func both(flaws ...Flaw) Flaw {
	return func(e *evaluate.Evaluator) {
		for _, flaw := range flaws {
			flaw(e)
		}
	}
}
