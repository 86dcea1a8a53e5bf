package matchers

import (
	"slices"
	"strings"

	"github.com/onsi/gomega/types"
)

// HaveFailedCheck matches a report in which at least one of the named checks is
// false. The check "signals" is false when any signal is.
func HaveFailedCheck(names ...string) types.GomegaMatcher {
	return onReport("a report that marks the check "+strings.Join(names, " or ")+" as failed", func(r report) string {
		if slices.ContainsFunc(names, func(name string) bool { return r.checks[name].failed() }) {
			return ""
		}
		return r.outcome + ", with no such check marked" + strings.TrimPrefix(r.String(), r.outcome)
	})
}

// HavePassedCheck matches a report in which the named check was reached and is true.
func HavePassedCheck(name string) types.GomegaMatcher {
	return onReport("a report that marks the check "+name+" as passed", func(r report) string {
		if r.checks[name].OK == nil {
			return "the report has no such check"
		}
		return r.unless(!r.checks[name].failed())
	})
}
