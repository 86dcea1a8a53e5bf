package example_test

import (
	"os"

	. "github.com/onsi/ginkgo/v2"

	"github.com/evidencekit/evidencekit/conformance"
	"github.com/evidencekit/evidencekit/conformance/adapter"
)

// A program in any language plugs in as a command. The config file is the one that `evidencekit certify` reads.
var _ = Describe("a command", func() {
	self, err := os.Executable()
	if err != nil {
		Fail(err.Error())
	}
	program := adapter.Command{Argv: []string{self}}
	conformance.Register(adapter.Implementation{Verifier: program}, conformance.Config("evidencekit.toml"))
})
