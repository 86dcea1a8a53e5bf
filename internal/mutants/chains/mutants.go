// Package chains holds flawed chains and evidence servers, which suites chain and api must catch.
package chains

import (
	"net/http"
	"slices"

	"github.com/evidencekit/evidencekit/conformance/adapter"
)

// Mutant is the reference with one flaw. It has either Chain or Server.
type Mutant struct {
	Name string
	// Law is the one that is meant to catch it.
	Law   string
	Chain *adapter.Chain
	// Server wraps the reference's server, which must demand Key.
	Server func(reference http.Handler) http.Handler
}

// Key is the API key that the servers know.
const Key = "the-key"

// All lists the mutants.
func All() []Mutant {
	return slices.Concat(hashingMutants(), linkMutants(), readerMutants(), writerMutants(), checkpointMutants(),
		replayMutants(), curationMutants(), storeMutants(), listMutants(), proofMutants())
}
