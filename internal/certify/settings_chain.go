package certify

import (
	"github.com/spf13/pflag"

	"github.com/evidencekit/evidencekit/conformance/adapter"
)

// ChainSettings are the options of suite chain.
type ChainSettings struct{}

func (*ChainSettings) flags(*pflag.FlagSet) {}

// adapter is the user's own implementation, or nil if the settings name none.
func (ChainSettings) adapter(Settings) (*adapter.Chain, error) { return nil, nil }
