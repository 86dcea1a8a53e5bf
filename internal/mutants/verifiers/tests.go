package verifiers

import (
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/launch"
	"github.com/evidencekit/evidencekit/internal/reference/signals"
	"github.com/evidencekit/evidencekit/internal/reference/verify"
)

// testsMutants are the flaws of the tests verifier.
func testsMutants() []Mutant {
	strings := map[string]string{"tests": signals.TestsImplementation}
	for signal, verifier := range signals.Pure() {
		strings[signal] = verifier.Implementation
	}
	mutant := func(name, law string, flaw Flaw) Mutant {
		return Mutant{Name: name, Law: law, Strings: strings, Flaw: both(changing(func(v *verify.Verifier) { v.Verifiers["tests"] = signals.Tests() }), flaw)}
	}
	return []Mutant{
		mutant("tests-drop-stderr", "tests.replay", launching(func(c *launch.Command) { c.Stderr = io.Discard })),
		mutant("tests-trust-evidence", "tests.false-evidence", judgingTests(func(_ context.Context, in signals.Input) (episode.Judgement, error) {
			detail, _ := in.Sealed["detail"].(canon.Object)
			return episode.Judgement{State: episode.State(in.Sealed["state"].(string)), Detail: detail}, nil
		})),
		mutant("tests-any-string", "tests.drift", before("replay", func(b *verify.Bundle) {
			sealed, _ := canon.Get(b.Receipt, "verifier_versions", "tests", "implementation").(string)
			useTests(b, signals.Verifier{Implementation: sealed, Judge: signals.Tests().Judge})
		})),
		mutant("tests-inherit-environment", "tests.environment", launching(func(c *launch.Command) { c.Env = append(os.Environ(), c.Env...) })),
		mutant("tests-run-in-the-bundle", "tests.fresh-copies", before("replay", func(b *verify.Bundle) {
			useTests(b, testsLaunchedWith(func(c *launch.Command) { c.Dir = filepath.Join(b.Dir, b.Subject.Prefix) }))
		})),
		mutant("tests-expect-zero", "tests.plan-v2", before("replay", func(b *verify.Bundle) {
			commands, _ := canon.Get(b.Task, "test_plan", "commands").([]any)
			for _, command := range commands {
				delete(command.(canon.Object), "baseline")
			}
		})),
		mutant("tests-before-closure", "tests.after-closure", changing(func(v *verify.Verifier) {
			at := slices.IndexFunc(v.Steps, func(s verify.Step) bool { return s.Name == "task-id" })
			v.Steps = slices.Insert(v.Steps, at, verify.Step{Check: "closure", Name: "early-tests", Run: func(b *verify.Bundle) error {
				_, err := signals.Tests().Judge(b.Ctx, signals.Input{Task: b.Task, Subject: &b.Subject})
				return err
			}})
		})),
		mutant("tests-see-executables", "tests.quirk-modes", launching(func(c *launch.Command) {
			scripts, _ := filepath.Glob(filepath.Join(c.Dir, "*.sh"))
			for _, script := range scripts {
				_ = os.Chmod(script, 0o755)
			}
		})),
	}
}

func judgingTests(judge func(context.Context, signals.Input) (episode.Judgement, error)) Flaw {
	return changing(func(v *verify.Verifier) {
		v.Verifiers["tests"] = signals.Verifier{Implementation: signals.TestsImplementation, Judge: judge}
	})
}

// launching changes each test command just before it runs.
func launching(change func(*launch.Command)) Flaw {
	return judgingTests(testsLaunchedWith(change).Judge)
}

func testsLaunchedWith(change func(*launch.Command)) signals.Verifier {
	return signals.TestsRunBy(func(c launch.Command, ctx context.Context) (*int, error) {
		change(&c)
		return c.Run(ctx)
	})
}

// useTests replaces the tests verifier for one bundle, while others are verified beside it.
func useTests(b *verify.Bundle, tests signals.Verifier) {
	own := *b.Verifier
	own.Verifiers = maps.Clone(own.Verifiers)
	own.Verifiers["tests"], b.Verifier = tests, &own
}
