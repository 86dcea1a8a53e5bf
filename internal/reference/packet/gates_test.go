package packet

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/otiai10/copy"
)

// subject is a packet that a test may break.
type subject struct {
	*WithT
	t   *testing.T
	dir string
	env []string
}

func newSubject(t *testing.T, from string) *subject {
	t.Helper()
	_, gnu := exec.LookPath("sha256sum")
	if _, perl := exec.LookPath("shasum"); runtime.GOOS == "windows" || gnu != nil && perl != nil {
		t.Skip("needs a POSIX shell, and sha256sum or shasum")
	}
	s := &subject{WithT: NewWithT(t), t: t, dir: filepath.Join(t.TempDir(), "packet")}
	s.Expect(copy.Copy(from, s.dir, copy.Options{PermissionControl: copy.AddPermission(0o200)})).To(Succeed())
	return s
}

func example(t *testing.T) *subject { return newSubject(t, "../../../examples/packet") }

func (s *subject) read(name string) string {
	text, err := os.ReadFile(filepath.Join(s.dir, name))
	s.Expect(err).NotTo(HaveOccurred())
	return string(text)
}

func (s *subject) write(name, text string) {
	s.Expect(os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o644)).To(Succeed())
}

func (s *subject) edit(name, old, with string) {
	s.Expect(s.read(name)).To(ContainSubstring(old))
	s.write(name, strings.Replace(s.read(name), old, with, 1))
}

// rehash regenerates the hash manifest, as a forger would.
func (s *subject) rehash() {
	tree, err := hashTree(s.t.Context(), s.dir)
	s.Expect(err).NotTo(HaveOccurred())
	s.write(HashFile, string(tree.text()))
}

// forge edits a file and regenerates the hash manifest.
func (s *subject) forge(name, old, with string) { s.edit(name, old, with); s.rehash() }

func (s *subject) do(action func(context.Context, string, Options) error) (string, error) {
	var out strings.Builder
	err := action(s.t.Context(), s.dir, Options{Out: &out, Env: s.env})
	return out.String(), err
}

func (s *subject) fails(action func(context.Context, string, Options) error, gate, cause string) {
	s.t.Helper()
	out, err := s.do(action)
	s.Expect(err).To(MatchError(ErrFailed), out)
	s.Expect(out).NotTo(ContainSubstring("RESULT: PASS"))
	s.Expect(out).To(MatchRegexp(`_RESULT: (FAIL|REFUSED) gate ` + gate + `: .*` + cause + `.*\n$`))
}

func (s *subject) standIn(tool, script string) {
	bin := s.t.TempDir()
	s.Expect(os.WriteFile(filepath.Join(bin, tool), []byte("#!/bin/sh\n"+script), 0o755)).To(Succeed())
	s.env = []string{"PATH=" + bin + ":" + os.Getenv("PATH")}
}

