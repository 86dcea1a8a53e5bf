package certify

import (
	"cmp"
	"os"
	"slices"

	"github.com/spf13/pflag"
)

// Flags are the flags that `certify` and the Ginkgo suite share. They are
// recorded as they come, and applied once the config file has been read.
type Flags struct {
	// Set holds the flags, for the caller to parse.
	Set *pflag.FlagSet

	given []given
}

type given struct{ name, value string }

// NewFlags declares the flags.
func NewFlags() *Flags {
	f := &Flags{Set: new(Defaults()).flagSet()}
	f.Set.String("config", "", "read the settings from `FILE` (default "+ConfigName+", if it is there)")
	f.Set.VisitAll(func(flag *pflag.Flag) {
		flag.Value = recorder{flag.Value, flag, f}
		if slices.Contains([]string{"[]", "0", "false"}, flag.DefValue) {
			flag.DefValue = "" // The help shows no default for these.
		}
	})
	return f
}

type recorder struct {
	pflag.Value
	flag  *pflag.Flag
	flags *Flags
}

func (r recorder) Set(value string) error {
	r.flags.given = append(r.flags.given, given{r.flag.Name, value})
	return r.Value.Set(value)
}

// String gives the default, which is all that help texts ask of it.
func (r recorder) String() string {
	if r.flag == nil {
		return ""
	}
	return r.flag.DefValue
}

// IsBoolFlag lets the standard flag package take the flag without a value.
func (r recorder) IsBoolFlag() bool { return r.flag.NoOptDefVal != "" }

// selecting are the flags that choose cases or name outputs, which the rerun of one case replaces.
var selecting = []string{"suite", "level", "law", "exhaustive", "known-failures", "jobs", "keep"}

// Settings reads the config file and lays the flags and the command over it.
// Relative paths that they give start at dir; empty means the working directory.
func (f *Flags) Settings(dir string, command []string) (Settings, error) {
	s, config := Defaults(), ""
	if _, err := os.Stat(from(dir, ConfigName)); err == nil {
		config = ConfigName
	}
	for _, flag := range f.given {
		if flag.name == "config" {
			config = flag.value
		}
	}
	if config != "" {
		var err error
		if s, err = ReadConfig(from(dir, config)); err != nil {
			return s, err
		}
	}
	s.Dir = cmp.Or(s.Dir, dir)
	set := s.flagSet()
	for _, flag := range f.given {
		if !slices.Contains(selecting, flag.name) {
			s.carried = append(s.carried, "--"+flag.name+"="+flag.value)
		}
		if flag.name == "known-failures" || flag.name == "keep" {
			flag.value = from(dir, flag.value)
		}
		if flag.name != "config" {
			if err := set.Set(flag.name, flag.value); err != nil {
				return s, err
			}
		}
	}
	if len(command) > 0 {
		s.Command, s.Dir = command, dir
		s.carried = append(append(s.carried, "--"), command...)
	}
	return s, s.validate()
}
