package matchers

import (
	"slices"
	"strings"

	"github.com/onsi/gomega/types"
)

// BeClosed matches the report of a bundle that closed.
func BeClosed() types.GomegaMatcher { return HaveOutcome("closed") }

// BeMismatch matches the report of a bundle whose evidence disagrees.
func BeMismatch() types.GomegaMatcher { return HaveOutcome("mismatch") }

// BeUnavailable matches the report of a bundle that could not be judged.
func BeUnavailable() types.GomegaMatcher { return HaveOutcome("unavailable") }

// HaveOutcome matches a report with any one of the outcomes, for where the format allows several.
func HaveOutcome(outcomes ...string) types.GomegaMatcher {
	return onReport(strings.Join(outcomes, " or "), func(r report) string { return r.unless(slices.Contains(outcomes, r.outcome)) })
}
