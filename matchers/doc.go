// Package matchers holds Gomega matchers for verifiers' reports, signal ids and
// directory trees. It needs only Gomega and go-cmp, so the folder can be copied
// into another module as it is.
//
// A report may be JSON bytes, a JSON string, a map or any struct that marshals
// to one. Anything else is an error, so a negated matcher cannot pass on garbage.
package matchers

import (
	"github.com/onsi/gomega/types"
)

// judgement says what is wrong with a value; it is empty if the value matches.
type judgement func(actual any) (wrong string, err error)

// matcher prints only what differs, where Gomega's own would print the whole value.
type matcher struct {
	expectation string
	judge       judgement
}

func newMatcher(expectation string, judge judgement) types.GomegaMatcher {
	return matcher{expectation, judge}
}

func (m matcher) Match(actual any) (bool, error) {
	wrong, err := m.judge(actual)
	return wrong == "" && err == nil, err
}

func (m matcher) FailureMessage(actual any) string {
	wrong, _ := m.judge(actual)
	return "expected: " + m.expectation + "\nobserved: " + wrong
}

func (m matcher) NegatedFailureMessage(any) string {
	return "expected: anything but " + m.expectation + "\nobserved: just that"
}
