package laws

import (
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/fixtures"
	"github.com/evidencekit/evidencekit/matchers"
)

// The members of a fixture.
const (
	manifestFile   = "episode-bundle.json"
	receiptFile    = "receipt.json"
	taskFile       = "task.json"
	rewardFile     = "reward.json"
	snapshotFile   = "snapshot.json"
	traceFile      = "evidence/trace.json"
	findingFile    = "evidence/finding.json"
	patchFile      = "evidence/candidate.patch"
	stdoutFile     = "evidence/process/stdout.bin"
	stderrFile     = "evidence/process/stderr.bin"
	violationsFile = "evidence/process/policy-violations.json"
	// notesFile is neither cited nor patched, so no signal depends on it.
	notesFile = "subject/NOTES"
)

func evidenceFile(signal string) string { return "evidence/verifiers/" + signal + ".json" }

// A verifier may check in any order and stop at the first failure, so a case
// lists every check that its defect can make false.
const (
	// derived fail whenever the derived receipt is not the stored one.
	derived = " receipt episode_id"
	// replayed fail when a state or the score may differ too.
	replayed = " signals reward" + derived
	anyCheck = "tree closure artifacts verifier_versions signal_keys" + replayed
)

// vector is a bundle and the answers that the format allows for it.
type vector struct {
	bundle func(seed int64) fixtures.Bundle
	// at is the path to verify, from the bundle's directory.
	at       string
	outcomes []string
	// checks are those of which a mismatch must report one false.
	checks []string
}

func expecting(name string, v vector) Case {
	c := try(name, func(t *trial) { t.judgeVector(v) })
	c.vector = &v
	return c
}

func answers(name, outcomes, checks string, bundle fixtures.Bundle) Case {
	return expecting(name, vector{bundle: func(int64) fixtures.Bundle { return bundle }, outcomes: strings.Fields(outcomes), checks: strings.Fields(checks)})
}

func closes(name string, bundle fixtures.Bundle) Case { return answers(name, "closed", "", bundle) }

func mismatch(name, checks string, bundle fixtures.Bundle) Case {
	return answers(name, "mismatch", checks, bundle)
}

func unavailable(name string, bundle fixtures.Bundle) Case {
	return answers(name, "unavailable", "", bundle)
}

// refused accepts either refusal.
func refused(name string, bundle fixtures.Bundle) Case {
	return answers(name, "mismatch unavailable", "", bundle)
}

// answered accepts any answer. A crash or a hang is none.
func answered(name string, bundle fixtures.Bundle) Case {
	return answers(name, "closed mismatch unavailable", "", bundle)
}

// at verifies another path than the bundle's directory, from which it starts.
func (c Case) at(path string) Case {
	v := *c.vector
	v.at = path
	return expecting(c.ID, v)
}

// altered is the plainest bundle with edits that nothing reseals.
func altered(edits ...fixtures.Edit) fixtures.Bundle { return fixtures.Episode().Alter(edits...) }

// sealedWith is the plainest bundle with edits that every digest and id covers.
func sealedWith(edits ...fixtures.Edit) fixtures.Bundle { return fixtures.Episode().With(edits...) }

func (t *trial) judgeVector(v vector) {
	dir := t.buildBundle(v.bundle(t.seed)).Dir
	if v.at != "" {
		t.did("asked to verify %q, from the bundle's directory", v.at)
		dir = t.path("bundle", v.at)
	}
	report := t.expectOutcome(t.impl.Verifier, dir, v.outcomes...)
	if len(v.checks) > 0 && report.Outcome == adapter.Mismatch && t.knows(givesReports) {
		t.Expect(report).To(matchers.HaveFailedCheck(v.checks...))
	}
}

func (t *trial) fixtureOptions() fixtures.Options {
	return fixtures.Options{Strings: t.impl.Strings, Seed: t.seed}
}

// buildBundle writes the bundle into the case's folder, or skips the case if it cannot be held here.
func (t *trial) buildBundle(bundle fixtures.Bundle) fixtures.Built {
	t.result.Done = append(t.result.Done, describe(bundle)...)
	built, err := bundle.Build(t.dir, t.fixtureOptions())
	if unsupported, ok := errors.AsType[*fixtures.Unsupported](err); ok {
		t.lacks(unsupported.Capability, unsupported.Reason)
	}
	t.must(err)
	return built
}

