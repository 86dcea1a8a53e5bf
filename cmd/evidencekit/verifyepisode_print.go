package main

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/internal/certify"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/verify"
)

// describeReport gives the outcome, and for a refusal each failed check with its cause.
func describeReport(dir string, report adapter.Report) string {
	lines := []string{fmt.Sprintf("%s: %s", report.Outcome, dir)}
	if report.Outcome == adapter.Closed {
		lines = append(lines, "  "+report.EpisodeID)
	}
	for _, name := range verify.Checks {
		if check, reached := report.Checks[name]; reached && !check.OK {
			lines = append(lines, fmt.Sprintf("  %s: %s", name, check.Detail))
		}
	}
	for _, name := range episode.Keys(report.Signals) {
		switch signal := report.Signals[name]; {
		case report.Outcome == adapter.Closed && signal.Replayed != string(episode.NotApplicable):
			lines = append(lines, fmt.Sprintf("  %s: %s", name, signal.Replayed))
		case signal.Replayed != signal.Receipt:
			lines = append(lines, fmt.Sprintf("  signals: the receipt gives %s as %q, but replay gives %q", name, signal.Receipt, signal.Replayed))
		case !signal.EvidenceMatch:
			lines = append(lines, fmt.Sprintf("  signals: the evidence file of %s is not the one that replay gives", name))
		}
	}
	for i := range lines {
		lines[i] = certify.Printable(lines[i]) + "\n"
	}
	return strings.Join(lines, "")
}

// reportLine is the report as one line of JSON, with the bundle's path as its first key.
func reportLine(dir string, report adapter.Report) []byte {
	body, _ := report.MarshalJSON() // It holds nothing but strings and booleans.
	line, _ := jsontext.AppendQuote(append(make([]byte, 0, len(dir)+len(body)+16), `{"path":`...), dir)
	return append(append(append(line, ','), body[1:]...), '\n')
}
