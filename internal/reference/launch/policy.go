package launch

import (
	"strings"
	"time"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
)

// longestTimeout, about a century in seconds, keeps a Duration from overflowing.
const longestTimeout = 3e9

// ReadPolicy returns a run policy's environment less PATH, in key order. It
// records an error if the policy promises what this runner cannot keep.
func ReadPolicy(f *episode.Fields, policy canon.Object, name string) (env []string) {
	for _, rule := range [][2]string{{"network", "unrestricted"}, {"runner_profile", episode.TrustedLocal}} {
		if value := policy[rule[0]]; value != nil && value != rule[1] {
			f.Failf("%s.%s is %s, but this runner is no sandbox and can keep only %q", name, rule[0], episode.Show(value), rule[1])
		}
	}
	variables := f.Object(policy["environment"], name+".environment")
	for _, key := range episode.Keys(variables) {
		value, place := variables[key], name+".environment."+key
		if number, ok := value.(canon.Number); ok {
			value = string(number)
		}
		text := f.String(f.Required(value, place), place)
		if key == "" || strings.ContainsAny(key, "=\x00") || strings.Contains(text, "\x00") {
			f.Failf("%s.environment: the entry %q cannot be an environment variable", name, key)
		}
		if key != "PATH" {
			env = append(env, key+"="+text)
		}
	}
	return env
}

// ReadTimeout reads a number of seconds, and gives nil if it is absent.
func ReadTimeout(f *episode.Fields, value any, name string) *time.Duration {
	if value == nil {
		return nil
	}
	return new(time.Duration(min(max(f.Float(value, name), 0), longestTimeout) * float64(time.Second)))
}

// ReadArguments reads a list of strings that a program can be given.
func ReadArguments(f *episode.Fields, value any, name string) []string {
	arguments := f.Strings(value, name)
	if strings.Contains(strings.Join(arguments, ""), "\x00") {
		f.Failf("%s holds NUL", name)
	}
	return arguments
}
