package example_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/conformance/laws"
)

// rehash is the verifier that everybody writes first: it checks that the stored receipt hashes to its own id.
func rehash(_ context.Context, dir string) (adapter.Report, error) {
	data, err := os.ReadFile(filepath.Join(dir, "receipt.json"))
	var receipt map[string]json.RawMessage
	if err != nil || json.Unmarshal(data, &receipt) != nil {
		return adapter.Report{Outcome: adapter.Unavailable}, nil
	}
	declared := receipt["episode_id"]
	delete(receipt, "episode_id")
	canonical, err := json.Marshal(receipt)
	if !bytes.Equal(declared, fmt.Appendf(nil, `"episode-%x"`, sha256.Sum256(canonical))) {
		return adapter.Report{Outcome: adapter.Mismatch}, err
	}
	return adapter.Report{Outcome: adapter.Closed}, err
}

// It closes honest bundles and notices a careless edit. It does not notice a forger who can hash.
func Example_naiveVerifier() {
	runner := laws.NewRunner(adapter.Implementation{Verifier: adapter.VerifierFunc(rehash)}, laws.Options{})
	defer func() { _ = runner.Close() }()

	for _, law := range laws.All() {
		for _, c := range law.Cases {
			switch c.ID {
			case "honest.closes/plainest", "tamper.unsealed/receipt-reward", "receipt.rederived/reward":
				result, err := runner.Run(context.Background(), law, c)
				fmt.Println(c.ID, result.Status, err)
				if result.Status == laws.Fail {
					fmt.Printf("%q\n%s\n", result.Done, result.Message)
				}
			}
		}
	}
	// Output:
	// honest.closes/plainest pass <nil>
	// tamper.unsealed/receipt-reward pass <nil>
	// receipt.rederived/reward fail <nil>
	// ["the weights are {\"patch\":0.5}" "set /reward of receipt.json to 1.0" "resealed the episode id"]
	// expected: mismatch
	// observed: closed
}
