package matchers

import (
	"slices"
	"strings"

	"github.com/onsi/gomega/types"
)

// BeClosedReport matches the report of a bundle that closed. Gomega has a
// BeClosed of its own, for channels, and both packages can be dot-imported.
func BeClosedReport() types.GomegaMatcher { return HaveOutcome("closed") }

// BeMismatchReport matches the report of a bundle whose evidence disagrees.
func BeMismatchReport() types.GomegaMatcher { return HaveOutcome("mismatch") }

// BeUnavailableReport matches the report of a bundle that could not be judged.
func BeUnavailableReport() types.GomegaMatcher { return HaveOutcome("unavailable") }

// HaveOutcome matches a report with any one of the outcomes, for where the format allows several.
func HaveOutcome(outcomes ...string) types.GomegaMatcher {
	return onReport(strings.Join(outcomes, " or "), func(r report) string { return r.unless(slices.Contains(outcomes, r.outcome)) })
}
