package conformance_test

import (
	"github.com/evidencekit/evidencekit/conformance"
	"github.com/evidencekit/evidencekit/conformance/adapter"
)

// In a file of your Ginkgo suite this stands at the top level, as `var _ = conformance.Register(…)`.
// The folder example_test holds a whole suite that runs.
func ExampleRegister() {
	conformance.Register(
		adapter.Implementation{
			Verifier: adapter.Command{Argv: []string{"node", "verify.js", "{dir}"}},
			Strings:  map[string]string{"citations": "acme.citations.v1", "patch": "acme.patch.v3"},
		},
		conformance.KnownFailures("testdata/known-failures.txt"),
	)
}
