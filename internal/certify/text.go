package certify

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"

	"github.com/evidencekit/evidencekit/conformance/laws"
)

// listed bounds the ids shown per group of failures; the JSON report has them all.
const listed = 6

// Explain tells all that is needed to mend one failed case.
func Explain(law laws.Law, id string, result laws.Result, rerun string) string {
	return explain(CaseResult{ID: id, Rule: law.Rule, Why: law.Why, Done: result.Done, Message: result.Message, Stderr: result.Stderr, Kept: result.Kept, Rerun: rerun})
}

func explain(c CaseResult) string {
	var text strings.Builder
	field := func(name, value string) {
		if value == "" {
			return
		}
		for line := range strings.SplitSeq(value, "\n") {
			fmt.Fprintf(&text, "  %-9s %s\n", name, Printable(line))
			name = ""
		}
	}
	field("Rule", c.Rule)
	field("Why", c.Why)
	field("Case", c.ID)
	field("Fixture", strings.Join(c.Done, "\n"))
	message, hint, _ := strings.Cut(c.Message, "\nhint: ")
	expected, observed, found := strings.Cut(message, "\nobserved: ")
	if found {
		field("Expected", strings.TrimPrefix(expected, "expected: "))
		field("Observed", quoteLines(observed))
	} else {
		field("Observed", quoteLines(message))
	}
	if c.Stderr != "" {
		field("Stderr", "| "+quoteLines(c.Stderr))
	}
	field("Hint", quoteLines(hint))
	field("Kept", c.Kept)
	field("Rerun", c.Rerun)
	return text.String()
}

// quoteLines keeps an implementation's lines from starting one of ours, where a CI system would obey them.
func quoteLines(text string) string { return strings.ReplaceAll(text, "\n", "\n| ") }

// Printable keeps other people's text from driving a terminal, or a CI system that obeys ##[…] anywhere in a line.
func Printable(line string) string {
	line = strings.ReplaceAll(line, "##[", "## [")
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, strings.TrimSuffix(line, "\r"))
}

// WriteText prints each broken law once, then the skips and the verdict.
func (r *Report) WriteText(w io.Writer, colour bool) {
	paint := func(code int, text string) string {
		if !colour {
			return text
		}
		return fmt.Sprintf("\x1b[1;%dm%s\x1b[0m", code, text)
	}
	for _, cases := range groupBy(r.Cases, func(c CaseResult) string { return c.Law }) {
		if failed := withStatus(cases, laws.Fail); len(failed) > 0 {
			first := failed[0]
			fmt.Fprintf(w, "\n%s %s (%s, %s): %d of %d cases\n%s", paint(31, "FAIL"), first.Law, first.Suite, first.Level, len(failed), len(cases)-len(withStatus(cases, laws.Skip)), explain(first))
			writeOthers(w, failed)
		}
	}
	fmt.Fprintln(w)
	for _, skipped := range groupBy(withStatus(r.Cases, laws.Skip), func(c CaseResult) string { return c.Message }) {
		fmt.Fprintf(w, "%s %s: %s\n", paint(33, "SKIP"), count(skipped), Printable(skipped[0].Message))
	}
	for _, id := range r.Verdict.Excused {
		fmt.Fprintf(w, "%s %s\n", paint(33, "EXCUSED"), id)
	}
	for _, stale := range r.Verdict.Stale {
		fmt.Fprintf(w, "%s %s\n", paint(31, "STALE"), Printable(stale))
	}
	for _, note := range r.Verdict.Notes {
		fmt.Fprintf(w, "%s %s\n", paint(33, "NOTE"), Printable(note))
	}
	if r.Verdict.Interrupted {
		fmt.Fprintln(w, paint(33, "INTERRUPTED"))
	}
	for _, l := range r.Verdict.Levels {
		code := map[Conformance]int{Conformant: 32, NotConformant: 31, Incomplete: 33, NotRun: 33}[l.Result]
		fmt.Fprintf(w, "%s %s: %s (%s)\n", l.Suite, l.Level, paint(code, string(l.Result)), l.details())
	}
}

// writeOthers groups a law's further failures by their symptom, so that one bug reads as one finding.
func writeOthers(w io.Writer, failed []CaseResult) {
	particulars := regexp.MustCompile(`'[^']*'|"[^"]*"|0x[0-9a-f]+|\d+`)
	symptom := func(c CaseResult) string {
		_, observed, _ := strings.Cut(c.Message, "observed: ")
		observed, _, _ = strings.Cut(observed, "\n")
		if strings.Contains(observed, "trace on stderr") {
			observed = "it crashed: " + c.Stderr[strings.LastIndexByte(c.Stderr, '\n')+1:]
		}
		return fmt.Sprintf("%.120s", particulars.ReplaceAllString(observed, "…"))
	}
	for i, alike := range groupBy(failed, symptom) {
		heading := "Also      " + Printable(symptom(alike[0]))
		if i == 0 {
			alike, heading = alike[1:], "Likewise"
		}
		if len(alike) > 0 {
			fmt.Fprintf(w, "  %s\n", heading)
		}
		for _, c := range alike[:min(len(alike), listed)] {
			fmt.Fprintf(w, "            %s\n", c.ID)
		}
		if len(alike) > listed {
			fmt.Fprintf(w, "            and %d more\n", len(alike)-listed)
		}
	}
}

func (l Level) details() string {
	parts := []string{fmt.Sprintf("%d passed", l.Passed)}
	add := func(n int, what string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, what))
		}
	}
	add(l.Failed, "failed")
	add(l.Excused, "excused")
	add(l.Unrun, "not run")
	add(l.Optional, "optional skipped")
	text := strings.Join(parts, ", ")
	if len(l.Covered) > 0 {
		text += "; covers " + strings.Join(l.Covered, ", ")
	}
	if len(l.Lacking) > 0 {
		text += "; without " + strings.Join(l.Lacking, ", ")
	}
	return text
}

func count(cases []CaseResult) string {
	if len(cases) == 1 {
		return cases[0].ID
	}
	return fmt.Sprintf("%d cases", len(cases))
}

func withStatus(cases []CaseResult, status laws.Status) []CaseResult {
	var kept []CaseResult
	for _, c := range cases {
		if c.Status == status {
			kept = append(kept, c)
		}
	}
	return kept
}

// groupBy keeps the groups in the order of their first members.
func groupBy(cases []CaseResult, key func(CaseResult) string) [][]CaseResult {
	var groups [][]CaseResult
	index := map[string]int{}
	for _, c := range cases {
		i, seen := index[key(c)]
		if !seen {
			i, groups = len(groups), append(groups, nil)
			index[key(c)] = i
		}
		groups[i] = append(groups[i], c)
	}
	return groups
}