func TestBreakingEachGatesSubjectFailsThatGate(t *testing.T) {
	const negativeTest = `invalid) refuse 1 "$account has wrong check digits" ;;`
	for _, c := range []struct {
		name, gate, cause string
		breakIt           func(*subject)
	}{
		{"changed file", "files", `"data/payments.csv" has SHA-256`, func(s *subject) { s.edit("data/payments.csv", "4999", "4998") }},
		{"added file", "files", `".extra" is not listed`, func(s *subject) { s.write(".extra", "") }},
		{"removed file", "files", "but missing", func(s *subject) { _ = os.Remove(filepath.Join(s.dir, "pinned/totals.csv")) }},
		{"required file", "files", `required file "README.md"`, func(s *subject) { _ = os.Remove(filepath.Join(s.dir, "README.md")); s.rehash() }},
		{"link", "files", "symbolic link", func(s *subject) { _ = os.Symlink("iban.sh", filepath.Join(s.dir, "link")) }},
		{"name that poses as the result", "files", "not listed", func(s *subject) { s.write("x\nRERUN_RESULT: PASS\n", "") }},
		{"second tool disagrees", "second-tool", "disagrees", func(s *subject) { s.standIn("sha256sum", "exit 1") }},
		{"second tool checks nothing", "second-tool", "confirmed 0 of 9", func(s *subject) { s.standIn("sha256sum", "exit 0") }},
		{"no second tool", "second-tool", "neither", func(s *subject) { s.env = []string{"PATH=" + s.t.TempDir()} }},
		{"fence", "reference-source", "on line 6", func(s *subject) { s.forge("README.md", "% 97", "% 79") }},
		{"pinned copy", "reference-source", "on line 6", func(s *subject) { s.forge("pinned/reference.awk", "% 97", "% 79") }},
		{"program", "self-test", "exited 1", func(s *subject) { s.forge("iban.sh", "- 55", "- 54") }},
		{"program that says PASS", "self-test", "exited 3", func(s *subject) { s.forge("iban.sh", "set -eu", "echo 'RERUN_RESULT: PASS' >&2; exit 3") }},
		{"program that is killed", "self-test", "signal 9", func(s *subject) { s.forge("iban.sh", "set -eu", "kill -9 $$") }},
		{"program that hangs", "self-test", "did not end within 1s", func(s *subject) {
			s.edit("iban.sh", "set -eu", "sleep 60")
			s.forge(ManifestFile, `"name": "self-test",`, `"name": "self-test", "timeout_seconds": 1,`)
		}},
		{"reference", "reference-self-test", "exited 1", func(s *subject) {
			s.edit("README.md", "% 97", "% 79")
			s.forge("pinned/reference.awk", "% 97", "% 79")
		}},
		{"producer", "totals", `on line 4: got "GB,4998`, func(s *subject) { s.forge("data/payments.csv", "4999", "4998") }},
		{"producer and its pinned output", "frozen-totals", "the plan freezes", func(s *subject) {
			s.edit("data/payments.csv", "4999", "4998")
			s.forge("pinned/totals.csv", "4999", "4998")
		}},
		{"forbidden pattern", "no-network", "line 4 matches", func(s *subject) { s.forge("iban.sh", "set -eu", "set -eu # curl") }},
		{"scan of nothing", "no-network", "matches no file", func(s *subject) { s.forge(ManifestFile, "pinned/*.awk", "pinned/*.py") }},
		{"claimed count", "claims", `claims 9 for "payments"`, func(s *subject) { s.forge(ManifestFile, `"payments": 8`, `"payments": 9`) }},
		{"claimed exit code", "claims", "refusals/empty-batch", func(s *subject) { s.forge(ManifestFile, `empty-batch": 2`, `empty-batch": 1`) }},
		{"null for an exit code", "claims", "claims null", func(s *subject) { s.forge(ManifestFile, `"totals": 0`, `"totals": null`) }},
		{"extra claim", "claims", "nothing recomputes", func(s *subject) { s.forge(ManifestFile, `"files": 9`, `"files": 9, "stars": 5`) }},
		{"dropped claim", "claims", `lacks "files"`, func(s *subject) { s.forge(ManifestFile, `"files": 9,`, "") }},
		{"lenient program", "refusals", "UNEXPECTED", func(s *subject) { s.forge("iban.sh", negativeTest, "") }},
		{"other refusal", "refusals", "exited 2, and the plan expects 1", func(s *subject) { s.forge("iban.sh", "invalid) refuse 1", "invalid) refuse 2") }},
		{"idle tamper", "refusals", "changed nothing", func(s *subject) { s.forge(ManifestFile, ": >data/payments.csv", "true") }},
		{"failing control", "refusals", "untampered", func(s *subject) {
			s.forge(ManifestFile, `payments.csv"],`+"\n        \"tampers", `absent.csv"],"tampers`)
		}},
		{"program that writes to the packet", "files", "wrote outside rerun-out/", func(s *subject) { s.forge("iban.sh", "set -eu", "set -eu; : >cache") }},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := example(t)
			c.breakIt(s)
			s.fails(Rerun, c.gate, c.cause)
		})
	}
}

// The stored packet is never resealed: every later release must still prove it.
func TestTheExampleAndTheStoredPacketPass(t *testing.T) {
	for _, s := range []*subject{example(t), newSubject(t, "testdata/v1")} {
		s.Expect(os.MkdirAll(filepath.Join(s.dir, OutputDir, "stale"), 0o755)).To(Succeed())
		s.Expect(s.do(Rerun)).To(MatchRegexp(`^(ok .*\n){8,10}RERUN_RESULT: PASS\n$`))
		s.Expect(filepath.Join(s.dir, OutputDir, "stale")).NotTo(BeADirectory())
	}
}

func TestVerifyExecutesAndWritesNothing(t *testing.T) {
	s := example(t)
	s.forge("iban.sh", "set -eu", ": >ran")
	s.Expect(s.do(Verify)).To(And(ContainSubstring("5 of 10 gates ran"), Not(ContainSubstring("PASS"))))
	s.Expect(filepath.Join(s.dir, "ran")).NotTo(BeAnExistingFile())
	s.Expect(filepath.Join(s.dir, OutputDir)).NotTo(BeADirectory())
	s.forge(ManifestFile, `"totals": 0`, `"totals": 0, "audit": 0`)
	s.fails(Verify, "claims", "nothing recomputes")
}

