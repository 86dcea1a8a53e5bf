// Package certify selects cases, runs them on a worker pool and derives the verdict.
package certify

import (
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/evidencekit/evidencekit/conformance/laws"
)

// KitVersion is the version of evidencekit.
const KitVersion = "0.1.0"

// Settings are a run's choices, from the config file and the flags.
type Settings struct {
	// Command is the implementation's argv; empty for the built-in reference.
	Command []string `toml:"command"`
	// Dir is where the command runs and relative paths start.
	Dir          string `toml:"-"`
	ExitCodeOnly bool   `toml:"exit_code_only"`
	// Impl changes the default implementation strings; "none" removes one.
	Impl map[string]string `toml:"impl"`

	Suites []string `toml:"suites"`
	Level  string   `toml:"level"`
	// Laws holds globs over law ids and case ids.
	Laws []string `toml:"-"`
	// Catalogue leaves out the cases added after this version.
	Catalogue     int    `toml:"catalogue"`
	Exhaustive    bool   `toml:"exhaustive"`
	KnownFailures string `toml:"known_failures"`

	Seed    int64         `toml:"seed"`
	Timeout time.Duration `toml:"timeout"`
	Jobs    int           `toml:"jobs"`
	Keep    string        `toml:"-"`

	Chain  ChainSettings  `toml:"chain"`
	API    APISettings    `toml:"api"`
	Packet PacketSettings `toml:"packet"`

	// carried are the flags that a rerun of one case needs again.
	carried    []string
	configured bool
}

// Configured reports whether a config file was read.
func (s Settings) Configured() bool { return s.configured }

// Defaults are the settings of a run with no config file and no flags.
func Defaults() Settings {
	return Settings{Impl: map[string]string{}, Catalogue: laws.Version(), Timeout: laws.DefaultTimeout, Jobs: runtime.GOMAXPROCS(0)}
}

var allSuites = []string{string(laws.Verify), string(laws.Publish), string(laws.Chain), string(laws.API), string(laws.Packet)}

func (s *Settings) flagSet() *pflag.FlagSet {
	f := pflag.NewFlagSet("", pflag.ContinueOnError)
	f.StringSliceVar(&s.Suites, "suite", s.Suites, "run this `SUITE`: "+strings.Join(allSuites, ", ")+" (repeatable)")
	f.StringVar(&s.Level, "level", s.Level, "run only the laws of this `LEVEL`: core or hardened")
	f.StringArrayVar(&s.Laws, "law", s.Laws, "run only the laws or cases whose id matches `GLOB` (repeatable)")
	f.Var(implFlag(s.Impl), "impl", "declare an implementation string as `SIGNAL=STRING`; SIGNAL=none removes one (repeatable)")
	f.BoolVar(&s.ExitCodeOnly, "exit-code-only", s.ExitCodeOnly, "ignore what the verifier prints, and judge it by its exit code")
	f.StringVar(&s.KnownFailures, "known-failures", s.KnownFailures, "excuse the cases that `FILE` lists")
	f.IntVar(&s.Catalogue, "catalogue", s.Catalogue, "run only the cases of catalogue `VERSION` and before")
	f.BoolVar(&s.Exhaustive, "exhaustive", s.Exhaustive, "run the whole sweep, not a sample")
	f.Int64Var(&s.Seed, "seed", s.Seed, "salt the fixtures and draw the sweep's sample with `N`")
	f.DurationVar(&s.Timeout, "timeout", s.Timeout, "kill a call of the implementation after `DURATION`, such as 30s")
	f.IntVar(&s.Jobs, "jobs", s.Jobs, "run `N` cases at a time")
	f.StringVar(&s.Keep, "keep", s.Keep, "leave the fixtures of failed cases in `DIR`")
	s.Chain.flags(f)
	s.API.flags(f)
	s.Packet.flags(f)
	return f
}

var knownSignals = []string{"citations", "finding_completeness", "patch", "tests", "identity"}

type implFlag map[string]string

func (implFlag) String() string { return "" }
func (implFlag) Type() string   { return "string" }

func (f implFlag) Set(text string) error {
	signal, implementation, ok := strings.Cut(text, "=")
	if !ok {
		return errors.New("write SIGNAL=STRING or SIGNAL=none")
	}
	for _, other := range knownSignals {
		if strings.Contains(implementation, ","+other+"=") {
			return errors.New("repeat --impl for each signal")
		}
	}
	f[signal] = implementation
	return nil
}

func checkStrings(declared map[string]string) error {
	for _, signal := range slices.Sorted(maps.Keys(declared)) {
		if !slices.Contains(knownSignals, signal) {
			return fmt.Errorf("impl: the format has no verifier %q; it has %s", signal, strings.Join(knownSignals, ", "))
		}
		if declared[signal] == "" {
			return fmt.Errorf("impl: the string for %s is empty; write %s=none to remove it", signal, signal)
		}
	}
	return nil
}

func (s Settings) validate() error {
	if err := checkStrings(s.Impl); err != nil {
		return err
	}
	for _, suite := range s.Suites {
		if !slices.Contains(allSuites, suite) {
			return fmt.Errorf("there is no suite %q; there are %s", suite, strings.Join(allSuites, ", "))
		}
	}
	switch {
	case s.Level != "" && s.Level != string(laws.Core) && s.Level != string(laws.Hardened):
		return fmt.Errorf("there is no level %q; there are core and hardened", s.Level)
	case s.Catalogue < 1 || s.Catalogue > laws.Version():
		return fmt.Errorf("there is no catalogue %d; this kit's newest is %d", s.Catalogue, laws.Version())
	case s.Jobs < 1:
		return fmt.Errorf("jobs is %d; it must be at least 1", s.Jobs)
	case s.Timeout < time.Millisecond:
		return fmt.Errorf(`the timeout is %s; give a positive one with its unit, such as "30s"`, s.Timeout)
	}
	return nil
}

// Strings applies Impl to the strings that an implementation has by default.
func (s Settings) Strings(defaults map[string]string) map[string]string {
	all := maps.Clone(defaults)
	maps.Copy(all, s.Impl)
	maps.DeleteFunc(all, func(_, implementation string) bool { return implementation == "none" })
	return all
}