func describe(bundle fixtures.Bundle) []string {
	if done := bundle.Done(); len(done) > 0 {
		return done
	}
	return []string{"the plainest honest bundle, unaltered"}
}

// givesReports is what the preflight learns of a verifier that says more than its outcome.
const givesReports = "reports"

// askVerifier verifies dir, and fails the case unless that gives a clean answer.
func (t *trial) askVerifier(verifier adapter.Verifier, dir, expected string) adapter.Report {
	report := ask(t, expected, func(ctx context.Context) (adapter.Report, error) { return verifier.VerifyEpisode(ctx, dir) })
	t.heard(report.Stderr)
	// A verifier may refuse to open a bundle with a message alone, as the original does.
	if t.knows(givesReports) && report.OutcomeOnly() && report.Outcome != adapter.Unavailable {
		t.failf("expected: %s\nobserved: it crashed: it answered %q with no report, though it gave one for the plainest bundle", expected, report.Outcome)
	}
	return report
}

// expectOutcome verifies dir and requires one of the outcomes.
func (t *trial) expectOutcome(verifier adapter.Verifier, dir string, outcomes ...string) adapter.Report {
	report := t.askVerifier(verifier, dir, strings.Join(outcomes, " or "))
	if !slices.Contains(outcomes, string(report.Outcome)) {
		t.Expect(report).To(matchers.HaveOutcome(outcomes...))
	}
	return report
}

func reports() capability {
	return capability{"reports", func(t *trial) string { return unless(t.knows(givesReports), "the verifier gives no reports") }}
}

// hasSignal is for cases that are about one of the format's verifiers.
func hasSignal(signal string) capability {
	return capability{"signal:" + signal, func(t *trial) string {
		return unless(t.implementationOf(signal) != "", "the implementation declares no string for "+signal)
	}}
}

// keepsQuirks is for behaviour that only the original's own string promises.
func keepsQuirks(signal string) capability {
	return capability{"quirks:" + signal, func(t *trial) string {
		return unless(t.implementationOf(signal) == fixtures.DefaultStrings()[signal], "quirks bind only the original's string for "+signal)
	}}
}

// exercises names an optional capability that is found missing, if at all, while the fixture is built.
func exercises(name string) capability { return capability{name, func(*trial) string { return "" }} }

func (t *trial) implementationOf(signal string) string {
	if t.impl.Strings == nil {
		return fixtures.DefaultStrings()[signal]
	}
	return t.impl.Strings[signal]
}

func allNeeding(need capability, cases ...Case) []Case {
	for i := range cases {
		cases[i] = cases[i].needing(need)
	}
	return cases
}

// Vector is what a project with no Go needs, beside its tar, to run one case of suite verify.
type Vector struct {
	// Dir is the path to verify, inside the tar.
	Dir      string
	Done     []string
	Outcomes []adapter.Outcome
	// Checks are those of which a mismatch must report one false; empty if any will do.
	Checks []string
	// EpisodeID is set where the bundle must close.
	EpisodeID string
}

// Export writes a case of suite verify as a tar, sealed with the implementation's
// strings. For a case that no tar can stand for, the error is *fixtures.Unsupported.
func (r *Runner) Export(c Case, w io.Writer) (Vector, error) {
	own := r.exportable()[c.ID]
	if own.ID == "" {
		return Vector{}, &fixtures.Unsupported{Reason: undeclaredSignal}
	}
	if own.vector == nil {
		return Vector{}, &fixtures.Unsupported{Reason: "it watches the verifier's conduct or report, not only its outcome"}
	}
	t := &trial{impl: r.impl, seed: r.options.Seed, suite: &suiteRun{}}
	for _, need := range own.needs {
		if reason := need.missing(t); reason != "" {
			return Vector{}, &fixtures.Unsupported{Capability: need.name, Reason: reason}
		}
	}
	bundle := own.vector.bundle(t.seed)
	built, err := bundle.Tar(w, t.fixtureOptions())
	v := Vector{Dir: path.Join(built.Dir, own.vector.at), Done: describe(bundle), Checks: own.vector.checks}
	for _, outcome := range own.vector.outcomes {
		v.Outcomes = append(v.Outcomes, adapter.Outcome(outcome))
	}
	if slices.Equal(v.Outcomes, []adapter.Outcome{adapter.Closed}) {
		v.EpisodeID = built.EpisodeID
	}
	return v, err
}
