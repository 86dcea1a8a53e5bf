package evaluate

import (
	"fmt"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/publish"
	"github.com/evidencekit/evidencekit/internal/reference/signals"
)

func judge(r *Run) (err error) {
	input := signals.Input{Task: r.Task.Spec.Doc, Subject: &r.Task.Subject, Finding: r.Finding, Patch: r.Patch}
	for _, signal := range episode.Keys(r.Episode.Implementations) {
		if r.Episode.Judgements[signal], err = r.Evaluator.Verifier.Verifiers[signal].Judge(r.Ctx, input); err != nil {
			return fmt.Errorf("could not judge %s: %w", signal, err)
		}
	}
	return nil
}

func buildReceipt(r *Run) (err error) {
	verifier := r.Evaluator.Verifier
	r.Episode.FindingID, r.Episode.Violated = verifier.Encode.RecordID(canon.Finding, r.Finding), len(r.Violations) > 0
	if r.Patch != nil {
		r.Episode.PatchID = verifier.Encode.PatchID(*r.Patch)
	}
	r.Receipt, r.Evidence, err = r.Episode.Receipt(verifier.Encode, verifier.Score)
	return err
}

func publishBundle(r *Run) error {
	if r.Request.Output == "" {
		return nil
	}
	t := r.Task
	publication := publish.Publication{Ctx: r.Ctx, Verifier: r.Evaluator.Verifier, Output: r.Request.Output, Bundle: publish.Bundle{
		Receipt: r.Receipt, Task: t.Spec.Doc, Reward: t.Reward.Doc, Snapshot: t.Snapshot.Doc, Subject: &t.Subject,
		Trace: r.Trace, Finding: r.Finding, Patch: r.Patch, Evidence: r.Evidence,
		Stdout: r.Stdout.content(), Stderr: r.Stderr.content(), Violations: r.Violations,
	}}
	err := publication.Run(r.Evaluator.Publish)
	r.Dir, r.Reused = publication.Target(), publication.Reused
	return err
}
