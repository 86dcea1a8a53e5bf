package verifiers

import (
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/conformance/laws"
	"github.com/evidencekit/evidencekit/internal/reference/verify"
)

func TestTwoWayRule(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("many laws need a POSIX host")
	}
	catalogue := map[string]laws.Law{}
	for _, law := range laws.All() {
		if law.Suite == laws.Verify {
			catalogue[law.ID] = law
		}
	}
	caught, catching, untried := 0, map[string]bool{}, map[string]bool{}
	for _, m := range All() {
		t.Run(m.Name, func(t *testing.T) {
			law, ok := catalogue[m.Law]
			if !ok {
				t.Fatalf("there is no law %s", m.Law)
			}
			defer func() { untried[m.Law] = untried[m.Law] || t.Skipped() }()
			t.Logf("caught by %s", catch(t, m, law))
			caught, catching[m.Law] = caught+1, true
		})
	}
	for id := range catalogue {
		if !catching[id] && !untried[id] {
			t.Errorf("%s catches no mutant", id)
		}
	}
	t.Logf("suite verify: %d of %d mutants caught, %d of %d laws catch one", caught, len(All()), len(catching), len(catalogue))
}

func catch(t *testing.T, m Mutant, law laws.Law) string {
	var options laws.Options
	if strings.HasPrefix(m.Name, "hangs") {
		options.Timeout = time.Second
	}
	runner := laws.NewRunner(adapter.Implementation{Verifier: m.Flaw(verify.New()), Strings: m.Strings}, options)
	defer func() { _ = runner.Close() }()
	// If the preflight belongs to another law and fails, every case skips and the mutant counts as surviving.
	for _, c := range law.Cases {
		result, err := runner.Run(t.Context(), law, c)
		if err != nil {
			t.Fatal(err)
		}
		if result.Status == laws.Skip && slices.Contains(result.Capabilities, "python3") {
			t.Skip(result.Message)
		}
		// A panic counts only where it is the flaw, and not a slip in the mutant.
		if result.Status == laws.Fail && strings.Contains(result.Message, "panic") == strings.HasPrefix(m.Name, "crashes") {
			return c.ID
		}
	}
	t.Fatalf("it survives %s", law.ID)
	return ""
}
