package laws

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/fixtures"
	"github.com/evidencekit/evidencekit/internal/canon"
)

// publishAdmissionLaws are about what is checked before the agent starts.
func publishAdmissionLaws(w wired) []Law {
	return []Law{
		publishFalseIDs(), publishBindings(), publishSubject(), publishSymlinks(), publishPolicy(), publishInvalidConfig(w),
		publishSignalConfined(), publishSignalRefused(), publishMalformedTask(w),
	}
}

func publishFalseIDs() Law {
	task := fixtures.Episode().Task()
	return Law{
		ID: "publish.false-id", Level: Core,
		Rule: "A task whose records declare a false id is refused before the agent runs.",
		Why:  "The receipt would name a task that nobody wrote, at the price of a whole run.",
		Cases: []Case{
			unadmitted("task", task.Alter(offByOneDigit("task.json", "/task_id"))),
			unadmitted("reward", task.Alter(offByOneDigit("reward.json", "/reward_id"))),
			unadmitted("snapshot", task.Alter(offByOneDigit("snapshot.json", "/snapshot_id"))),
		},
	}
}

func publishBindings() Law {
	unbound := func(pointer string) fixtures.Task {
		return fixtures.Episode().Alter(offByOneDigit("task.json", pointer)).Reseal(fixtures.RecordIDs).Task()
	}
	return Law{
		ID: "publish.bindings", Level: Core,
		Rule:  "A task that names another reward or snapshot is refused before the agent runs.",
		Why:   "Otherwise an easier reward or subject can be slipped under a known task id.",
		Cases: []Case{unadmitted("reward", unbound("/reward_id")), unadmitted("snapshot", unbound("/subject/snapshot_id"))},
	}
}

func publishSubject() Law {
	plain := fixtures.Episode()
	excluding := plain.With(fixtures.Set("snapshot.json", "/exclusions", []string{"*.tmp"})).Task()
	return Law{
		ID: "publish.subject", Level: Core,
		Rule: "A subject that is not exactly its snapshot is refused before the agent runs.",
		Why:  "The agent would work on files that the receipt does not name.",
		Cases: []Case{
			unadmitted("altered", plain.Task().Alter(fixtures.Replace("subject/NOTES", "batch", "Batch"))),
			unadmitted("missing", plain.Task().Alter(fixtures.Remove("subject/NOTES"))),
			unadmitted("extra", plain.Task().Alter(fixtures.Write("subject/docs/.hint", "three\n"))),
			unadmitted("almost-excluded", excluding.Alter(fixtures.Write("subject/docs/draft.tmp~", "three\n"))),
			unadmitted("mode", plain.Mode("NOTES", 0o644).Task().Alter(fixtures.Chmod("subject/NOTES", 0o645))),
			unadmitted("binary-line-ends", plain.Binary("data.bin", "a\nb").Task().Alter(fixtures.Write("subject/data.bin", "a\r\nb"))),
			unadmitted("fifo", plain.Task().Alter(fixtures.FIFO("subject/docs/pipe"))),
		},
	}
}

func publishSymlinks() Law {
	task := fixtures.Episode().Task()
	linked := func(name, member string) Case {
		return unadmitted(name, task.Alter(fixtures.Move(member, "real"), fixtures.Symlink(member, strings.Repeat("../", strings.Count(member, "/"))+"real")))
	}
	return Law{
		ID: "publish.symlinked-member", Level: Core,
		Rule: "A task with a symlink or an unsafe step on any member's path is refused before the agent runs.",
		Why:  "A stranger's task could otherwise seal files from anywhere on the evaluator's host.",
		Cases: []Case{
			linked("task", "task.json"), linked("reward", "reward.json"), linked("snapshot", "snapshot.json"),
			linked("subject", "subject"), linked("subject-file", "subject/NOTES"), linked("subject-directory", "subject/docs"),
			unadmitted("parent-directory", task.Alter(
				fixtures.Move("task.json", "real/task.json"), fixtures.Symlink("spec", "real"), fixtures.Set("bundle.json", "/task", "spec/task.json"))),
			unadmitted("outside", task.Alter(fixtures.Move("task.json", "../task.json"), fixtures.Set("bundle.json", "/task", "../task.json"))),
		},
	}
}

func publishPolicy() Law {
	with := func(edit fixtures.Edit) fixtures.Task { return fixtures.Episode().With(edit).Task() }
	return Law{
		ID: "publish.policy", Level: Core,
		Rule: "A policy that the runner cannot keep is refused before the agent runs.",
		Why:  "The sealed task would promise a sandbox that the run never had.",
		Cases: []Case{
			unadmitted("network-disabled", with(agentPolicy("network", "disabled"))),
			unadmitted("unknown-runner", with(agentPolicy("runner_profile", "residency.sandboxed.v1"))),
			publishing("network-absent", with(fixtures.Delete("task.json", "/agent_run_policy/network"))),
			publishing("trusted-local-runner", with(agentPolicy("runner_profile", "residency.trusted-local.v1"))),
		},
	}
}

