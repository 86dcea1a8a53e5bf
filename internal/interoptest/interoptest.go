// Package interoptest gives tests the original implementation's real data, which is not part of this repository.
package interoptest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Path locates a file of the data, and skips the test if EVIDENCEKIT_INTEROP names no folder.
func Path(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("EVIDENCEKIT_INTEROP")
	if dir == "" {
		t.Skip("EVIDENCEKIT_INTEROP does not name the folder of interoperability data")
	}
	return filepath.Join(dir, name)
}

// Unpack unpacks an archive of the data, with its modes, into a temporary folder and returns that.
func Unpack(t testing.TB, name string) string {
	t.Helper()
	archive, dir := Path(t, name), t.TempDir()
	if out, err := exec.Command("tar", "-xpzf", archive, "-C", dir).CombinedOutput(); err != nil {
		t.Fatalf("unpacking %s: %v\n%s", name, err, out)
	}
	return dir
}
