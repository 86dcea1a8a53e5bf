package certify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/conformance/laws"
)

// Conformance is the verdict on one level of one suite.
type Conformance string

// The verdicts.
const (
	// Conformant: every required case ran and passed.
	Conformant Conformance = "conformant"
	// NotConformant: a case failed.
	NotConformant Conformance = "not-conformant"
	// Incomplete: none failed, but a required case was filtered out, skipped or excused.
	Incomplete Conformance = "incomplete"
	// NotRun: no case of the level was selected.
	NotRun Conformance = "not-run"
)

// Verdict is derived from the results, and claims no more than they show.
type Verdict struct {
	// Summary gives each level's result in one line.
	Summary string  `json:"summary"`
	Levels  []Level `json:"levels"`
	// Excused names every case that failed and is a known failure.
	Excused []string `json:"excused"`
	// Stale lists the known-failure entries that must go.
	Stale       []string `json:"stale"`
	Notes       []string `json:"notes"`
	Interrupted bool     `json:"interrupted"`
}

// Level is the verdict on one level of one suite.
type Level struct {
	Suite   laws.Suite  `json:"suite"`
	Level   laws.Level  `json:"level"`
	Result  Conformance `json:"result"`
	Passed  int         `json:"passed"`
	Failed  int         `json:"failed"`
	Excused int         `json:"excused"`
	// Unrun counts the required cases that were filtered out or skipped.
	Unrun int `json:"unrun"`
	// Optional counts the cases skipped for want of an optional capability.
	Optional int `json:"optional_skipped"`
	// Covered and Lacking name the optional capabilities.
	Covered []string `json:"covered"`
	Lacking []string `json:"lacking"`
}

// Judge derives the verdict on the required cases from the results.
func Judge(required []Item, cases []CaseResult) Verdict {
	var v Verdict
	var lines []string
	for _, suite := range allSuites {
		for _, level := range []laws.Level{laws.Core, laws.Hardened} {
			if l := judgeLevel(laws.Suite(suite), level, required, cases); l.Result != "" {
				v.Levels = append(v.Levels, l)
				lines = append(lines, fmt.Sprintf("%s %s: %s", suite, level, l.Result))
			}
		}
	}
	for _, c := range cases {
		if c.Status == KnownFailure {
			v.Excused = append(v.Excused, c.ID)
		}
	}
	v.Summary = strings.Join(lines, "; ")
	return v
}

// judgeLevel gives no result for a level that has no case in this run's suites.
func judgeLevel(suite laws.Suite, level laws.Level, required []Item, cases []CaseResult) Level {
	l, selected := Level{Suite: suite, Level: level}, map[string]bool{}
	for _, c := range cases {
		if c.Suite != suite || c.Level != level {
			continue
		}
		selected[c.ID] = true
		switch {
		case c.Status == laws.Pass:
			l.Passed++
		case c.Status == KnownFailure:
			l.Excused++
		case c.Status != laws.Skip:
			l.Failed++
		case len(c.Capabilities) > 0:
			l.Optional++
			l.Lacking = append(l.Lacking, c.Capabilities...)
		default:
			l.Unrun++
		}
		if c.Status != laws.Skip {
			l.Covered = append(l.Covered, c.Capabilities...)
		}
	}
	for _, item := range required {
		if item.Law.Suite == suite && item.Law.Level == level && !selected[item.Case.ID] {
			l.Unrun++
		}
	}
	l.Covered, l.Lacking = slices.Compact(slices.Sorted(slices.Values(l.Covered))), slices.Compact(slices.Sorted(slices.Values(l.Lacking)))
	switch {
	case len(selected) == 0 && l.Unrun == 0:
	case len(selected) == 0:
		l.Result = NotRun
	case l.Failed > 0:
		l.Result = NotConformant
	case l.Unrun > 0 || l.Excused > 0 || l.Passed == 0:
		l.Result = Incomplete
	default:
		l.Result = Conformant
	}
	return l
}
