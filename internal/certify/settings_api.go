package certify

import (
	"github.com/spf13/pflag"

	"github.com/evidencekit/evidencekit/conformance/adapter"
)

// APISettings are the options of suite api.
type APISettings struct{}

func (*APISettings) flags(*pflag.FlagSet) {}

// adapter is the user's own implementation, or nil if the settings name none.
func (APISettings) adapter(Settings) (*adapter.API, error) { return nil, nil }
