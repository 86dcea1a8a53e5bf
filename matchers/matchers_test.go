package matchers

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
)

const (
	closed = `{"ok": true, "outcome": "closed", "episode_id": "episode-1", "checks": {"tree": {"ok": true},
		"signals": {"patch": {"ok": true, "replayed": "pass", "receipt": "pass"}}}}`
	refused = `{"ok": false, "outcome": "mismatch", "episode_id": null, "checks": {"tree": {"ok": true, "detail": "all is well"},
		"closure": {"ok": false, "detail": "a false id"}, "signals": {"patch": {"ok": false, "replayed": "fail", "receipt": "pass"}}}}`
)

func TestMatch(t *testing.T) {
	type own struct{ Outcome string }
	for name, c := range map[string]struct {
		matcher          types.GomegaMatcher
		matches, differs any
	}{
		"closed":           {BeClosedReport(), closed, refused},
		"bytes":            {BeMismatchReport(), []byte(refused), []byte(closed)},
		"an echoed number": {BeMismatchReport(), `{"outcome": "mismatch", "episode_id": 7, "checks": {"signals": {"patch": {"receipt": 7}}}}`, closed},
		"a map":            {BeUnavailableReport(), map[string]any{"outcome": "unavailable"}, map[string]any{"outcome": "closed"}},
		"a struct":         {HaveOutcome("mismatch", "unavailable"), &own{"mismatch"}, own{"closed"}},
		"a failed check":   {HaveFailedCheck("tree", "closure"), refused, closed},
		"a failed signal":  {HaveFailedCheck("signals"), refused, closed},
		"a passed check":   {HavePassedCheck("signals"), closed, refused},
		"a missing check":  {HavePassedCheck("tree"), closed, `{"outcome": "closed"}`},
		"a signal":         {HaveSignal("patch", "fail"), refused, closed},
		"an id":            {HaveEpisodeID("episode-1"), closed, refused},
		"a long id":        {BeLegalSignalID(), strings.Repeat("a", 64), strings.Repeat("a", 65)},
		"a line feed":      {BeLegalSignalID(), "lint_2", "lint\n"},
	} {
		t.Run(name, func(t *testing.T) {
			g := gomega.NewWithT(t)
			g.Expect(c.matcher.Match(c.matches)).To(gomega.BeTrue())
			g.Expect(c.matcher.Match(c.differs)).To(gomega.BeFalse())
		})
	}
}

func TestGarbageIsAnError(t *testing.T) {
	all := []types.GomegaMatcher{
		BeClosedReport(), HaveFailedCheck("tree"), HavePassedCheck("tree"), HaveSignal("patch", "pass"), HaveEpisodeID("x"), HaveExactTree(), EqualTree(t.TempDir()),
	}
	for _, garbage := range []any{nil, 7, "", "Traceback", "[]", "{}", `{"ok": true, "outcome": "mismatch"}`, `{"outcome": "closed", "checks": {"tree": 1}}`, func() {}} {
		for i, m := range all {
			if _, err := m.Match(garbage); err == nil {
				t.Errorf("matcher %d took %#v", i, garbage)
			}
		}
	}
	if _, err := BeLegalSignalID().Match(7); err == nil {
		t.Error("BeLegalSignalID took a number")
	}
}

func TestAFailureShowsOnlyWhatDiffers(t *testing.T) {
	gomega.NewWithT(t).Expect(BeClosedReport().FailureMessage(refused)).To(gomega.Equal(
		"expected: closed\nobserved: mismatch\n  closure failed: a false id\n  signals failed: patch is fail in replay and pass in the receipt"))
}

func writeTree(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestExactTree(t *testing.T) {
	g := gomega.NewWithT(t)
	dir := writeTree(t, map[string]string{"a": "", "deep/.b": ""})
	g.Expect(os.Mkdir(filepath.Join(dir, "empty"), 0o755)).To(gomega.Succeed())
	g.Expect(dir).To(HaveExactTree("a", "deep/.b"))
	g.Expect(HaveExactTree("a", "c").FailureMessage(dir)).To(gomega.HaveSuffix("\"c\" is missing\n  \"deep/.b\" is extra"))
	if err := os.Symlink("a", filepath.Join(dir, "link")); err != nil {
		t.Skip("no symlinks here:", err)
	}
	g.Expect(dir).NotTo(HaveExactTree("a", "deep/.b", "link"))
}

func TestEqualTree(t *testing.T) {
	g := gomega.NewWithT(t)
	with := func(manifest string) string {
		return writeTree(t, map[string]string{"m.json": manifest, "same": "text"})
	}
	want, later := with(`{"at": {"time": 1}, "n": 1}`), with(`{"n": 1, "at": {"time": 2}}`)
	g.Expect(later).To(EqualTree(want, "m.json#/at/time"))
	g.Expect(later).NotTo(EqualTree(want))
	g.Expect(with(`{"at": {}, "n": 1.0}`)).NotTo(EqualTree(want, "m.json#/at/time"))
	g.Expect(EqualTree(want).FailureMessage(later)).To(gomega.And(gomega.ContainSubstring("m.json"), gomega.Not(gomega.ContainSubstring(`"same"`))))
	g.Expect(writeTree(t, map[string]string{"same": "text"})).NotTo(EqualTree(want))
	g.Expect(want).NotTo(EqualTree(writeTree(t, map[string]string{"same": "text"})))

	g.Expect(os.Chmod(filepath.Join(later, "same"), 0o444)).To(gomega.Succeed())
	g.Expect(later).NotTo(EqualTree(want, "m.json#/at/time"))
}
