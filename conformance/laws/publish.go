package laws

import (
	"slices"

	"github.com/evidencekit/evidencekit/conformance/adapter"
)

func publishSuite() suite {
	return suite{
		name:     Publish,
		laws:     publishLaws,
		provided: func(impl adapter.Implementation) bool { return impl.Evaluator != nil },
	}
}

func publishLaws(w wired) []Law {
	all := slices.Concat(
		publishBundleLaws(w), publishTargetLaws(), publishAdmissionLaws(w), publishRunnerLaws(),
		publishOutputLaws(), publishScoringLaws(w), durabilityLaws(),
	)
	// Every agent is a /bin/sh script.
	for _, law := range all {
		for i, c := range law.Cases {
			law.Cases[i].needs = append([]capability{posix()}, c.needs...)
		}
	}
	return all
}
