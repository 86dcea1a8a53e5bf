//go:build unix

package adapter_test

import (
	"context"
	"fmt"

	"github.com/evidencekit/evidencekit/conformance/adapter"
)

// A refusal is a value, and a crash is an error, though both exit 1.
func ExampleCommand() {
	for _, script := range []string{`test -f "$0/episode-bundle.json"`, `echo 'Traceback (most recent call last):' >&2; exit 1`} {
		verifier := adapter.Command{Argv: []string{"/bin/sh", "-c", script, "{dir}"}}
		report, err := verifier.VerifyEpisode(context.Background(), ".")
		fmt.Printf("%q %v\n", report.Outcome, err)
	}
	// Output:
	// "mismatch" <nil>
	// "" it crashed: exit code 1, with a runtime's trace on stderr
}
