package builtin

import "github.com/evidencekit/evidencekit/conformance/adapter"

func (Host) packet() (*adapter.Packet, func(), error) { return nil, func() {}, nil }
