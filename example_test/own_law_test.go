package example_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/evidencekit/evidencekit/fixtures"
	. "github.com/evidencekit/evidencekit/matchers"
)

// A team's own law is an ordinary table over fixtures, an adapter and the matchers.
var _ = DescribeTable("An episode whose patch does not apply earns at most 0.1.", Label("law:acme.broken-patch"),
	func(ctx SpecContext, bundle fixtures.Bundle, answer types.GomegaMatcher) {
		built, err := bundle.Build(GinkgoT().TempDir(), fixtures.Options{})
		Expect(err).NotTo(HaveOccurred())
		Expect(ourVerifier{}.VerifyEpisode(ctx, built.Dir)).To(answer)
	},
	Entry("capped", brokenPatch.Scores(0.1, "ok"), BeClosedReport()),
	Entry("paid in full", brokenPatch.Scores(0.5, "ok"), And(BeMismatchReport(), HaveFailedCheck("reward", "receipt"))),
	Entry("cap taken out afterwards",
		brokenPatch.Scores(0.5, "ok").Alter(fixtures.Delete("reward.json", "/caps/0")).Reseal(fixtures.RecordIDs),
		And(BeMismatchReport(), HaveFailedCheck("closure"))),
)

var brokenPatch = fixtures.Episode().Cap("patch", "fail", 0.1).Failing("patch")
