package diff

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/evidencekit/evidencekit/internal/interoptest"
)

// applyAll gives the files after the diff, or nil if it is rejected.
func applyAll(t *testing.T, files map[string]string, text string) map[string]string {
	sections, err := Parse(text)
	after := maps.Clone(files)
	for _, s := range sections {
		var old io.Reader
		if content, exists := files[s.Path]; exists == s.Creates {
			return nil
		} else if exists {
			old = strings.NewReader(content)
		}
		var out strings.Builder
		err = errors.Join(err, s.Apply(old, &out))
		if after[s.Path] = out.String(); s.Deletes {
			delete(after, s.Path)
		}
	}
	if err != nil && !errors.Is(err, ErrRejected) {
		t.Fatal(err)
	}
	if err != nil {
		return nil
	}
	return after
}

const header = "--- a/f\n+++ b/f\n"

var results = []struct{ before, diff, after string }{
	{"a\nb\nc\n", header + "@@ -1 +1,2 @@\n a\n+x\n@@ -3 +3,0 @@\n-c\n", "a\nx\nb\n"},
	{"a\nb\n", header + "@@ -2 +2 @@\n-b\n+c\n\\ No newline at end of file\n", "a\nc"},
	{"a\nb", header + "@@ -2 +2 @@\n-b\n\\ No newline at end of file\n+b\n", "a\nb"},
	{"a\nb\n", header + "@@ -2,0 +3 @@\n+x\n", "a\nx\nb\n"},
	{"a\n", header + "@@ -99999999999999999999,0 +1 @@\n+x\n", "a\nx\n"},
	{"a\n", header + "@@ -1 +0,0 @@\n-a\n", ""},
	{"", header + "@@ -1 +1 @@\n-\n+x\n", "x"},
}

func TestResults(t *testing.T) {
	for _, c := range results {
		if got := applyAll(t, map[string]string{"f": c.before}, c.diff); got == nil || got["f"] != c.after {
			t.Errorf("%q turns %q into %q, want %q", c.diff, c.before, got, c.after)
		}
	}
}

func TestInteropPatches(t *testing.T) {
	data, err := os.ReadFile(interoptest.Path(t, "patches.json"))
	if err != nil {
		t.Fatal(err)
	}
	var corpus struct {
		Files map[string]string
		Cases []struct {
			Name, Diff string
			Applies    bool
			Changed    map[string]*string
		}
	}
	if err := json.Unmarshal(data, &corpus); err != nil || len(corpus.Cases) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, c := range corpus.Cases {
		var want map[string]string
		if c.Applies {
			want = maps.Clone(corpus.Files)
		}
		for path, content := range c.Changed {
			if delete(want, path); content != nil {
				want[path] = *content
			}
		}
		if diff := cmp.Diff(want, applyAll(t, corpus.Files, c.Diff)); diff != "" {
			t.Errorf("%s (-original +ours):\n%s", c.Name, diff)
		}
	}
	t.Logf("compared %d diffs", len(corpus.Cases))
}

// FuzzApply holds the streaming applier to a count of the lines that the diff adds and removes.
func FuzzApply(f *testing.F) {
	for _, c := range results {
		f.Add(c.before, c.diff)
	}
	f.Add("a\n", "--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n--- /dev/null\n+++ b/g\n@@ -0,0 +1 @@\n+a\n")
	f.Fuzz(func(t *testing.T, before, text string) {
		after, kept := applyAll(t, map[string]string{"f": before}, text)["f"]
		if !kept {
			return
		}
		balance := map[string]int{}
		for line := range strings.SplitSeq(before, "\n") {
			balance[line]++
		}
		for line := range strings.SplitSeq(after, "\n") {
			balance[line]--
		}
		sections, _ := Parse(text)
		for _, s := range sections {
			for _, hunk := range s.Hunks {
				for line := range strings.Lines(hunk.Body) {
					if line = strings.TrimSuffix(line, "\n"); s.Path == "f" {
						balance[line[1:]] += map[byte]int{'+': 1, '-': -1}[line[0]]
					}
				}
			}
		}
		for line, n := range balance {
			if line != "" && n != 0 {
				t.Fatalf("%q turns %q into %q, in which %q is off by %d", text, before, after, line, n)
			}
		}
	})
}
