package jsverifier_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestCoreConformance(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("node is not on PATH, and the example needs Node 20")
	}
	file := filepath.Join(t.TempDir(), "report.json")
	// The command and the implementation strings come from evidencekit.toml in this folder.
	cmd := exec.CommandContext(t.Context(), "go", "run", "../../cmd/evidencekit", "certify", "--level", "core", "--json", file)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("certify: %v\n%s", err, out)
	}
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var report struct {
		Verdict struct {
			Summary string `json:"summary"`
		} `json:"verdict"`
	}
	if err := json.Unmarshal(data, &report); err != nil {
		t.Fatal(err)
	}
	if want := "verify core: conformant"; !strings.Contains(report.Verdict.Summary, want) {
		t.Errorf("the summary is %q, want %q in it", report.Verdict.Summary, want)
	}
}
