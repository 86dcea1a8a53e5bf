package certify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/fixtures"
)

// Target is the implementation that a run judges.
type Target struct {
	adapter.Implementation
	// Builtin says that it is the kit's own reference.
	Builtin bool
	// Stop ends whatever was started for it.
	Stop func()
}

// Reference starts the built-in reference for some suites.
type Reference func(suites []string) (impl adapter.Implementation, stop func(), err error)

// Target makes the adapters that the settings name, or else starts the reference.
func (s Settings) Target(reference Reference) (Target, error) {
	suites := s.Suites
	if len(suites) == 0 && len(s.Command) > 0 {
		suites = []string{"verify"}
	} else if len(suites) == 0 {
		suites = allSuites
	}
	t := Target{Stop: func() {}}
	if len(s.Command) > 0 {
		command := adapter.Command{Argv: s.Command, Dir: s.Dir, ExitCodeOnly: s.ExitCodeOnly}
		if slices.Contains(suites, "publish") {
			t.Evaluator = command
		}
		// A template for an evaluator cannot be asked to verify.
		if !s.templates("{task}") || s.templates("{dir}") {
			t.Verifier = command
		}
	}
	var chainErr, apiErr, packetErr error
	if slices.Contains(suites, "chain") {
		t.Chain, chainErr = s.Chain.adapter(s)
	}
	if slices.Contains(suites, "api") {
		t.API, apiErr = s.API.adapter(s)
	}
	if slices.Contains(suites, "packet") {
		t.Packet, packetErr = s.Packet.adapter(s)
	}
	err := cmp.Or(chainErr, apiErr, packetErr)
	if t.Builtin = len(s.Command) == 0 && t.Chain == nil && t.API == nil && t.Packet == nil; t.Builtin && err == nil {
		t.Implementation, t.Stop, err = reference(suites)
	}
	t.Implementation = s.Declare(t.Implementation)
	return t, err
}

// Around is the target made of impl, with the adapters that the settings name in the places that it leaves empty.
func (s Settings) Around(impl adapter.Implementation) (Target, error) {
	t, err := s.Target(func([]string) (adapter.Implementation, func(), error) {
		return adapter.Implementation{}, func() {}, nil
	})
	if impl.Verifier == nil {
		impl.Verifier = t.Verifier
	}
	if impl.Evaluator == nil {
		impl.Evaluator = t.Evaluator
	}
	impl.Chain, impl.API, impl.Packet = cmp.Or(impl.Chain, t.Chain), cmp.Or(impl.API, t.API), cmp.Or(impl.Packet, t.Packet)
	return Target{Implementation: s.Declare(impl), Stop: t.Stop}, err
}

// Declare gives an implementation its strings: its own or the default ones, changed by Impl.
func (s Settings) Declare(impl adapter.Implementation) adapter.Implementation {
	if impl.Strings == nil {
		impl.Strings = fixtures.DefaultStrings()
	}
	impl.Strings = s.Strings(impl.Strings)
	return impl
}

func (s Settings) templates(placeholder string) bool {
	return slices.ContainsFunc(s.Command, func(arg string) bool { return strings.Contains(arg, placeholder) })
}
