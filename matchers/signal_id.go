package matchers

import (
	"fmt"
	"regexp"

	"github.com/onsi/gomega/types"
)

// BeLegalSignalID matches a string that is, as a whole, a signal id.
func BeLegalSignalID() types.GomegaMatcher {
	const grammar = `[a-z][a-z0-9_]{0,63}`
	legal := regexp.MustCompile(`\A` + grammar + `\z`)
	return newMatcher("a signal id, "+grammar, func(actual any) (string, error) {
		id, ok := actual.(string)
		if !ok {
			return "", fmt.Errorf("a signal id is a string, not a %T", actual)
		}
		if legal.MatchString(id) {
			return "", nil
		}
		return fmt.Sprintf("%q", id), nil
	})
}
