package chains

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/conformance/laws"
	"github.com/evidencekit/evidencekit/internal/reference/api"
	"github.com/evidencekit/evidencekit/internal/reference/replay"
)

// serve starts the reference on a new log, behind wrap.
func serve(t *testing.T, wrap func(http.Handler) http.Handler) *adapter.API {
	t.Helper()
	reference, err := api.Open(t.Context(), api.Config{Log: filepath.Join(t.TempDir(), "log.jsonl"), APIKey: Key, Verifiers: replay.Builtin()})
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(wrap(reference))
	t.Cleanup(func() {
		server.Close()
		_ = reference.Close()
	})
	return &adapter.API{URL: server.URL, Key: Key, AllowAnchor: true, Profile: adapter.ChainProfile}
}

// run gives the results of the cases whose ids start with prefix.
func run(t *testing.T, impl adapter.Implementation, prefix string) map[string]laws.Result {
	t.Helper()
	runner := laws.NewRunner(impl, laws.Options{})
	defer func() { _ = runner.Close() }()
	results := map[string]laws.Result{}
	for _, law := range catalogue() {
		for _, c := range law.Cases {
			if strings.HasPrefix(c.ID, prefix) {
				result, err := runner.Run(t.Context(), law, c)
				if err != nil {
					t.Fatal(err)
				}
				results[c.ID] = result
			}
		}
	}
	if len(results) == 0 {
		t.Fatalf("no case starts with %s", prefix)
	}
	return results
}

var catalogue = sync.OnceValue(func() []laws.Law {
	return slices.DeleteFunc(laws.All(), func(law laws.Law) bool { return law.Suite != laws.Chain && law.Suite != laws.API })
})

func TestEachMutantIsCaughtByItsLaw(t *testing.T) {
	var caught atomic.Int32
	t.Cleanup(func() { t.Logf("suites chain and api caught %d of %d mutants", caught.Load(), len(All())) })
	for _, mutant := range All() {
		t.Run(mutant.Name, func(t *testing.T) {
			t.Parallel()
			impl := adapter.Implementation{Chain: mutant.Chain}
			if mutant.Server != nil {
				impl.API = serve(t, mutant.Server)
			}
			results := run(t, impl, mutant.Law+"/")
			for _, id := range slices.Sorted(maps.Keys(results)) {
				if result := results[id]; result.Status == laws.Fail {
					t.Logf("%s: %s\n%s", id, strings.Join(result.Done, "; "), result.Message)
					caught.Add(1)
					return
				}
			}
			t.Errorf("%s did not catch it: %+v", mutant.Law, results)
		})
	}
}

func TestEachLawCatchesAMutant(t *testing.T) {
	all := All()
	for _, law := range catalogue() {
		if !slices.ContainsFunc(all, func(m Mutant) bool { return m.Law == law.ID }) {
			t.Errorf("no mutant is meant for %s", law.ID)
		}
	}
}
