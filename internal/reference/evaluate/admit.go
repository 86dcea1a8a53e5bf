package evaluate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/publish"
	"github.com/evidencekit/evidencekit/internal/reference/signals"
	"github.com/evidencekit/evidencekit/internal/reference/task"
)

func openTask(r *Run) (err error) {
	if r.Task, err = task.Open(r.Request.Task); err != nil {
		return err
	}
	r.cleanups = append(r.cleanups, r.Task.Close)
	if len(r.Request.Agent) == 0 {
		r.Request.Agent, err = r.Task.Agent()
	}
	return err
}

func wire(r *Run) error {
	t := r.Task
	r.Episode = episode.Episode{
		Plan: t.Plan, TaskID: t.Spec.ID(), RewardID: t.Reward.ID(), SnapshotID: t.Snapshot.ID(),
		Implementations: map[string]string{}, Judgements: map[string]episode.Judgement{},
	}
	for _, signal := range t.Plan.EvidenceSignals() {
		verifier, ok := r.Evaluator.Verifier.Verifiers[signal]
		if ok && (verifier.Implementation != signals.TestsImplementation || signals.HasTestPlan(t.Spec.Doc)) {
			r.Episode.Implementations[signal] = verifier.Implementation
		}
	}
	return nil
}

func requireWired(r *Run) error {
	for _, signal := range r.Task.Plan.EvidenceSignals() {
		if r.Episode.Implementations[signal] == "" && slices.Contains(r.Task.Plan.Required, signal) {
			r.Unwired = append(r.Unwired, signal)
		}
	}
	if r.Unwired != nil {
		r.Receipt = r.Episode.UnwiredReceipt(r.Evaluator.Verifier.Encode, r.Unwired)
	}
	return nil
}

func gatherFacts(r *Run) error {
	// The plan's tools are sought even when they are not sealed, so that a missing one is refused before the agent runs.
	toolchain, err := signals.Toolchain(r.Ctx, r.Task.Spec.Doc)
	if r.Evaluator.Toolchain != nil {
		toolchain = r.Evaluator.Toolchain
	}
	resolved, _ := toolchain["resolved"].(canon.Object)
	r.Episode.Facts = canon.Object{
		"execution_facts_version": "residency.execution-facts.v1",
		"runner":                  canon.Object{"profile": episode.TrustedLocal},
		"platform":                platform(r.Request.Platform),
		"toolchain":               canon.Object{"profile": toolchain["profile"], "resolved": resolved},
	}
	return err
}

func platform(label string) canon.Object {
	system, arch, split := strings.Cut(strings.ToLower(label), "-")
	if label == "" {
		system = "unknown"
	}
	if !split {
		arch = "unknown"
	}
	usual := func(name string, aliases map[string]string) string {
		if alias, ok := aliases[name]; ok {
			return alias
		}
		return name
	}
	return canon.Object{
		"os":   usual(system, map[string]string{"macos": "darwin", "win32": "windows"}),
		"arch": usual(arch, map[string]string{"amd64": "x86_64", "aarch64": "arm64"}),
	}
}

func prepareOutput(r *Run) error {
	if r.Request.Output == "" {
		return nil
	}
	if err := publish.Prepare(r.Request.Output); err != nil {
		return fmt.Errorf("cannot publish in %s: %w", r.Request.Output, err)
	}
	return nil
}
