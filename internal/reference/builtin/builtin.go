// Package builtin presents the reference implementation through the adapters.
package builtin

import (
	"slices"

	"github.com/evidencekit/evidencekit/conformance/adapter"
)

// Host is what the reference needs from whoever certifies it.
type Host struct {
	// Executable is the evidencekit binary, for the jobs that are judged as a process.
	Executable string
	// Dir is an empty folder that the caller removes afterwards.
	Dir string
}

// Implementation starts the parts of the reference that the named suites judge.
func (h Host) Implementation(suites []string) (impl adapter.Implementation, stop func(), err error) {
	impl = h.episode()
	var stops []func()
	stop = func() {
		for _, one := range stops {
			one()
		}
	}
	start := func(suite string, part func() (func(), error)) {
		if err == nil && slices.Contains(suites, suite) {
			var one func()
			if one, err = part(); err == nil {
				stops = append(stops, one)
			}
		}
	}
	start("chain", func() (one func(), err error) { impl.Chain, one, err = h.chain(); return one, err })
	start("api", func() (one func(), err error) { impl.API, one, err = h.api(); return one, err })
	start("packet", func() (one func(), err error) { impl.Packet, one, err = h.packet(); return one, err })
	if err != nil {
		stop()
	}
	return impl, stop, err
}
