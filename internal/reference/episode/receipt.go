package episode

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/evidencekit/evidencekit/internal/canon"
)

// The runner profiles.
const (
	TrustedLocal = "residency.trusted-local.v1"
	Submission   = "traaviis.ors-submission.v1"
)

// Judgement is what a verifier said of one signal.
type Judgement struct {
	State  State
	Detail canon.Object
}

// Process is how the agent's run ended.
type Process struct {
	// ExitCode is nil after a timeout.
	ExitCode                         *int
	StdoutTruncated, StderrTruncated bool
}

// Episode is everything that a receipt is made from.
type Episode struct {
	Plan *Plan
	// An empty id stands for null.
	TaskID, RewardID, SnapshotID, TraceID, FindingID, PatchID string
	// Implementations holds the string of each wired evidence signal.
	Implementations map[string]string
	// Judgements holds an entry for each wired evidence signal.
	Judgements map[string]Judgement
	Process    Process
	Violated   bool
	// Facts are the execution facts, of which agent_process and sandbox are derived here.
	Facts canon.Object
}

// Receipt builds the receipt, with its id, and each evidence signal's document.
// Evaluation and replay both call it.
func (e *Episode) Receipt(encode canon.Encoder, score Scorer) (receipt canon.Object, evidence map[string]canon.Object, err error) {
	facts, failed, err := e.facts()
	if err != nil {
		return nil, nil, err
	}
	states, sealed := map[string]State{}, canon.Object{}
	evidence = map[string]canon.Object{}
	for _, signal := range PseudoSignals {
		states[signal] = NotApplicable
	}
	for _, signal := range e.Plan.EvidenceSignals() {
		judgement, wired := e.Judgements[signal]
		if !wired {
			judgement.State = NotApplicable
		}
		if failed {
			judgement.State = Error
		}
		states[signal] = judgement.State
		evidence[signal] = canon.Object{"evidence_version": EvidenceVersion, "signal": signal, "state": string(judgement.State), "detail": judgement.Detail}
		sealed[signal] = canon.Object{"format": EvidenceVersion, "digest": encode.Digest(evidence[signal])}
	}
	result := score(e.Plan, states, e.Violated)
	if slices.Contains([]canon.Number{"+Inf", "-Inf"}, result.Reward) {
		return nil, nil, errors.New("the weights add up to more than a float can hold")
	}
	return e.assemble(encode, states, sealed, result, facts), evidence, nil
}

// UnwiredReceipt is the receipt of a task that was not run, because these required signals have no verifier.
func (e *Episode) UnwiredReceipt(encode canon.Encoder, unwired []string) canon.Object {
	states := map[string]State{}
	for _, signal := range unwired {
		states[signal] = NotApplicable
	}
	return e.assemble(encode, states, canon.Object{}, Score{"", "invalid", "invalid"}, nil)
}

func (e *Episode) assemble(encode canon.Encoder, states map[string]State, sealed canon.Object, score Score, facts any) canon.Object {
	verification, versions := canon.Object{}, canon.Object{}
	for signal, state := range states {
		verification[signal] = string(state)
	}
	for _, signal := range e.Plan.EvidenceSignals() {
		versions[signal] = canon.Object{"contract": e.Plan.contract(signal), "implementation": canon.Nullable(e.Implementations[signal])}
	}
	var reward any
	if score.Reward != "" {
		reward = score.Reward
	}
	receipt := canon.Object{
		"episode_version":       Version,
		"replayability":         "verification",
		"substrate_profile":     e.Plan.Substrate,
		"task_id":               e.TaskID,
		"reward_id":             e.RewardID,
		"trace_id":              canon.Nullable(e.TraceID),
		"subject":               canon.Object{"snapshot_id": e.SnapshotID},
		"outputs":               canon.Object{"finding_id": canon.Nullable(e.FindingID), "patch_id": canon.Nullable(e.PatchID)},
		"verification":          verification,
		"verification_evidence": sealed,
		"verifier_versions":     versions,
		"reward":                reward,
		"status":                score.Status,
		"validity":              score.Validity,
		"execution_facts":       facts,
	}
	receipt["episode_id"] = encode.RecordID(canon.Episode, receipt)
	return receipt
}

// facts derives agent_process and sandbox, and tells whether the run failed.
func (e *Episode) facts() (facts canon.Object, failed bool, err error) {
	facts = maps.Clone(e.Facts)
	termination, run := "exited", e.Process
	switch profile := canon.Get(facts, "runner", "profile"); profile {
	case TrustedLocal:
		facts["sandbox"] = canon.Object{"filesystem": "observed", "network": "unrestricted"}
		if run.ExitCode == nil {
			termination = "timed_out"
		}
		failed = run.ExitCode == nil || !slices.Contains(e.Plan.AllowedExits, *run.ExitCode) || run.StdoutTruncated || run.StderrTruncated
	case Submission:
		facts["sandbox"] = canon.Object{"filesystem": "not_applicable", "network": "not_applicable"}
		termination, run = "not_executed", Process{}
	default:
		return nil, false, fmt.Errorf("execution_facts.runner.profile is %s, so nothing says what sandbox it had", Show(profile))
	}
	var code any
	if run.ExitCode != nil {
		code = canon.Int(*run.ExitCode)
	}
	facts["agent_process"] = canon.Object{
		"termination": termination, "exit_code": code, "stdout_truncated": run.StdoutTruncated, "stderr_truncated": run.StderrTruncated,
	}
	return facts, failed, nil
}
