package builtin

import "github.com/evidencekit/evidencekit/conformance/adapter"

func (Host) chain() (*adapter.Chain, func(), error) { return nil, func() {}, nil }
