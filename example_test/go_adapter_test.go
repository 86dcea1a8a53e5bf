package example_test

import (
	"context"

	"github.com/evidencekit/evidencekit/conformance"
	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/internal/reference/verify"
)

// ourVerifier is the whole adapter. Yours calls your own code, and may fill in nothing but Outcome.
type ourVerifier struct{}

func (ourVerifier) VerifyEpisode(ctx context.Context, dir string) (adapter.Report, error) {
	return verify.New().VerifyEpisode(ctx, dir)
}

// One call puts every law of suite verify into this package's Ginkgo run.
var _ = conformance.Register(adapter.Implementation{Verifier: ourVerifier{}})
