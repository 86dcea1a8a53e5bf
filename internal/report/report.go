// Package report writes a run's results for people and their CI systems. What
// an implementation printed stays text in every form.
package report

import (
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/conformance/laws"
	"github.com/evidencekit/evidencekit/internal/certify"
)

// Overall is conformant only if every level of every suite of the run is.
func Overall(v certify.Verdict) certify.Conformance {
	switch {
	case slices.ContainsFunc(v.Levels, func(l certify.Level) bool { return l.Result == certify.NotConformant }):
		return certify.NotConformant
	case v.Interrupted || len(v.Levels) == 0 || slices.ContainsFunc(v.Levels, func(l certify.Level) bool { return l.Result != certify.Conformant }):
		return certify.Incomplete
	}
	return certify.Conformant
}

func words(c certify.Conformance) string { return strings.ReplaceAll(string(c), "-", " ") }

// runs splits a list where its key changes. A report keeps each suite's and each law's cases together.
func runs[T any, K comparable](all []T, key func(T) K) [][]T {
	var groups [][]T
	for len(all) > 0 {
		end := slices.IndexFunc(all, func(item T) bool { return key(item) != key(all[0]) })
		if end < 0 {
			end = len(all)
		}
		groups, all = append(groups, all[:end]), all[end:]
	}
	return groups
}

func byLaw(cases []certify.CaseResult) [][]certify.CaseResult {
	return runs(cases, func(c certify.CaseResult) string { return c.Law })
}

func having(cases []certify.CaseResult, status laws.Status) []certify.CaseResult {
	return slices.DeleteFunc(slices.Clone(cases), func(c certify.CaseResult) bool { return c.Status != status })
}

// explain is the account of a failure that the terminal gets.
func explain(c certify.CaseResult) string {
	return certify.Explain(laws.Law{Rule: c.Rule, Why: c.Why}, c.ID, laws.Result{Message: c.Message, Done: c.Done, Stderr: c.Stderr, Kept: c.Kept}, c.Rerun)
}