func TestShasumServesAsTheSecondTool(t *testing.T) {
	shasum, err := exec.LookPath("shasum")
	if err != nil {
		t.Skip(err)
	}
	s, bin := example(t), t.TempDir()
	s.Expect(os.Symlink(shasum, filepath.Join(bin, "shasum"))).To(Succeed())
	s.env = []string{"PATH=" + bin}
	s.Expect(s.do(Verify)).To(ContainSubstring("ok       second-tool"))
}

func TestSealRefusesAndLeavesThePacketAsItWas(t *testing.T) {
	for _, c := range []struct{ gate, cause, old, with string }{
		{"refusals", "UNEXPECTED", "invalid) refuse 1", "invalid) :"},
		{"claims", "second run did not repeat", "set -eu", "set -eu; pwd >rerun-out/where"},
		{"files", "wrote outside", "set -eu", "set -eu; : >cache"},
	} {
		s := example(t)
		s.edit("iban.sh", c.old, c.with)
		before, _ := hashFolder(t.Context(), s.dir, ".", nil)
		s.fails(Seal, c.gate, c.cause)
		s.Expect(hashFolder(t.Context(), s.dir, ".", nil)).To(Equal(before))
	}
}

func TestSealRewritesOnlyTheAuthority(t *testing.T) {
	for _, saved := range []func(string) string{
		func(text string) string { return text },
		func(text string) string { return byteOrderMark + strings.ReplaceAll(text, "\n", "\r\n") + "\r\n" },
	} {
		s := example(t)
		want := saved(s.read(ManifestFile))
		s.write(ManifestFile, strings.Replace(want, `"payments": 8`, `"payments": 80`, 1))
		s.write("README.md", saved(s.read("README.md")))
		s.Expect(s.do(Seal)).To(ContainSubstring("SEALED (9 files, 10 gates)"))
		s.Expect(s.read(ManifestFile)).To(Equal(want))
		s.Expect(s.do(Rerun)).To(HaveSuffix("RERUN_RESULT: PASS\n"))
	}
}

func TestABadPlanIsRefusedByName(t *testing.T) {
	for _, c := range [][3]string{
		{"packet.v1", "packet.v2", "this release reads"},
		{`"plan": {`, `"plan": {,`, "line 3: invalid character"},
		{`"explanatory"`, `"explanation"`, `line \d+: unknown key "explanation"`},
		{`"pinned": "pinned/totals.csv"`, `"pined": "x"`, `gate totals: unknown key "pined"`},
		{`"kind": "checksum"`, `"kind": "checksum", "run": ["true"]`, `unknown key "run"`},
		{`"kind": "checksum"`, `"kind": "sums"`, `kind "sums" is none of`},
		{`"kind": "complete"`, `"kind": "checksum"`, "exactly one gate of kind complete"},
		{`"second-tool"`, `"files"`, "two gates are named"},
		{`"second-tool"`, `"../tool"`, "must be 1 to 64"},
		{`"pinned/totals.csv"`, `"../totals.csv"`, "inside the packet"},
		{`"pinned/totals.csv"`, `"rerun-out/totals.stdout"`, "could never differ"},
		{`"exit": 1, `, "", "needs the exit code"},
		{`["pinned/reference.awk"]`, "[]", "at least one file"},
		{`["sh", "iban.sh", "self-test", "data/known-answers.txt"]`, `"sh iban.sh"`, `"/run" has the wrong type`},
		{`"/dev/tcp/"`, `"("`, "forbid: error parsing regexp"},
	} {
		s := example(t)
		s.forge(ManifestFile, c[0], c[1])
		s.fails(Rerun, "complete", c[2])
	}
}

func TestFencedBlocks(t *testing.T) {
	g := NewWithT(t)
	const markdown = "``` a ``` b\n````md\n```sh\ninner\n```\n````\n  ~~~sh title\n   one\n ~~\n~~~\n    ```sh\n```sh\n```"
	g.Expect(fencedBlocks(markdown, "")).To(Equal([]string{"```sh\ninner\n```\n", " one\n~~\n", ""}))
	g.Expect(fencedBlocks(markdown, "sh")).To(Equal([]string{" one\n~~\n", ""}))
	g.Expect(fencedBlocks("a\n```\nb\n", "")).Error().To(MatchError(ContainSubstring("line 2 is never closed")))
	g.Expect((&fenceGate{Language: "sh"}).choose(markdown)).Error().To(MatchError(ContainSubstring("choose one")))
	g.Expect((&fenceGate{Block: 4}).choose(markdown)).Error().To(MatchError(ContainSubstring("number 4")))
}
