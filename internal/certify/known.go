package certify

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/conformance/laws"
)

// Known is a list of known failures.
type Known []Entry

// Entry is one line of a known-failures file.
type Entry struct {
	// Text is a case id, a law id or a glob.
	Text string
	// Place is FILE:LINE.
	Place string

	line int
	glob glob
}

// ReadKnown reads one id or glob per line; `#` starts a comment. An empty path is an empty list.
func ReadKnown(path string) (Known, error) {
	if path == "" {
		return nil, nil
	}
	text, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("known failures: %w", err)
	}
	return parseKnown(path, splitLines(text)), nil
}

func splitLines(text string) []string {
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
}

func parseKnown(path string, lines []string) Known {
	var known Known
	for i, line := range lines {
		line, _, _ = strings.Cut(line, "#")
		if line = strings.TrimSpace(line); line != "" {
			known = append(known, Entry{line, fmt.Sprintf("%s:%d", path, i+1), i, compileGlobs([]string{line})[0]})
		}
	}
	return known
}

// Excuses reports whether an entry names the case.
func (k Known) Excuses(item Item) bool {
	return slices.ContainsFunc(k, func(e Entry) bool { return e.glob.matches(item) })
}

// Stale says why the entry must go, or is empty if it may stay. status gives a
// case's result, or "" if the run leaves it out: such a case may well still fail.
func (e Entry) Stale(catalogue []Item, status func(Item) laws.Status) string {
	matched, passed := false, false
	for _, item := range catalogue {
		if !e.glob.matches(item) {
			continue
		}
		result := status(item)
		if result != laws.Pass && result != laws.Skip {
			return ""
		}
		matched, passed = true, passed || result == laws.Pass
	}
	switch {
	case !matched:
		return fmt.Sprintf("%s: %q matches no case of the catalogue; correct or remove it", e.Place, e.Text)
	case passed:
		return fmt.Sprintf("%s: %q passes now; remove it", e.Place, e.Text)
	}
	return ""
}

// WriteKnown brings a known-failures file up to date with a run, and returns how
// many entries it added and removed. It keeps people's comments, and the entries
// that still hold or were not tried.
func WriteKnown(path string, plan Plan, report *Report) (added, removed int, err error) {
	text, err := readText(path)
	if errors.Is(err, fs.ErrNotExist) {
		text, err = "# Known failures: one case id or glob per line. An entry that passes fails the run.", nil
	}
	if err != nil {
		return 0, 0, err
	}
	lines, status := splitLines(strings.TrimRight(text, "\r\n")), report.statuses()
	known := parseKnown(path, lines)
	for _, entry := range slices.Backward(known) {
		if entry.Stale(plan.Catalogue, status) != "" {
			lines, removed = slices.Delete(lines, entry.line, entry.line+1), removed+1
		}
	}
	for _, c := range report.Cases {
		if c.excusable && !known.Excuses(Item{&laws.Law{ID: c.Law}, laws.Case{ID: c.ID}}) {
			lines, added = append(lines, c.ID), added+1
		}
	}
	return added, removed, os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o644)
}
