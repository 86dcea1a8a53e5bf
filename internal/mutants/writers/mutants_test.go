package writers

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/conformance/laws"
	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/builtin"
	"github.com/evidencekit/evidencekit/internal/reference/evaluate"
)

// asWriter, as the first argument, makes the test binary an evaluator.
const asWriter = "as-writer"

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == asWriter {
		os.Exit(write(os.Args[2], adapter.EvalRequest{Task: os.Args[3], Output: os.Args[4], Platform: os.Args[5], Agent: os.Args[6:]}))
	}
	os.Exit(m.Run())
}

func write(name string, request adapter.EvalRequest) int {
	evaluator := evaluate.New(nil)
	for _, mutant := range All() {
		if mutant.Name == name {
			// Waiting for the disk is most of a run, and only the durability laws can tell.
			if !strings.HasPrefix(mutant.Law, "durability.") {
				both(writing("sync", skipped), writing("sync-parent", skipped))(evaluator)
			}
			mutant.Flaw(evaluator)
		}
	}
	result, err := evaluator.Evaluate(context.Background(), request)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 2
	}
	fmt.Printf("%s", canon.Indent(result.Receipt))
	return slices.Index([]any{"ok", "invalid", "error"}, result.Receipt["status"])
}

// process is the named mutant as a command, or the reference if no mutant has that name.
func process(t *testing.T, name string) adapter.Command {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	// Under the race detector a process would otherwise sleep for a second as it exits.
	env := []string{"TZ=", "GORACE=atexit_sleep_ms=0"}
	return adapter.Command{Argv: []string{self, asWriter, name, "{task}", "{output}", "{platform}", "{agent}"}, Env: env}
}

// newRunner judges the evaluator, or the reference as a Go value if that is nil.
func newRunner(t *testing.T, evaluator adapter.Evaluator) *laws.Runner {
	if runtime.GOOS == "windows" {
		t.Skip("the agents need a POSIX shell")
	}
	impl, _, err := builtin.Host{}.Implementation(nil)
	if err != nil {
		t.Fatal(err)
	}
	// With no verifier at hand, it is the kit's own audit that must find each flaw.
	if evaluator != nil {
		impl.Evaluator, impl.Verifier = evaluator, nil
	}
	runner := laws.NewRunner(impl, laws.Options{})
	t.Cleanup(func() {
		if err := runner.Close(); err != nil {
			t.Error(err)
		}
	})
	return runner
}

func publishLaws() []laws.Law {
	return slices.DeleteFunc(laws.All(), func(law laws.Law) bool { return law.Suite != laws.Publish })
}

func play(t *testing.T, runner *laws.Runner, law laws.Law, c laws.Case) laws.Result {
	result, err := runner.Run(t.Context(), law, c)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// Without this, a law that nobody can keep would catch every mutant.
func TestTheReferenceKeepsEveryLaw(t *testing.T) {
	value, command := newRunner(t, nil), newRunner(t, process(t, "sound"))
	for _, law := range publishLaws() {
		t.Run(law.ID, func(t *testing.T) {
			t.Parallel()
			for _, c := range law.Cases {
				result := play(t, value, law, c)
				if result.Status == laws.Skip && slices.Equal(result.Capabilities, []string{"process"}) {
					result = play(t, command, law, c)
				}
				if result.Status == laws.Skip && slices.Equal(result.Capabilities, []string{"strace"}) {
					t.Skip(result.Message)
				}
				if result.Status != laws.Pass {
					t.Errorf("%s: %s: %s\n%s", c.ID, result.Status, result.Message, result.Stderr)
				}
			}
		})
	}
}

func TestEachMutantIsCaughtByItsLaw(t *testing.T) {
	var caught atomic.Int32
	all := publishLaws()
	t.Cleanup(func() { t.Logf("%d of %d flawed writers were caught", caught.Load(), len(All())) })
	for _, mutant := range All() {
		t.Run(mutant.Name, func(t *testing.T) {
			t.Parallel()
			at := slices.IndexFunc(all, func(law laws.Law) bool { return law.ID == mutant.Law })
			if at < 0 {
				t.Fatalf("there is no law %s", mutant.Law)
			}
			runner := newRunner(t, process(t, mutant.Name))
			if preflight := play(t, runner, all[0], all[0].Cases[0]); preflight.Status != laws.Pass {
				t.Fatalf("it is too broken to test a law by: %s\n%s", preflight.Message, preflight.Stderr)
			}
			for _, c := range all[at].Cases {
				switch result := play(t, runner, all[at], c); {
				case result.Status == laws.Fail && !result.TimedOut:
					caught.Add(1)
					t.Logf("%s: %.300s", c.ID, result.Message)
					return
				case result.Status == laws.Skip && slices.Equal(result.Capabilities, []string{"strace"}):
					t.Skip(result.Message)
				}
			}
			t.Errorf("%s did not catch it", mutant.Law)
		})
	}
}

func TestEachLawHasAMutant(t *testing.T) {
	for _, law := range publishLaws() {
		if !slices.ContainsFunc(All(), func(mutant Mutant) bool { return mutant.Law == law.ID }) {
			t.Errorf("no mutant is meant for %s", law.ID)
		}
	}
}
