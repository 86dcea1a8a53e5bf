package matchers

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/onsi/gomega/types"
)

type report struct {
	outcome   string
	episodeID string
	checks    map[string]check
	signals   map[string]signal
}

type check struct {
	OK     *bool `json:"ok"`
	Detail echo  `json:"detail"`
}

type signal struct {
	OK       bool `json:"ok"`
	Replayed echo `json:"replayed"`
	Receipt  echo `json:"receipt"`
}

// echo is text that a verifier may have copied from a forged receipt, where it can be any JSON value.
type echo string

func (e *echo) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(e)) != nil {
		*e = echo(data)
	}
	return nil
}

func onReport(expectation string, judge func(report) string) types.GomegaMatcher {
	return newMatcher(expectation, func(actual any) (string, error) {
		r, err := readReport(actual)
		if err != nil {
			return "", fmt.Errorf("this %T is not a verifier's report: %w", actual, err)
		}
		return judge(r), nil
	})
}

func readReport(actual any) (r report, err error) {
	var data []byte
	switch v := actual.(type) {
	case []byte:
		data = v
	case string:
		data = []byte(v)
	default:
		if data, err = json.Marshal(actual); err != nil {
			return r, err
		}
	}
	var wire struct {
		OK        *bool                      `json:"ok"`
		Outcome   string                     `json:"outcome"`
		EpisodeID echo                       `json:"episode_id"`
		Checks    map[string]json.RawMessage `json:"checks"`
	}
	if err := json.Unmarshal(data, &wire); err != nil {
		return r, err
	}
	if !slices.Contains([]string{"closed", "mismatch", "unavailable"}, wire.Outcome) {
		return r, fmt.Errorf("its outcome is %q", wire.Outcome)
	}
	if wire.OK != nil && *wire.OK != (wire.Outcome == "closed") {
		return r, fmt.Errorf("its ok is %t beside the outcome %s", *wire.OK, wire.Outcome)
	}
	r = report{outcome: wire.Outcome, episodeID: string(wire.EpisodeID), checks: map[string]check{}}
	for name, raw := range wire.Checks {
		var c check
		if name == "signals" {
			err = json.Unmarshal(raw, &r.signals)
			c = r.signalsCheck()
		} else {
			err = json.Unmarshal(raw, &c)
		}
		if err != nil {
			return r, fmt.Errorf("its check %s: %w", name, err)
		}
		r.checks[name] = c
	}
	return r, nil
}

// signalsCheck sums the map of signals up as one check.
func (r report) signalsCheck() check {
	if len(r.signals) == 0 {
		return check{}
	}
	var failed []string
	for _, name := range slices.Sorted(maps.Keys(r.signals)) {
		if s := r.signals[name]; !s.OK {
			failed = append(failed, fmt.Sprintf("%s is %s in replay and %s in the receipt", name, s.Replayed, s.Receipt))
		}
	}
	ok := failed == nil
	return check{&ok, echo(strings.Join(failed, ", "))}
}

func (c check) failed() bool { return c.OK != nil && !*c.OK }

// String gives the outcome and the failed checks, and none of what passed.
func (r report) String() string {
	text := r.outcome
	for _, name := range slices.Sorted(maps.Keys(r.checks)) {
		if c := r.checks[name]; c.failed() {
			text += fmt.Sprintf("\n  %s failed: %.300s", name, c.Detail)
		}
	}
	return text
}

func (r report) unless(matches bool) string {
	if matches {
		return ""
	}
	return r.String()
}
