// Package verifiers holds flawed episode verifiers, each with one realistic
// mistake, which the laws of suite verify must catch. Only tests import it.
package verifiers

import (
	"slices"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/internal/reference/verify"
)

// Mutant is the reference verifier with one flaw.
type Mutant struct {
	Name string
	// Law is the one that is meant to catch it.
	Law string
	// Flaw changes the parts of a fresh reference, and returns what is to be judged.
	Flaw Flaw
	// Strings are its implementation strings; nil for the default ones.
	Strings map[string]string
}

// Flaw makes a flawed verifier out of a sound one.
type Flaw func(*verify.Verifier) adapter.Verifier

// All lists the mutants.
func All() []Mutant {
	return slices.Concat(
		openMutants(), treeMutants(), nameMutants(), subjectMutants(), idMutants(), artifactMutants(), replayMutants(), scoringMutants(), runMutants(),
		findingMutants(), patchMutants(), encoderMutants(), decoderMutants(), conductMutants(), testsMutants(),
	)
}

func mutant(law, name string, flaw Flaw) Mutant { return Mutant{Name: name, Law: law, Flaw: flaw} }

// changing is a flaw in the parts.
func changing(change func(*verify.Verifier)) Flaw {
	return func(v *verify.Verifier) adapter.Verifier {
		change(v)
		return v
	}
}

// around puts a step in the hands of wrap, which may call the sound one.
func around(step string, wrap func(b *verify.Bundle, sound func(*verify.Bundle) error) error) Flaw {
	return changing(func(v *verify.Verifier) {
		i := slices.IndexFunc(v.Steps, func(s verify.Step) bool { return s.Name == step })
		sound := v.Steps[i].Run
		v.Steps[i].Run = func(b *verify.Bundle) error { return wrap(b, sound) }
	})
}

// before changes what a step will see.
func before(step string, change func(*verify.Bundle)) Flaw {
	return around(step, func(b *verify.Bundle, sound func(*verify.Bundle) error) error {
		change(b)
		return sound(b)
	})
}

// after changes what a step has found.
func after(step string, change func(*verify.Bundle)) Flaw {
	return around(step, func(b *verify.Bundle, sound func(*verify.Bundle) error) error {
		err := sound(b)
		if err == nil {
			change(b)
		}
		return err
	})
}

// ignoring lets a step gather its values and drops its objection.
func ignoring(step string) Flaw {
	return around(step, func(b *verify.Bundle, sound func(*verify.Bundle) error) error {
		_ = sound(b)
		return nil
	})
}

// both is one mistake that shows in several places.
func both(flaws ...Flaw) Flaw {
	return changing(func(v *verify.Verifier) {
		for _, flaw := range flaws {
			flaw(v)
		}
	})
}
