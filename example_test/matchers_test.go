package example_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/evidencekit/evidencekit/matchers"
)

// The matchers need nothing else of the kit.
var _ = Describe("the matchers alone", func() {
	It("read the JSON that a verifier printed", func() {
		printed := `{"ok": false, "outcome": "mismatch", "checks": {
			"tree": {"ok": true},
			"signals": {"patch": {"ok": false, "replayed": "fail", "receipt": "pass"}}}}`

		Expect(printed).To(BeMismatchReport())
		Expect(printed).To(HavePassedCheck("tree"))
		Expect(printed).To(HaveFailedCheck("signals"))
		Expect(printed).To(HaveSignal("patch", "fail"))
	})

	It("look at names and trees", func() {
		Expect("style_check").To(BeLegalSignalID())
		Expect("../escape").NotTo(BeLegalSignalID())
		Expect("../examples/bundle/subject").To(HaveExactTree("NOTES", "docs/limits.md", "service.conf"))
	})
})
