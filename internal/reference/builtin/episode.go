package builtin

import (
	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/internal/reference/evaluate"
)

// episode fills in the verifier, the evaluator and their strings. The tests
// verifier is wired, since the only commands that it meets are the kit's own.
func (h Host) episode() adapter.Implementation {
	evaluator := evaluate.New(nil)
	impl := adapter.Implementation{Verifier: evaluator.Verifier, Evaluator: evaluator, Strings: map[string]string{}}
	for signal, verifier := range evaluator.Verifier.Verifiers {
		impl.Strings[signal] = verifier.Implementation
	}
	// Only a process can be traced, killed or given a umask.
	if h.Executable != "" {
		impl.Evaluator = adapter.Command{Argv: []string{h.Executable}}
	}
	return impl
}
