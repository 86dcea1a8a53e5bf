package laws_test

import (
	"context"
	"fmt"
	"slices"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/conformance/laws"
)

// One case, run without Ginkgo on a verifier that closes everything.
func ExampleRunner_Run() {
	credulous := adapter.VerifierFunc(func(context.Context, string) (adapter.Report, error) {
		return adapter.Report{Outcome: adapter.Closed}, nil
	})
	runner := laws.NewRunner(adapter.Implementation{Verifier: credulous}, laws.Options{})
	defer func() { _ = runner.Close() }()

	all := laws.All()
	law := all[slices.IndexFunc(all, func(law laws.Law) bool { return law.ID == "ids.false-declared" })]
	result, err := runner.Run(context.Background(), law, law.Cases[0])

	fmt.Println(law.Cases[0].ID, result.Status, err)
	fmt.Println(result.Done)
	fmt.Println(result.Message)
	// Output:
	// ids.false-declared/snapshot fail <nil>
	// [changed the last digit of /snapshot_id in snapshot.json]
	// expected: mismatch
	// observed: closed
}
