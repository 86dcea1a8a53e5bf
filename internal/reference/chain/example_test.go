package chain_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/evidencekit/evidencekit/internal/reference/chain"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Seal a record into a new log, sign a checkpoint, and verify the one against the other.
func Example() {
	ctx, dir := context.Background(), must(os.MkdirTemp("", ""))
	defer func() { _ = os.RemoveAll(dir) }()
	log, key, checkpoint := filepath.Join(dir, "log.jsonl"), filepath.Join(dir, "key"), filepath.Join(dir, "checkpoint")

	draft := must(chain.NewDraft([]byte(`{"verifier_id": "vr/database.row.exists", "verifier_version": "0.1.0",
		"input": {"completions": ["done"], "ground_truth": {}},
		"evidence": {"query": null, "result": {"exists": true}}, "verdict": "PASS", "score": 1}`)))
	must(chain.Log{Path: log}.Append(ctx, draft))

	must(0, chain.GenerateKey(key, "example.com/evidence"))
	signed, _, err := chain.Sign(ctx, log, must(chain.ReadSigner(key)))
	must(0, os.WriteFile(checkpoint, must(signed, err), 0o644))

	report := chain.VerifyAgainst(ctx, log, checkpoint, key+chain.PublicKeySuffix, chain.Options{})
	fmt.Println(report.Outcome, report.Records, report.Anchored)
	// Output: closed 1 true
}
