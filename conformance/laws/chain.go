package laws

import "github.com/evidencekit/evidencekit/conformance/adapter"

func chainSuite() suite {
	return suite{
		name:     Chain,
		laws:     func(wired) []Law { return nil },
		provided: func(impl adapter.Implementation) bool { return impl.Chain != nil },
	}
}
