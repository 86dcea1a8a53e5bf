package builtin

import "github.com/evidencekit/evidencekit/conformance/adapter"

func (Host) api() (*adapter.API, func(), error) { return nil, func() {}, nil }
