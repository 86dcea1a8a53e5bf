// Package conformance registers the laws as Ginkgo tables for an implementation:
//
//	var _ = conformance.Register(adapter.Implementation{Verifier: myVerifier{}})
//
// The specs carry the labels suite:verify, level:core and law:ids.false-declared.
// It adds no suite-level nodes and no flags, so it fits into any Ginkgo run.
package conformance

import (
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/onsi/ginkgo/v2"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/conformance/laws"
	"github.com/evidencekit/evidencekit/internal/certify"
)

// Option changes how Register runs the laws. Options apply in order.
type Option struct {
	apply func(*certify.Settings) error
}

// Config takes all settings from a config file, the one that `evidencekit certify`
// reads. Its command stands in for the jobs that the implementation leaves out.
func Config(path string) Option {
	return Option{func(s *certify.Settings) (err error) {
		*s, err = certify.ReadConfig(path)
		return err
	}}
}

// KnownFailures skips the failing cases that a file lists, and fails if an entry no longer holds.
func KnownFailures(path string) Option {
	return Option{func(s *certify.Settings) error {
		s.KnownFailures = path
		return nil
	}}
}

// Register declares a table for each law of every suite that impl provides for.
// It returns true, so that it can be called at the top level of a file.
func Register(impl adapter.Implementation, options ...Option) bool {
	return describe(func() (*certify.Run, error) {
		settings := certify.Defaults()
		for _, option := range options {
			if err := option.apply(&settings); err != nil {
				return nil, err
			}
		}
		target, err := settings.Around(impl)
		if err != nil {
			return nil, err
		}
		return certify.NewRun(settings, target)
	})
}

// describe prepares the run when Ginkgo builds its tree, by when the flags are parsed.
func describe(prepare func() (*certify.Run, error)) bool {
	return ginkgo.Describe("evidencekit", func() {
		run, err := prepare()
		if err != nil {
			ginkgo.It("is set up", everyLabel(), func() { ginkgo.Fail(err.Error()) })
			return
		}
		s := &specs{run: run, blocked: map[laws.Suite]bool{}}
		for items := run.Plan.Items; len(items) > 0; {
			end := slices.IndexFunc(items, func(item certify.Item) bool { return item.Law != items[0].Law })
			if end < 0 {
				end = len(items)
			}
			s.table(items[:end])
			items = items[end:]
		}
		for _, entry := range run.Known {
			ginkgo.It("still needs the known failure "+entry.Text, ginkgo.Label("known-failures"), func(ctx ginkgo.SpecContext) { s.checkEntry(ctx, entry) })
		}
	})
}

// everyLabel keeps a label filter from hiding a failed setup, since Ginkgo passes a run with no spec.
func everyLabel() ginkgo.Labels {
	var all ginkgo.Labels
	for _, law := range laws.All() {
		all = append(all, labels(&law)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

func labels(law *laws.Law) ginkgo.Labels {
	return ginkgo.Label("suite:"+string(law.Suite), "level:"+string(law.Level), "law:"+law.ID)
}

// specs runs cases for Ginkgo, which calls it from one spec at a time.
type specs struct {
	run *certify.Run
	// blocked holds the suites that were given up, after a failure that said why.
	blocked map[laws.Suite]bool
	hangs   int
}

func (s *specs) table(items []certify.Item) {
	law := items[0].Law
	args := []any{labels(law), s.check}
	if law.Suite == laws.API {
		args = append(args, ginkgo.Serial) // Its cases share one server.
	}
	for _, item := range items {
		args = append(args, ginkgo.Entry(item.Case.ID, item))
	}
	ginkgo.DescribeTable(law.Rule, args...)
}

func (s *specs) check(ctx ginkgo.SpecContext, item certify.Item) {
	s.requirePreflight(ctx, item.Law.Suite)
	result := s.play(ctx, item)
	if result.TimedOut {
		s.hangs++
	} else if result.Status != laws.Skip {
		s.hangs = 0
	}
	switch {
	case s.hangs >= certify.HangLimit:
		s.blocked[item.Law.Suite], s.hangs = true, 0
		ginkgo.Fail(fmt.Sprintf("%d cases in a row hung, so no other is run\n%s", certify.HangLimit, s.explain(item, result)))
	case result.Status == laws.Skip:
		ginkgo.Skip(result.Message)
	case result.Status == laws.Fail && s.run.Known.Excuses(item):
		ginkgo.Skip("known failure: " + result.Message)
	case result.Status == laws.Fail:
		ginkgo.Fail(s.explain(item, result))
	}
}

// requirePreflight fails one spec for an implementation that cannot do the plainest thing, and skips the others.
func (s *specs) requirePreflight(ctx ginkgo.SpecContext, suite laws.Suite) {
	if s.blocked[suite] {
		ginkgo.Skip("an earlier failure ended this suite")
	}
	preflight, err := s.run.Runner.Preflight(ctx, suite)
	if err == nil && preflight.Result.Status == laws.Fail {
		i := slices.IndexFunc(s.run.Plan.Catalogue, func(item certify.Item) bool { return item.Case.ID == preflight.CaseID })
		err = fmt.Errorf("the plainest case failed, so no other is run\n%s", s.explain(s.run.Plan.Catalogue[i], preflight.Result))
	}
	// Ginkgo passes a run in which every spec skips. Only Windows may lack what a whole suite needs.
	if err == nil && preflight.Result.Status == laws.Skip && runtime.GOOS != "windows" {
		err = fmt.Errorf("no case of suite %s can run: %s", suite, preflight.Result.Message)
	}
	if err != nil {
		s.blocked[suite] = true
		ginkgo.Fail(errors.Join(err, s.run.Runner.Close()).Error())
	}
}

func (s *specs) play(ctx ginkgo.SpecContext, item certify.Item) laws.Result {
	result, err := s.run.Runner.Run(ctx, *item.Law, item.Case)
	// With no suite-level node to do it in, each spec cleans up after itself.
	if err = errors.Join(err, s.run.Runner.Close()); err != nil {
		ginkgo.Fail(err.Error())
	}
	return result
}

func (s *specs) explain(item certify.Item, result laws.Result) string {
	rerun := s.run.Rerun(item)
	if !s.run.Target.Builtin && len(s.run.Settings.Command) == 0 {
		rerun = fmt.Sprintf("go test . -ginkgo.focus '%s$'", item.Case.ID)
	}
	return certify.Explain(*item.Law, item.Case.ID, result, rerun)
}

// checkEntry runs the entry's cases itself, because those of its table may run in other processes.
func (s *specs) checkEntry(ctx ginkgo.SpecContext, entry certify.Entry) {
	why := entry.Stale(s.run.Plan.Catalogue, func(item certify.Item) laws.Status {
		if !slices.ContainsFunc(s.run.Plan.Items, func(planned certify.Item) bool { return planned.Case.ID == item.Case.ID }) {
			return ""
		}
		return s.play(ctx, item).Status
	})
	if why != "" {
		ginkgo.Fail(why)
	}
}
