package matchers

import (
	"fmt"

	"github.com/onsi/gomega/types"
)

// HaveEpisodeID matches a report that gives this episode id.
func HaveEpisodeID(id string) types.GomegaMatcher {
	return onReport(fmt.Sprintf("episode_id %q", id), func(r report) string {
		if r.episodeID == id {
			return ""
		}
		return fmt.Sprintf("episode_id %q", r.episodeID)
	})
}
