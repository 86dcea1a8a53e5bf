package adapter

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Outcome is a verifier's answer.
type Outcome string

// The three outcomes; a command exits 0, 1 and 2 for them.
const (
	Closed      Outcome = "closed"
	Mismatch    Outcome = "mismatch"
	Unavailable Outcome = "unavailable"
)

// outcomes is indexed by exit code.
var outcomes = [...]Outcome{Closed, Mismatch, Unavailable}

// Report is what a verifier says of a bundle. A verifier that fills in Outcome
// alone is judged by that, and the verdict says so.
type Report struct {
	Outcome Outcome
	// EpisodeID is the declared id, or empty if a refusal came early.
	EpisodeID string
	// Checks holds every check that was reached but "signals".
	Checks  map[string]Check
	Signals map[string]Signal
	Facts   Facts
	// Stderr is shown beside a failure and never judged.
	Stderr string

	printed bool
}

// Check is one named check of a report.
type Check struct {
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

// Signal compares the state that replay gave a signal with the receipt's.
type Signal struct {
	OK            bool   `json:"ok"`
	Replayed      string `json:"replayed"`
	Receipt       string `json:"receipt"`
	EvidenceMatch bool   `json:"evidence_match"`
}

// Facts tells which execution facts were derived again and which are the runner's word.
type Facts struct {
	Rederived      []string `json:"rederived"`
	RunnerAttested []string `json:"runner_attested"`
}

// OutcomeOnly reports whether the verifier gave nothing but its outcome.
func (r Report) OutcomeOnly() bool {
	return !r.printed && r.EpisodeID == "" && r.Checks == nil && r.Signals == nil && r.Facts.Rederived == nil
}

// wireReport is a report as it is printed, with checks of type C and signals of type S.
type wireReport[C, S any] struct {
	OK        *bool   `json:"ok"`
	Outcome   Outcome `json:"outcome"`
	EpisodeID *string `json:"episode_id"`
	Checks    struct {
		Named   map[string]C `json:",embed"`
		Signals map[string]S `json:"signals,omitempty"`
	} `json:"checks"`
	Facts Facts `json:"execution_facts"`
}

// MarshalJSON writes the report as `verify-episode --json` prints it.
func (r Report) MarshalJSON() ([]byte, error) {
	wire := wireReport[Check, Signal]{OK: new(r.Outcome == Closed), Outcome: r.Outcome, Facts: r.Facts}
	wire.Checks.Named, wire.Checks.Signals = r.Checks, r.Signals
	if r.EpisodeID != "" {
		wire.EpisodeID = &r.EpisodeID
	}
	return json.Marshal(wire, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
}

var jsonTypes = map[reflect.Kind]string{reflect.Bool: "true or false", reflect.String: "a string", reflect.Slice: "a list"}

// echoed reads text that a verifier may have copied from a forged receipt, where it can be any JSON value.
func echoed(value []byte, text *string) error {
	if err := json.Unmarshal(value, text, jsontext.AllowInvalidUTF8(true)); err != nil {
		*text = string(value)
	}
	return nil
}

// UnmarshalJSON reads a printed report, and refuses one that contradicts itself.
func (r *Report) UnmarshalJSON(data []byte) error {
	// The outer OK hides the inner, to tell a check that says false from one that says nothing.
	type (
		check struct {
			Check
			OK *bool `json:"ok"`
		}
		signal struct {
			Signal
			OK *bool `json:"ok"`
		}
	)
	var wire wireReport[check, signal]
	// A detail may quote a file name or a string that is not Unicode.
	err := json.Unmarshal(data, &wire, jsontext.AllowInvalidUTF8(true), json.WithUnmarshalers(json.UnmarshalFunc(echoed)))
	if shape, ok := errors.AsType[*json.SemanticError](err); ok && shape.GoType != nil {
		return fmt.Errorf("the value at %q must be %s", shape.JSONPointer, cmp.Or(jsonTypes[shape.GoType.Kind()], "an object"))
	}
	switch {
	case err != nil:
		return err
	case wire.Outcome != Closed && wire.Outcome != Mismatch && wire.Outcome != Unavailable:
		return fmt.Errorf(`"outcome" is %q; it must be closed, mismatch or unavailable`, wire.Outcome)
	case wire.OK == nil:
		return fmt.Errorf(`"ok" is missing beside outcome %s`, wire.Outcome)
	case *wire.OK != (wire.Outcome == Closed):
		return fmt.Errorf(`"ok" is %t beside outcome %s`, *wire.OK, wire.Outcome)
	}
	*r = Report{Outcome: wire.Outcome, Checks: map[string]Check{}, Signals: map[string]Signal{}, Facts: wire.Facts, printed: true}
	for name, c := range wire.Checks.Named {
		if c.OK != nil {
			r.Checks[name] = Check{*c.OK, c.Detail}
		}
	}
	for name, s := range wire.Checks.Signals {
		if s.OK != nil {
			r.Signals[name] = Signal{*s.OK, s.Replayed, s.Receipt, s.EvidenceMatch}
		}
	}
	if wire.EpisodeID != nil {
		r.EpisodeID = *wire.EpisodeID
	}
	return nil
}
