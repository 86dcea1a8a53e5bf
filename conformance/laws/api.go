package laws

import "github.com/evidencekit/evidencekit/conformance/adapter"

func apiSuite() suite {
	return suite{
		name:     API,
		laws:     func(wired) []Law { return nil },
		provided: func(impl adapter.Implementation) bool { return impl.API != nil },
	}
}
