package matchers

import (
	"fmt"

	"github.com/onsi/gomega/types"
)

// HaveSignal matches a report in which replay gave the signal this state.
func HaveSignal(name, state string) types.GomegaMatcher {
	return onReport(fmt.Sprintf("checks.signals.%s replayed as %s", name, state), func(r report) string {
		switch s, ok := r.signals[name]; {
		case !ok:
			return "checks.signals has no " + name
		case string(s.Replayed) != state:
			return fmt.Sprintf("it is replayed as %q", s.Replayed)
		}
		return ""
	})
}
