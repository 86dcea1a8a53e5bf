package laws

import "github.com/evidencekit/evidencekit/conformance/adapter"

func verifySuite() suite {
	return suite{
		name:     Verify,
		laws:     func(wired) []Law { return nil },
		provided: func(impl adapter.Implementation) bool { return impl.Verifier != nil },
	}
}
