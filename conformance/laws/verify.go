package laws

import (
	"slices"

	"github.com/evidencekit/evidencekit/conformance/adapter"
)

func verifySuite() suite {
	return suite{
		name:     Verify,
		provided: func(impl adapter.Implementation) bool { return impl.Verifier != nil },
		laws: func(w wired) []Law {
			return slices.Concat(
				honestLaws(w), openLaws(), tamperLaws(w), idLaws(), evidenceLaws(w), signalIDLaws(), treeLaws(w), pathLaws(), subjectLaws(),
				scoringLaws(w), runLaws(), findingLaws(), patchLaws(), canonicalLaws(), strictJSONLaws(w), testsLaws(), conductLaws(w), sweepLaws(w),
			)
		},
	}
}
