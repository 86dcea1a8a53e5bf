// Package verify is the reference verifier: an ordered list of named steps over one bundle.
package verify

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/signals"
	"github.com/evidencekit/evidencekit/internal/reference/tree"
)

// Verifier is made of parts, so that a mutant can replace one.
type Verifier struct {
	Decode      func([]byte) (any, error)
	Encode      canon.Encoder
	LegalSignal func(string) bool
	SafePath    func(string) (string, error)
	Score       episode.Scorer
	// Verifiers are the implementations available here, by signal.
	Verifiers map[string]signals.Verifier
	Steps     []Step
}

// Step is one part of a check of the report. The first that fails ends the run.
type Step struct {
	Check, Name string
	Run         func(*Bundle) error
}

// New returns the reference verifier with the three pure verifiers.
func New() *Verifier {
	return &Verifier{
		Decode:      canon.Parse,
		Encode:      canon.Append,
		LegalSignal: episode.LegalSignal,
		SafePath:    episode.SafePath,
		Score:       episode.ScoreEpisode,
		Verifiers:   signals.Pure(),
		Steps: []Step{
			{"open", "manifest", openManifest},
			{"open", "bundle-version", checkBundleVersion},
			{"open", "walk", walk},
			{"open", "records", openRecords},
			{"open", "episode-version", checkEpisodeVersion},
			{"closure", "shapes", readShapes},
			{"closure", "signal-ids", checkSignalIDs},
			{"tree", "members", readMembers},
			{"tree", "declared", checkDeclaredFiles},
			{"tree", "undeclared", checkUndeclaredNodes},
			{"closure", "snapshot-id", checkSnapshotID},
			{"closure", "reward-id", checkRewardID},
			{"closure", "task-id", checkTaskID},
			{"closure", "trace-id", checkTraceID},
			{"closure", "reward-binding", checkRewardBinding},
			{"closure", "snapshot-binding", checkSnapshotBinding},
			{"closure", "subject", checkSubject},
			{"artifacts", "finding", checkFinding},
			{"artifacts", "patch", checkPatch},
			{"artifacts", "stdout", checkStdout},
			{"artifacts", "stderr", checkStderr},
			{"artifacts", "violations", checkViolations},
			{"artifacts", "evidence-keys", checkEvidenceKeys},
			{"artifacts", "evidence-files", checkEvidenceFiles},
			{"verifier_versions", "replay", replay},
			{"receipt", "derive", derive},
			{"signal_keys", "signal-keys", checkSignalKeys},
			{"signals", "signals", checkSignals},
			{"reward", "reward", checkReward},
			{"receipt", "receipt", checkReceipt},
			{"episode_id", "receipt-id", checkReceiptID},
			{"episode_id", "manifest-id", checkManifestID},
		},
	}
}

// Checks lists the report's checks in the format's order. "open" appears only when it fails.
var Checks = []string{"open", "tree", "closure", "artifacts", "verifier_versions", "signal_keys", "signals", "reward", "receipt", "episode_id"}

var passed = map[string]string{
	"tree":              "the files on disk are exactly the declared ones",
	"closure":           "the subject, the ids and the task's bindings hold",
	"artifacts":         "the finding, the patch, the output and the evidence are the sealed ones",
	"verifier_versions": "every sealed implementation is available here",
	"signal_keys":       "replay gives the receipt's signals",
	"reward":            "replay gives the receipt's reward",
	"receipt":           "the derived receipt equals the stored one",
	"episode_id":        "the derived id is the receipt's and the manifest's",
}

// VerifyEpisode judges the bundle in dir. Only the context's end is an error.
func (v *Verifier) VerifyEpisode(ctx context.Context, dir string) (adapter.Report, error) {
	b := &Bundle{Verifier: v, Ctx: ctx, Dir: dir}
	defer b.close()
	report := &b.Report
	report.Outcome, report.Checks = adapter.Closed, make(map[string]adapter.Check, len(passed))
	report.Facts = adapter.Facts{Rederived: []string{"agent_process", "sandbox"}, RunnerAttested: []string{"runner", "platform", "toolchain"}}
	for i, step := range v.Steps {
		err := step.Run(b)
		if err == nil {
			last := !slices.ContainsFunc(v.Steps[i+1:], func(later Step) bool { return later.Check == step.Check })
			if detail, listed := passed[step.Check]; listed && last {
				report.Checks[step.Check] = adapter.Check{OK: true, Detail: detail}
			}
			continue
		}
		if step.Check != "signals" {
			report.Checks[step.Check] = adapter.Check{Detail: err.Error()}
		}
		report.Outcome = adapter.Mismatch
		// A missing implementation leaves the rest to be checked, and a mismatch there is the stronger answer.
		if errors.As(err, &Drift{}) {
			report.Outcome = adapter.Unavailable
			continue
		}
		if step.Check == "open" || cannotJudge(err) {
			report.Outcome = adapter.Unavailable
		}
		break
	}
	return *report, ctx.Err()
}

// cannotJudge tells our own limits and this host's read errors from evidence that disagrees.
func cannotJudge(err error) bool {
	_, unreadable := errors.AsType[*fs.PathError](err)
	return unreadable || errors.Is(err, tree.ErrLimit) || errors.Is(err, canon.ErrTooDeep) || errors.Is(err, canon.ErrTooMany)
}