func publishInvalidConfig(w wired) Law {
	unwired := func(name string, episode fixtures.Bundle, signals ...string) Case {
		return evaluating(name, episode.Task(), func(e *evaluation) {
			receipt := e.receipt(e.run("an invalid receipt"))
			e.nothingHappened()
			want, states := canon.Episode.Sealed(e.parseObject("the described receipt", []byte(e.task.Want["receipt.json"]))), canon.Object{}
			for _, signal := range signals {
				states[signal] = "not_applicable"
			}
			want["status"], want["validity"], want["reward"], want["trace_id"], want["execution_facts"] = "invalid", "invalid", nil, nil, nil
			want["outputs"], want["verification"], want["verification_evidence"] = canon.Object{"finding_id": nil, "patch_id": nil}, states, canon.Object{}
			e.agree("the receipt", want, canon.Episode.Sealed(receipt))
		})
	}
	plain := fixtures.Episode()
	return Law{
		ID: "publish.invalid-config", Level: Core,
		Rule:   "If a required signal has no verifier, the receipt is invalid, and nothing runs or is published.",
		Why:    "There is no evidence to keep, and a bundle would pass the task's mistake off as the agent's.",
		Origin: []string{"test_invalid_config_episode_persists_nothing"},
		Cases: []Case{
			unwired("gate", plain.Require("house_rules"), "house_rules"),
			unwired("two-signals", plain.Weight(w.first, 0.5).Weight("house_style", 0.5).Require("house_style").Require("house_rules"), "house_rules", "house_style"),
			unwired("tests-without-a-plan", plain.SealedUnder("tests", "").Require("tests"), "tests"),
		},
	}
}

// publishBadSignals puts ids that could name a file elsewhere in each place where a task has signals.
// None reaches beyond the case's own folder.
func publishBadSignals(declare func(name string, task fixtures.Task) Case) []Case {
	plain := fixtures.Episode()
	return []Case{
		declare("traversal", plain.Weight("../../escape", 0.5).Task()),
		declare("traversal-out-of-the-bundle", plain.Weight("../../../../escape", 0.5).Task()),
		declare("absolute", plain.Weight(fixtures.Folder+"/escape", 0.5).Task()),
		declare("required", plain.Require("../../../escape").Task()),
		declare("not-applicable", plain.NotApplicable("../../../escape").Task()),
		declare("upper-case", plain.Weight("Escape", 0.5).Task()),
		declare("65-characters", plain.Weight(strings.Repeat("e", 65), 0.5).Task()),
	}
}

func publishSignalConfined() Law {
	confined := func(name string, task fixtures.Task) Case {
		return evaluating(name, task, func(e *evaluation) {
			before := e.listFiles()
			result, err := watch(e.ctx, e.timeout, e.call)
			// As in the battery, a crash will do here.
			if errors.As(err, &hang{}) {
				e.blame("a refusal", err)
			}
			e.heard(result.Message)
			e.nothingHappened()
			if after := e.listFiles(); !slices.Equal(before, after) {
				e.failf("expected: nothing is written\nobserved: the new files %q", slices.DeleteFunc(after, func(name string) bool { return slices.Contains(before, name) }))
			}
		})
	}
	return Law{
		ID: "publish.signal-confined", Level: Core,
		Rule:   "With a bad signal id no agent runs and nothing is written, inside the output directory or outside.",
		Why:    "A signal id becomes a file name, so a task could otherwise write anywhere.",
		Origin: []string{"test_signal_path_traversal_cannot_write_outside_staging"},
		Cases:  append(publishBadSignals(confined), publishing("64-characters", fixtures.Episode().Weight(strings.Repeat("e", 62)+"_9", 0.5).Task())),
	}
}

func (e *evaluation) listFiles() (names []string) {
	e.must(filepath.WalkDir(e.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, path)
		}
		return err
	}))
	return names
}

func publishSignalRefused() Law {
	return Law{
		ID: "publish.signal-refused", Level: Hardened,
		Rule:  "A bad signal id is a clean refusal, and a trailing line feed makes an id bad.",
		Why:   "A crash exits like an invalid episode, and in many regular expressions $ matches before a final line feed.",
		Cases: append(publishBadSignals(unadmitted), unadmitted("trailing-line-feed", fixtures.Episode().Weight("escape\n", 0.5).Task())),
	}
}

func publishMalformedTask(w wired) Law {
	plain := fixtures.Episode()
	return Law{
		ID: "publish.malformed-task", Level: Hardened,
		Rule: "A task that is not strict JSON, or whose weights or paths are unusable, is refused before the agent runs.",
		Why:  "Its bundle would mean different things to different readers, or the run would be lost at the end.",
		Cases: []Case{
			unadmitted("duplicate-key", plain.Task().Alter(fixtures.Replace("reward.json", "{", `{"aggregation": "other",`))),
			unadmitted("nan", plain.With(fixtures.Set("task.json", "/note", fixtures.Spelled("NaN", "NaN"))).Task()),
			unadmitted("weight-as-text", plain.Weight(w.first, "0.5").Task()),
			unadmitted("unsafe-patch-path", plain.With(agentPolicy("patch_path", "../candidate.patch")).Task()),
		},
	}
}
