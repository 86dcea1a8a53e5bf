package laws

import (
	"strings"

	"github.com/evidencekit/evidencekit/fixtures"
	"github.com/evidencekit/evidencekit/internal/canon"
)

func idLaws() []Law {
	return []Law{falseDeclaredIDs(), optionalIDs(), optionalFindingID(), receiptReferences(), taskBindings(), sealedKeys(), volatileKeys()}
}

func falseDeclaredIDs() Law {
	upper := func(id string) string { return "task-" + strings.ToUpper(id[len("task-"):]) }
	return Law{
		ID: "ids.false-declared", Level: Core,
		Rule: "A record whose declared id is not the hash of its content is a mismatch.",
		Why:  "Readers copy the declared id; if nobody recomputes it, it can name anything.",
		Origin: []string{
			"test_false_declared_snapshot_id_rejected", "test_false_declared_task_id_rejected", "test_false_declared_reward_id_rejected",
			"test_false_declared_trace_id_rejected", "test_false_declared_finding_id_rejected",
		},
		Cases: []Case{
			mismatch("snapshot", "closure", altered(offByOneDigit(snapshotFile, "/snapshot_id"))),
			mismatch("task", "closure", altered(offByOneDigit(taskFile, "/task_id"))),
			mismatch("reward", "closure", altered(offByOneDigit(rewardFile, "/reward_id"))),
			mismatch("trace", "closure", altered(offByOneDigit(traceFile, "/trace_id"))),
			mismatch("finding", "artifacts", altered(offByOneDigit(findingFile, "/finding_id"))),
			mismatch("receipt", "episode_id", altered(offByOneDigit(receiptFile, "/episode_id"))),
			mismatch("manifest", "episode_id", altered(offByOneDigit(manifestFile, "/episode_id"))),
			mismatch("receipt-and-manifest", "episode_id", altered(offByOneDigit(receiptFile, "/episode_id"), offByOneDigit(manifestFile, "/episode_id"))),
			mismatch("receipt-declares-none", "episode_id", altered(fixtures.Delete(receiptFile, "/episode_id"))),
			mismatch("upper-case", "closure", altered(changeText(taskFile, "/task_id", upper).As("wrote the hex digits of the task's id in upper case"))),
			mismatch("other-prefix", "closure", altered(fixtures.Replace(snapshotFile, `"snap-`, `"task-`))),
			mismatch("empty", "closure", altered(fixtures.Set(rewardFile, "/reward_id", ""))),
		},
	}
}

func optionalIDs() Law {
	var cases []Case
	for _, m := range []member{
		{"snapshot", snapshotFile, "/snapshot_id"}, {"task", taskFile, "/task_id"}, {"reward", rewardFile, "/reward_id"},
		{"trace", traceFile, "/trace_id"},
	} {
		cases = append(cases, closes(m.name+"-left-out", altered(fixtures.Delete(m.file, m.pointer))), closes(m.name+"-null", altered(fixtures.Set(m.file, m.pointer, nil))))
	}
	return Law{
		ID: "ids.optional", Level: Core,
		Rule:  "The snapshot, the task, the reward and the trace may leave their own id out, or null.",
		Why:   "An id is computed from the content, so writers need not store it, and their bundles are honest.",
		Cases: cases,
	}
}

func optionalFindingID() Law {
	return Law{
		ID: "ids.optional-in-finding", Level: Hardened,
		Rule: "The finding may leave its own id out, or null, too. The receipt then names the id that its content has.",
		Why:  "A verifier that copies the finding's declared id instead of computing it crashes on, or refuses, an honest bundle.",
		Cases: []Case{
			closes("left-out", altered(fixtures.Delete(findingFile, "/finding_id"))),
			closes("null", altered(fixtures.Set(findingFile, "/finding_id", nil))),
			mismatch("left-out-and-edited", "artifacts"+derived,
				altered(fixtures.Set(findingFile, "/claims/0/statement", "all is well"), fixtures.Delete(findingFile, "/finding_id"))),
		},
	}
}

func receiptReferences() Law {
	names := func(name, checks, pointer string) Case {
		return mismatch(name, checks+derived, altered(offByOneDigit(receiptFile, pointer)).Reseal(fixtures.EpisodeID))
	}
	return Law{
		ID: "ids.references", Level: Core,
		Rule: "The ids that the receipt names are those of the bundle's own members.",
		Why:  "Otherwise a receipt for one task or patch can be shown with the evidence of another.",
		Cases: []Case{
			names("task", "closure", "/task_id"), names("reward", "closure", "/reward_id"), names("snapshot", "closure", "/subject/snapshot_id"),
			names("trace", "closure", "/trace_id"), names("finding", "artifacts", "/outputs/finding_id"), names("patch", "artifacts", "/outputs/patch_id"),
		},
	}
}

