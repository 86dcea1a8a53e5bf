package laws

import "github.com/evidencekit/evidencekit/conformance/adapter"

func packetSuite() suite {
	return suite{
		name: Packet,
		laws: func(wired) []Law {
			all := []Law{
				packetPasses(), packetRepeats(), packetUnmodified(),
				packetChangedFile(), packetRemovedFile(), packetUntrackedFile(), packetSymlink(),
				packetManifestLine(), packetManifestEmpty(), packetStaleOutput(),
				packetClaims(), packetTools(), packetTampers(),
				packetMarkerLast(), packetNoStalePass(), packetExactExclusions(), packetSpecialFile(),
			}
			// Every case may run a shell or plant a link.
			for _, law := range all {
				for i, c := range law.Cases {
					law.Cases[i] = c.needing(posix())
				}
			}
			return all
		},
		provided: func(impl adapter.Implementation) bool { return impl.Packet != nil },
	}
}
