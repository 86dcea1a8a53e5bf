// Package pythonchain_test certifies the Python example.
package pythonchain_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/conformance/laws"
)

// certify runs the laws of suite chain with these ids, or all, on the script with some text replaced.
// It takes every fourth case of each, unless EVIDENCEKIT_EXHAUSTIVE is set.
func certify(t *testing.T, ids []string, replace []string, check func(*testing.T, laws.Result)) {
	// The interpreter itself starts much faster than a version manager's wrapper.
	python, err := exec.Command("python3", "-c", "import sys, fcntl; assert sys.version_info >= (3, 9); print(sys.executable)").Output()
	if err != nil || runtime.GOOS == "windows" {
		t.Skip("the example needs Python 3.9 or later on a POSIX host")
	}
	source, err := os.ReadFile("chain.py")
	script := filepath.Join(t.TempDir(), "chain.py")
	if err != nil || os.WriteFile(script, []byte(strings.NewReplacer(replace...).Replace(string(source))), 0o644) != nil {
		t.Fatal("could not copy the script:", err)
	}
	chain := adapter.Command{Argv: []string{strings.TrimSpace(string(python)), "-I", "-S", script}}.Chain()
	chain.Checkpoint, chain.VerifyCheckpoint = nil, nil
	runner := laws.NewRunner(adapter.Implementation{Chain: chain}, laws.Options{})
	t.Cleanup(func() { _ = runner.Close() })
	for _, law := range laws.All() {
		if law.Suite != laws.Chain || ids != nil && !slices.Contains(ids, law.ID) {
			continue
		}
		for i, c := range law.Cases {
			// Each case starts Python several times.
			if i%4 != 0 && os.Getenv("EVIDENCEKIT_EXHAUSTIVE") == "" {
				continue
			}
			t.Run(c.ID, func(t *testing.T) {
				t.Parallel()
				result, err := runner.Run(t.Context(), law, c)
				if err != nil {
					t.Fatal(err)
				}
				check(t, result)
			})
		}
	}
}

func TestItKeepsEveryLawAboutBehaviour(t *testing.T) {
	optional := []string{"chain-profile", "chain-reports", "chain-checkpoint", "chain-verify-checkpoint"}
	certify(t, nil, nil, func(t *testing.T, result laws.Result) {
		lacks := result.Status == laws.Skip && len(result.Capabilities) == 1 && slices.Contains(optional, result.Capabilities[0])
		if result.Status != laws.Pass && !lacks {
			t.Errorf("%+v", result)
		}
	})
}

func TestItIsCaughtOnceItsHashLeavesOutTheLink(t *testing.T) {
	flaw := []string{`if name != "content_hash"`, `if name not in ("content_hash", "parent_hash")`}
	certify(t, []string{"chain.relinked"}, flaw, func(t *testing.T, result laws.Result) {
		if result.Status != laws.Fail || !strings.Contains(result.Message, "observed: closed") {
			t.Errorf("%+v", result)
		}
	})
}