func taskBindings() Law {
	return Law{
		ID: "task.bindings", Level: Core,
		Rule:   "The task must name this reward and this snapshot.",
		Why:    "Otherwise an easier reward or subject can be swapped in under the id of a respected task.",
		Origin: []string{"test_task_reward_cross_binding_mismatch_rejected", "test_task_snapshot_cross_binding_mismatch_rejected"},
		Cases: []Case{
			mismatch("other-reward", "closure", altered(fixtures.Set(rewardFile, "/note", "easier")).Reseal(fixtures.RecordIDs)),
			mismatch("other-snapshot", "closure", altered(fixtures.Set(snapshotFile, "/base_revision", "abc123")).Reseal(fixtures.RecordIDs)),
			mismatch("reward-last-digit", "closure", altered(offByOneDigit(taskFile, "/reward_id")).Reseal(fixtures.RecordIDs)),
			mismatch("snapshot-last-digit", "closure", altered(offByOneDigit(taskFile, "/subject/snapshot_id")).Reseal(fixtures.RecordIDs)),
			mismatch("names-no-reward", "closure", sealedWith(fixtures.Delete(taskFile, "/reward_id"))),
			mismatch("names-no-snapshot", "closure", sealedWith(fixtures.Delete(taskFile, "/subject/snapshot_id"))),
		},
	}
}

func sealedKeys() Law {
	unknown := func(file string) fixtures.Edit {
		return fixtures.Set(file, "/x_team", jsonObject{"owner": "evals", "none": nil})
	}
	secondEvent := fixtures.Set(traceFile, "/events/-", jsonObject{"command": []string{"true"}, "exit_code": 1})
	cases := []Case{
		closes("unknown-keys", sealedWith(unknown(taskFile), unknown(rewardFile), unknown(snapshotFile), unknown(findingFile))),
		closes("other-records-id-keys", sealedWith(fixtures.Set(taskFile, "/snapshot_id", "x"), fixtures.Set(taskFile, "/instructions/task_id", "y"))),
		closes("unknown-fact", sealedWith(fixtures.Set(receiptFile, "/execution_facts/region", "north"))),
		closes("second-event", sealedWith(secondEvent)),
		closes("event-without-a-key", sealedWith(fixtures.Delete(traceFile, "/events/0/file_modes_changed_digest"))),
		mismatch("unknown-key-in-task", "closure"+derived, altered(unknown(taskFile))),
		mismatch("unknown-key-in-finding", "artifacts"+derived, altered(unknown(findingFile))),
		mismatch("null-key-in-reward", "closure"+derived, altered(fixtures.Set(rewardFile, "/note", nil))),
		mismatch("second-event-added", "closure"+derived, altered(secondEvent)),
		mismatch("trace-version", "closure"+derived, altered(fixtures.Set(traceFile, "/trace_version", "residency.trace.v2"))),
	}
	for _, key := range canon.EventKeys {
		edit, checks := fixtures.Set(traceFile, "/events/0/"+key, "sha256:"+zeroHash), "closure artifacts"+derived
		switch key {
		case "command", "environment_keys":
			edit = fixtures.Set(traceFile, "/events/0/"+key+"/-", "extra")
		case "exit_code":
			edit, checks = fixtures.Set(traceFile, "/events/0/exit_code", 1), "closure"+replayed
		}
		cases = append(cases, mismatch("event-"+strings.ReplaceAll(key, "_", "-"), checks, altered(edit)))
	}
	return Law{
		ID: "ids.sealed-keys", Level: Core,
		Rule:  "An id covers every key of its record, unknown ones too, and the twelve keys of every trace event.",
		Why:   "A key that the hash drops can be changed at will, and an honest bundle that has one gets another id.",
		Cases: cases,
	}
}

func volatileKeys() Law {
	return Law{
		ID: "ids.volatile", Level: Core,
		Rule: "What no id covers changes nothing: other keys of the receipt, the trace and the manifest, and how the directory is reached.",
		Why:  "Timings and host names differ between honest runs of one episode, and must not break its seal.",
		Cases: []Case{
			closes("receipt-key", altered(fixtures.Set(receiptFile, "/wall_clock_ms", 1250))),
			closes("event-key", altered(fixtures.Set(traceFile, "/events/0/duration_ms", 31))),
			closes("trace-key", altered(fixtures.Set(traceFile, "/host", "worker-7"))),
			closes("created-at", altered(fixtures.Set(manifestFile, "/created_at", "1999-12-31T23:59:59Z"))),
			closes("through-a-symlink", altered(fixtures.Symlink("../episode-"+zeroHash, "bundle"))).at("../episode-" + zeroHash),
		},
	}
}
