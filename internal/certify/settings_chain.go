package certify

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/internal/argv"
)

// ChainSettings are the options of suite chain.
type ChainSettings struct {
	// Profile is the one that the implementation claims, if any.
	Profile string `toml:"profile"`
	// Jobs are those that the command has. By default it has all, but checkpoints only under the profile.
	Jobs []string `toml:"jobs"`
	// Templates give jobs commands of their own.
	Templates map[string]string `toml:"templates"`
}

// chainJob is a job's name, what its template must hold, and how to take it from an adapter.
type chainJob struct {
	name         string
	placeholders []string
	take         func(to, from *adapter.Chain)
}

func chainJobs() []chainJob {
	return []chainJob{
		{"append", []string{"{log}"}, func(to, from *adapter.Chain) { to.Append = from.Append }},
		{"verify", []string{"{log}"}, func(to, from *adapter.Chain) { to.Verify = from.Verify }},
		{"checkpoint", []string{"{log}", "{key}"}, func(to, from *adapter.Chain) { to.Checkpoint = from.Checkpoint }},
		{"verify-checkpoint", []string{"{log}", "{checkpoint}", "{key}"}, func(to, from *adapter.Chain) { to.VerifyCheckpoint = from.VerifyCheckpoint }},
		{"audit", []string{"{log}"}, func(to, from *adapter.Chain) { to.Audit = from.Audit }},
		{"regression", []string{"{log}", "{verifier}"}, func(to, from *adapter.Chain) { to.Regression = from.Regression }},
		{"curate", []string{"{log}"}, func(to, from *adapter.Chain) { to.Curate = from.Curate }},
		{"curate-episode", []string{"{log}", "{episode}"}, func(to, from *adapter.Chain) { to.CurateEpisode = from.CurateEpisode }},
	}
}

func chainJobNames() (names []string) {
	for _, job := range chainJobs() {
		names = append(names, job.name)
	}
	return names
}

func (c *ChainSettings) flags(set *pflag.FlagSet) {
	set.StringVar(&c.Profile, "chain-profile", c.Profile, "suite chain: claim the `PROFILE` "+adapter.ChainProfile)
	set.StringSliceVar(&c.Jobs, "chain-jobs", c.Jobs, "suite chain: the `JOBS` that the command has, of "+strings.Join(chainJobNames(), ", "))
	set.Func("chain-template", "suite chain: give a job a command of its own, as `JOB=COMMAND` with {log} in it (repeatable)", func(text string) error {
		job, command, ok := strings.Cut(text, "=")
		if !ok {
			return errors.New("write JOB=COMMAND")
		}
		if c.Templates == nil {
			c.Templates = map[string]string{}
		}
		c.Templates[job] = command
		return nil
	})
}

// adapter is the user's own implementation, or nil if the settings name none.
func (c ChainSettings) adapter(s Settings) (*adapter.Chain, error) {
	if err := c.validate(s.Command); err != nil || len(s.Command)+len(c.Templates) == 0 {
		return nil, err
	}
	own := &adapter.Chain{Profile: c.Profile}
	for _, job := range chainJobs() {
		words, err := c.command(job, s.Command)
		if err != nil {
			return nil, fmt.Errorf("suite chain, job %s: %w", job.name, err)
		}
		if words != nil {
			job.take(own, adapter.Command{Argv: words, Dir: s.Dir, ExitCodeOnly: s.ExitCodeOnly}.Chain())
		}
	}
	if own.Append == nil && c.Profile == "" {
		return nil, fmt.Errorf("suite chain needs sealed chains: give the job append, as in --chain-template 'append=COMMAND {log}', or claim --chain-profile %s", adapter.ChainProfile)
	}
	return own, nil
}

func (c ChainSettings) validate(command []string) error {
	for _, name := range slices.Concat(c.Jobs, slices.Sorted(maps.Keys(c.Templates))) {
		if !slices.Contains(chainJobNames(), name) {
			return fmt.Errorf("suite chain has no job %q; it has %s", name, strings.Join(chainJobNames(), ", "))
		}
	}
	if len(command) == 0 && (len(c.Jobs) > 0 || c.Profile != "" && len(c.Templates) == 0) {
		return errors.New("the options of suite chain describe a command, and none is given; put it after --")
	}
	return knownProfile(c.Profile)
}

// command gives the argv that does a job, or nil if nothing does.
func (c ChainSettings) command(job chainJob, shared []string) (words []string, err error) {
	holds := func(words []string, placeholder string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, placeholder) })
	}
	template, ok := c.Templates[job.name]
	switch {
	case ok:
		if words, err = argv.Split(template); err != nil {
			return nil, err
		}
	case len(shared) == 0 || !c.has(job.name, holds(shared, "{log}")):
		return nil, nil
	case !holds(shared, "{log}"):
		return shared, nil
	case len(c.Jobs) > 1:
		return nil, errors.New("a command with {log} does one job; give the others with --chain-template")
	default:
		words = shared
	}
	for _, placeholder := range job.placeholders {
		if !holds(words, placeholder) {
			return nil, fmt.Errorf("its template must hold %s", strings.Join(job.placeholders, " and "))
		}
	}
	return words, nil
}

// has says whether the shared command does a job.
func (c ChainSettings) has(job string, isTemplate bool) bool {
	switch {
	case len(c.Jobs) > 0:
		return slices.Contains(c.Jobs, job)
	case isTemplate:
		return job == "verify"
	}
	return c.Profile != "" || !strings.HasSuffix(job, "checkpoint")
}

func knownProfile(name string) error {
	if name != "" && name != adapter.ChainProfile {
		return fmt.Errorf("there is no profile %q; there is %s", name, adapter.ChainProfile)
	}
	return nil
}
