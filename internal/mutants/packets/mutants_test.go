package packets

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/conformance/laws"
	fixture "github.com/evidencekit/evidencekit/fixtures/packets"
	"github.com/evidencekit/evidencekit/internal/reference/builtin"
)

func classic(t *testing.T, script string) *adapter.Packet {
	t.Helper()
	if _, err := exec.LookPath("bash"); err != nil || runtime.GOOS == "windows" {
		t.Skip("the classic script needs bash on a POSIX host")
	}
	if help, _ := exec.Command("sha256sum", "--help").Output(); !strings.Contains(string(help), "--ignore-missing") {
		t.Skip("the classic script needs GNU sha256sum")
	}
	packet, err := Write(t.TempDir(), script)
	if err != nil {
		t.Fatal(err)
	}
	return packet
}

// audit runs the named cases of the suite, or all, and checks that the packet itself was left alone.
func audit(t *testing.T, packet *adapter.Packet, ids ...string) map[string]laws.Result {
	t.Helper()
	before, _ := fixture.Copy{Dir: packet.Dir}.Tree()
	runner := laws.NewRunner(adapter.Implementation{Packet: packet}, laws.Options{})
	defer func() { _ = runner.Close() }()
	results := map[string]laws.Result{}
	for _, law := range laws.All() {
		for _, c := range law.Cases {
			if law.Suite == laws.Packet && (ids == nil || slices.Contains(ids, c.ID)) {
				result, err := runner.Run(t.Context(), law, c)
				if err != nil {
					t.Fatal(err)
				}
				results[c.ID] = result
			}
		}
	}
	after, _ := fixture.Copy{Dir: packet.Dir}.Tree()
	if diff := cmp.Diff(before, after); diff != "" {
		t.Errorf("the original packet changed:\n%s", diff)
	}
	return results
}

func TestEachMutantIsCaughtByItsCase(t *testing.T) {
	var caught atomic.Int32
	t.Cleanup(func() { t.Logf("suite packet caught %d of %d mutants", caught.Load(), len(All())) })
	for _, mutant := range All() {
		t.Run(mutant.Name, func(t *testing.T) {
			t.Parallel()
			result := audit(t, classic(t, mutant.Script), mutant.Case)[mutant.Case]
			if result.Status != laws.Fail || len(result.Done) == 0 {
				t.Fatalf("%s gave %+v, want an explained failure", mutant.Case, result)
			}
			t.Logf("%s\n%s", strings.Join(result.Done, "\n"), result.Message)
			caught.Add(1)
		})
	}
}

func TestEachCaseCatchesAMutant(t *testing.T) {
	for _, law := range laws.All() {
		for _, c := range law.Cases {
			if law.Suite == laws.Packet && !slices.ContainsFunc(All(), func(m Mutant) bool { return m.Case == c.ID }) {
				t.Errorf("no mutant is meant for %s", c.ID)
			}
		}
	}
}

func wantSkips(t *testing.T, results map[string]laws.Result, skipped ...string) {
	t.Helper()
	for id, result := range results {
		want := laws.Pass
		if law, _, _ := strings.Cut(id, "/"); slices.Contains(skipped, law) {
			want = laws.Skip
		}
		if result.Status != want || want == laws.Skip && result.Message == "" {
			t.Errorf("%s: want %s, got %+v", id, want, result)
		}
	}
}

func TestHonestScriptsAreNotAccused(t *testing.T) {
	t.Run("the classic script, run directly", func(t *testing.T) {
		t.Parallel()
		packet := classic(t, Script())
		packet.Rerunner = adapter.Command{Argv: []string{"./RERUN.sh"}}
		wantSkips(t, audit(t, packet))
	})
	t.Run("with its own names, and a marker that its gates echo", func(t *testing.T) {
		t.Parallel()
		own := strings.NewReplacer("HASH_MANIFEST.txt", "SHA256SUMS", "rerun-out", "out", "RERUN_RESULT: PASS", "PASS")
		packet := classic(t, own.Replace(Script(onlyFiles, "echo 'PASS setup'\n"+onlyFiles)))
		if err := os.Rename(filepath.Join(packet.Dir, "HASH_MANIFEST.txt"), filepath.Join(packet.Dir, "SHA256SUMS")); err != nil {
			t.Fatal(err)
		}
		packet.HashManifest, packet.OutputDir, packet.Marker = "SHA256SUMS", "out", "PASS"
		wantSkips(t, audit(t, packet))
	})
	t.Run("with no marker, and no word on what matters", func(t *testing.T) {
		t.Parallel()
		packet := classic(t, Script(pass, "", trap, ""))
		packet.Authority, packet.Tools, packet.Tampers = nil, nil, nil
		wantSkips(t, audit(t, packet), "packet.claimed-value", "packet.failing-tool", "packet.broken-program", "packet.marker-last", "packet.no-stale-pass")
	})
	t.Run("with a tool called by its full path", func(t *testing.T) {
		t.Parallel()
		path, _ := exec.LookPath("cmp")
		packet := classic(t, Script(compare, filepath.Dir(path)+"/"+compare))
		packet.Tools = []string{"cmp"}
		wantSkips(t, audit(t, packet, "packet.failing-tool/silent"), "packet.failing-tool")
	})
	t.Run("the reference", func(t *testing.T) {
		t.Parallel()
		if runtime.GOOS == "windows" {
			t.Skip("the reference packet needs a POSIX shell")
		}
		impl, stop, err := builtin.Host{Dir: t.TempDir()}.Implementation([]string{"packet"})
		if err != nil {
			t.Fatal(err)
		}
		defer stop()
		wantSkips(t, audit(t, impl.Packet))
	})
}
