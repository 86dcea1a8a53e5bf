package certify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/evidencekit/evidencekit/conformance/laws"
	"github.com/evidencekit/evidencekit/internal/proc"
)

// HangLimit ends a suite whose implementation hangs on everything, which would otherwise take hours.
const HangLimit = 20

// Run is one certification of one target.
type Run struct {
	Settings Settings
	Target   Target
	Plan     Plan
	Known    Known
	// Runner runs single cases. Execute closes it.
	Runner *laws.Runner
}

// NewRun selects the cases and reads the known failures.
func NewRun(s Settings, target Target) (*Run, error) {
	r := &Run{Settings: s, Target: target}
	r.Runner = laws.NewRunner(target.Implementation, laws.Options{Seed: s.Seed, Timeout: s.Timeout, Keep: s.Keep})
	var planErr, knownErr error
	r.Plan, planErr = s.Plan(laws.All(), r.Runner.Covers)
	r.Known, knownErr = ReadKnown(s.KnownFailures)
	return r, cmp.Or(checkStrings(target.Strings), planErr, knownErr)
}

// Execute runs the plan, and calls progress after each case, one call at a time.
// If the context ends, the cases left are skipped and the report says so.
// An error means that the run could not be made.
func (r *Run) Execute(ctx context.Context, progress func(CaseResult)) (report *Report, err error) {
	defer func() { err = cmp.Or(err, r.Runner.Close()) }()
	report = r.newReport()
	var notes []string
	for _, suite := range allSuites {
		items := slices.DeleteFunc(slices.Clone(r.Plan.Items), func(item Item) bool { return string(item.Law.Suite) != suite })
		if len(items) == 0 {
			continue
		}
		preflight, err := r.Runner.Preflight(ctx, laws.Suite(suite))
		if err != nil {
			return nil, err
		}
		notes = append(notes, preflight.Notes...)
		// A failed preflight is reported even if a filter left it out, or the run would seem to pass.
		plainest := func(item Item) bool { return item.Case.ID == preflight.CaseID }
		if preflight.Result.Status == laws.Fail && !slices.ContainsFunc(items, plainest) {
			items = slices.Insert(items, 0, r.Plan.Catalogue[slices.IndexFunc(r.Plan.Catalogue, plainest)])
		}
		results, err := r.pool(ctx, items, preflight, progress)
		if err != nil {
			return nil, err
		}
		report.Cases = append(report.Cases, results...)
	}
	report.Verdict = Judge(r.Plan.Required, report.Cases)
	report.Verdict.Notes, report.Verdict.Interrupted = append(notes, r.runNotes(report)...), ctx.Err() != nil
	status := report.statuses()
	for _, entry := range r.Known {
		if why := entry.Stale(r.Plan.Catalogue, status); why != "" && ctx.Err() == nil {
			report.Verdict.Stale = append(report.Verdict.Stale, why)
		}
	}
	return report, nil
}

// runNotes say what a reader could not tell from the counts. A certificate's rerun compares their words, so those must not change.
func (r *Run) runNotes(report *Report) (notes []string) {
	sampled := func(items []Item) int {
		return len(slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return !item.Case.Sampled || item.Case.Since > r.Settings.Catalogue }))
	}
	if drawn, all := sampled(r.Plan.Items), sampled(r.Plan.Catalogue); 0 < drawn && drawn < all {
		notes = append(notes, fmt.Sprintf("the sweep took %d of its %d cases, with seed %d; --exhaustive takes all", drawn, all, r.Settings.Seed))
	}
	for _, suite := range report.idleSuites() {
		notes = append(notes, fmt.Sprintf("none of the selected cases of suite %s could run", suite))
	}
	if r.Target.Builtin {
		notes = append(notes, "no implementation was named, so this judged the kit's own reference")
	}
	return notes
}

func (r *Run) pool(ctx context.Context, items []Item, preflight laws.Preflight, progress func(CaseResult)) ([]CaseResult, error) {
	workers, ctx := errgroup.WithContext(ctx)
	if workers.SetLimit(r.Settings.Jobs); preflight.Serial {
		workers.SetLimit(1)
	}
	var mu sync.Mutex
	results, hangs := make([]CaseResult, len(items)), 0
	for i, item := range items {
		workers.Go(func() (err error) {
			mu.Lock()
			givenUp := hangs >= HangLimit
			mu.Unlock()
			start, result := time.Now(), laws.Result{Status: laws.Skip, Message: "interrupted"}
			if givenUp {
				result.Message = fmt.Sprintf("not run, because %d cases in a row hung", HangLimit)
			} else if ctx.Err() == nil {
				if result, err = r.Runner.Run(ctx, *item.Law, item.Case); err != nil {
					return err
				}
			}
			// Nothing runs without the preflight, so no list can excuse it, nor the hang that ends a suite.
			mu.Lock()
			defer mu.Unlock()
			if result.TimedOut {
				hangs++
			} else if result.Status != laws.Skip && hangs < HangLimit {
				hangs = 0
			}
			results[i] = r.caseResult(item, result, item.Case.ID != preflight.CaseID && hangs < HangLimit)
			results[i].DurationMS = float64(time.Since(start).Microseconds()) / 1000
			progress(results[i])
			return nil
		})
	}
	return results, workers.Wait()
}

func (r *Run) caseResult(item Item, result laws.Result, excusable bool) CaseResult {
	c := CaseResult{
		ID: item.Case.ID, Law: item.Law.ID, Suite: item.Law.Suite, Level: item.Law.Level,
		Status: result.Status, Message: result.Message, Capabilities: result.Capabilities, Rule: item.Law.Rule, Why: item.Law.Why,
	}
	if result.Status == laws.Fail {
		c.Done, c.Stderr, c.Kept, c.Rerun = result.Done, result.Stderr, result.Kept, r.Rerun(item)
		if c.excusable = excusable; excusable && r.Known.Excuses(item) {
			c.Status = KnownFailure
		} else if r.Known.Excuses(item) {
			c.Message += "\nhint: No known failure excuses this case, because the rest of the suite could not run."
		}
	}
	return c
}

// Rerun is the command that runs one case again and keeps its fixture.
func (r *Run) Rerun(item Item) string {
	argv := []string{"evidencekit", "certify"}
	if item.Law.Suite != laws.Verify || len(r.Settings.Command) == 0 || len(r.Settings.Suites) > 0 {
		argv = append(argv, "--suite", string(item.Law.Suite))
	}
	return proc.Quote(slices.Concat(argv, []string{"--law", item.Case.ID, "--keep", "kept"}, r.Settings.carried)...)
}
