package laws

import "github.com/evidencekit/evidencekit/conformance/adapter"

func publishSuite() suite {
	return suite{
		name:     Publish,
		laws:     func(wired) []Law { return nil },
		provided: func(impl adapter.Implementation) bool { return impl.Evaluator != nil },
	}
}
