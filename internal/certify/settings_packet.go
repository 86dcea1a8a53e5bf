package certify

import (
	"github.com/spf13/pflag"

	"github.com/evidencekit/evidencekit/conformance/adapter"
)

// PacketSettings are the options of suite packet.
type PacketSettings struct{}

func (*PacketSettings) flags(*pflag.FlagSet) {}

// adapter is the user's own implementation, or nil if the settings name none.
func (PacketSettings) adapter(Settings) (*adapter.Packet, error) { return nil, nil }
