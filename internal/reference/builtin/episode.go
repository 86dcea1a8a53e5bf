package builtin

import (
	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/internal/reference/verify"
)

// episode fills in the verifier, the evaluator and their strings.
func (Host) episode() adapter.Implementation {
	return adapter.Implementation{Verifier: verify.New()}
}
