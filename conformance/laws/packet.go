package laws

import "github.com/evidencekit/evidencekit/conformance/adapter"

func packetSuite() suite {
	return suite{
		name:     Packet,
		laws:     func(wired) []Law { return nil },
		provided: func(impl adapter.Implementation) bool { return impl.Packet != nil },
	}
}
