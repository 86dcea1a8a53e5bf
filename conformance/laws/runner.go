package laws

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/onsi/gomega"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/internal/proc"
	"github.com/evidencekit/evidencekit/internal/scratch"
)

// DefaultTimeout is how long one call of an implementation may take.
const DefaultTimeout = 20 * time.Second

// Options tune a Runner. The zero value is ready for use.
type Options struct {
	// Seed salts the fixtures, so that a table of known answers cannot pass.
	Seed int64
	// Timeout bounds each call of the implementation.
	Timeout time.Duration
	// Keep, if set, is the folder in which failed cases leave their fixtures.
	Keep string
}

// Runner runs cases against one implementation. It is safe for concurrent use.
type Runner struct {
	impl    adapter.Implementation
	options Options
	suites  map[Suite]*suiteRun

	root *scratch.Shared
	// exportable gives the cases of suite verify by id, whether or not there is a verifier to run them on.
	exportable func() map[string]Case
}

// suiteRun is a suite as it applies to one implementation.
type suiteRun struct {
	suite
	cases map[string]Case
	turn  sync.Mutex

	once      sync.Once
	preflight Preflight
	err       error
	facts     map[string]bool
	notes     []string
}

// Preflight is the result of a suite's plainest case. If it fails, the other cases skip.
type Preflight struct {
	CaseID string
	Result Result
	// Notes qualify the verdict, as when a verifier is judged by exit code alone.
	Notes []string
	// Serial says that the suite's cases must not run side by side.
	Serial bool
}

// NewRunner prepares a run. Close it afterwards.
func NewRunner(impl adapter.Implementation, options Options) *Runner {
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	r := &Runner{impl: impl, options: options, suites: map[Suite]*suiteRun{}, root: scratch.NewShared(options.Keep)}
	r.exportable = sync.OnceValue(func() map[string]Case { return byID(verifySuite().list(wire(impl.Strings))) })
	for _, s := range suites() {
		if s.provided(impl) {
			r.suites[s.name] = &suiteRun{suite: s, facts: map[string]bool{}}
		}
	}
	return r
}

func byID(all []Law) map[string]Case {
	cases := map[string]Case{}
	for _, law := range all {
		for _, c := range law.Cases {
			cases[c.ID] = c
		}
	}
	return cases
}

// undeclaredSignal is why a listed case may not exist for an implementation: the sweep follows its bundle.
const undeclaredSignal = "it is about a verifier that the implementation does not declare"

// Covers reports whether the implementation provides what the suite judges.
func (r *Runner) Covers(s Suite) bool { return r.suites[s] != nil }

// Close removes the run's temporary files and ends any process that it left.
// The Runner can be used again afterwards.
func (r *Runner) Close() error { return r.root.Remove() }

// Preflight runs the suite's plainest case, once. An error means that the
// implementation could not be run at all.
func (r *Runner) Preflight(ctx context.Context, name Suite) (Preflight, error) {
	s := r.suites[name]
	if s == nil {
		return Preflight{}, fmt.Errorf("the implementation provides nothing for suite %s", name)
	}
	s.once.Do(func() {
		all := s.list(wire(r.impl.Strings))
		s.cases = byID(all)
		first := all[0].Cases[0]
		s.preflight.Result, s.err = r.try(ctx, s, first, true)
		s.preflight.CaseID, s.preflight.Notes, s.preflight.Serial = first.ID, s.notes, s.serial
	})
	return s.preflight, s.err
}

// Run runs one case of a law. An error means that the kit could not run it,
// which says nothing of the implementation's conformance.
func (r *Runner) Run(ctx context.Context, law Law, c Case) (Result, error) {
	preflight, err := r.Preflight(ctx, law.Suite)
	if err != nil || c.ID == preflight.CaseID {
		return preflight.Result, err
	}
	if preflight.Result.Status != Pass {
		return Result{Status: Skip, Message: "not run, because " + preflight.CaseID + " did not pass"}, nil
	}
	s := r.suites[law.Suite]
	own, ok := s.cases[c.ID]
	if !ok {
		return Result{Status: Skip, Message: undeclaredSignal, Capabilities: []string{"all-signals"}}, nil
	}
	if s.serial {
		s.turn.Lock()
		defer s.turn.Unlock()
	}
	return r.try(ctx, s, own, false)
}

func (r *Runner) try(ctx context.Context, s *suiteRun, c Case, preflight bool) (Result, error) {
	dir, err := r.root.Folder()
	if err != nil {
		return Result{}, err
	}
	t := &trial{ctx: proc.WithScratch(ctx, r.root.Tmp), impl: r.impl, seed: r.options.Seed, dir: dir, preflight: preflight, timeout: r.options.Timeout, suite: s}
	t.Gomega = gomega.NewGomega(func(message string, _ ...int) { t.end(Fail, message) })
	t.play(c)
	switch {
	case ctx.Err() != nil:
		t.result = Result{Status: Skip, Message: "interrupted"}
	case t.fatal != nil && preflight:
		err = t.fatal
	case t.fatal != nil:
		err = fmt.Errorf("%s: %w", c.ID, t.fatal)
	case t.result.Status == Fail && r.options.Keep != "":
		t.result.Kept, err = r.keep(dir, c.ID)
	}
	return t.result, cmp.Or(err, scratch.Remove(dir))
}

func (t *trial) play(c Case) {
	defer func() {
		if cause := recover(); cause != nil && cause != (ended{}) {
			panic(cause)
		}
	}()
	for _, need := range c.needs {
		if reason := need.missing(t); reason != "" {
			t.lacks(need.name, reason)
		}
		t.covers(need.name)
	}
	c.run(t)
	t.result.Status, t.result.Stderr = Pass, ""
}

// keep moves a case's folder to KEEP/LAW/CASE, over what an earlier run left there.
func (r *Runner) keep(dir, id string) (string, error) {
	law, name, _ := strings.Cut(id, "/")
	kept := filepath.Join(r.options.Keep, law, url.PathEscape(name))
	if err := cmp.Or(os.MkdirAll(filepath.Dir(kept), 0o755), scratch.Remove(kept)); err != nil {
		return "", err
	}
	return kept, os.Rename(dir, kept)
}
