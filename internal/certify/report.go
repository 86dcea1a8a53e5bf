package certify

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/evidencekit/evidencekit/conformance/laws"
)

// KnownFailure is the status of a failed case that the known failures excuse.
const KnownFailure laws.Status = "known-failure"

// Report is what `certify --json` writes.
type Report struct {
	KitVersion     string         `json:"kit_version"`
	Catalogue      Catalogue      `json:"catalogue"`
	Seed           int64          `json:"seed"`
	Implementation Implementation `json:"implementation"`
	Verdict        Verdict        `json:"verdict"`
	Cases          []CaseResult   `json:"cases"`
}

// Catalogue identifies the cases that were to be chosen from.
type Catalogue struct {
	// Version is the pinned one; Digest is of the kit's whole catalogue.
	Version int    `json:"version"`
	Digest  string `json:"digest"`
}

// Implementation is what was judged.
type Implementation struct {
	Builtin bool              `json:"builtin"`
	Command []string          `json:"command"`
	Strings map[string]string `json:"strings"`
}

// CaseResult is one case's line of the report.
type CaseResult struct {
	ID         string      `json:"id"`
	Law        string      `json:"law"`
	Suite      laws.Suite  `json:"suite"`
	Level      laws.Level  `json:"level"`
	Status     laws.Status `json:"status"`
	Message    string      `json:"message"`
	DurationMS float64     `json:"duration_ms"`
	// Capabilities are the optional ones that it covered or, after a skip, the one that it lacked.
	Capabilities []string `json:"capabilities,omitempty"`

	// The rest explains a failure.
	Done   []string `json:"done,omitempty"`
	Stderr string   `json:"stderr,omitempty"`
	Rerun  string   `json:"rerun,omitempty"`
	Kept   string   `json:"kept,omitempty"`
	Rule   string   `json:"-"`
	Why    string   `json:"-"`

	excusable bool
}

func (r *Run) newReport() *Report {
	return &Report{
		KitVersion: KitVersion, Catalogue: Catalogue{r.Settings.Catalogue, laws.Digest()}, Seed: r.Settings.Seed,
		Implementation: Implementation{r.Target.Builtin, r.Settings.Command, r.Target.Strings},
	}
}

// JSON is the report as it is stored.
func (r *Report) JSON() ([]byte, error) {
	data, err := json.Marshal(r, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	return append(data, '\n'), err
}

// ExitCode is 1 if a law is broken or a known failure is stale, 2 if the run
// was interrupted or could run no case of some suite, and otherwise 0.
func (r *Report) ExitCode() int {
	switch {
	case r.Verdict.Interrupted:
		return 2
	case len(r.Verdict.Stale) > 0 || slices.ContainsFunc(r.Cases, func(c CaseResult) bool { return c.Status == laws.Fail }):
		return 1
	case len(r.idleSuites()) > 0:
		return 2
	}
	return 0
}

// idleSuites are those whose selected cases were all skipped.
func (r *Report) idleSuites() (idle []laws.Suite) {
	for _, cases := range groupBy(r.Cases, func(c CaseResult) string { return string(c.Suite) }) {
		if len(withStatus(cases, laws.Skip)) == len(cases) {
			idle = append(idle, cases[0].Suite)
		}
	}
	return idle
}

// statuses looks a case's own result up, in which an excused failure is a failure.
func (r *Report) statuses() func(Item) laws.Status {
	byID := map[string]laws.Status{}
	for _, c := range r.Cases {
		if byID[c.ID] = c.Status; c.Status == KnownFailure {
			byID[c.ID] = laws.Fail
		}
	}
	return func(item Item) laws.Status { return byID[item.Case.ID] }
}
