// Package example_test shows the ways to use the kit from Go. `go test ./example_test` runs them all.
package example_test

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/evidencekit/evidencekit/conformance/adapter"
)

func TestExamples(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "examples")
}

// TestMain lets the test binary stand in for a verifier program.
func TestMain(m *testing.M) {
	if len(os.Args) != 4 || os.Args[1] != "verify-episode" {
		os.Exit(m.Run())
	}
	report, err := ourVerifier{}.VerifyEpisode(context.Background(), os.Args[2])
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(report)
	}
	if err != nil {
		log.Panic(err)
	}
	os.Exit(map[adapter.Outcome]int{adapter.Closed: 0, adapter.Mismatch: 1, adapter.Unavailable: 2}[report.Outcome])
}
