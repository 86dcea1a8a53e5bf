package laws

import "github.com/evidencekit/evidencekit/fixtures"

func tamperLaws(w wired) []Law { return []Law{unsealedEdits(w), resealedLies(w), falseStates()} }

func unsealedEdits(w wired) Law {
	return Law{
		ID: "tamper.unsealed", Level: Core,
		Rule: "An edit to what any member seals, not resealed, is a mismatch.",
		Why:  "If one member can be edited unnoticed, the episode id no longer says what happened.",
		Origin: []string{
			"test_tampered_finding_rejected", "test_tampered_patch_rejected", "test_tampered_subject_rejected",
			"test_tampered_verifier_evidence_file_rejected", "test_tampered_receipt_reward_rejected",
		},
		Cases: []Case{
			mismatch("finding", "artifacts"+derived, altered(fixtures.Set(findingFile, "/claims/0/statement", "all is well"))),
			mismatch("patch", "artifacts"+derived, altered(fixtures.Replace(patchFile, "+retries=3", "+retries=4"))),
			mismatch("patch-final-line-feed", "artifacts"+replayed, altered(appendText(patchFile, "\n"))),
			mismatch("subject", "closure", altered(flipLastByte(notesFile))),
			mismatch("subject-final-line-feed", "closure", altered(appendText(notesFile, "\n"))),
			mismatch("subject-last-deep-file", "closure", fixtures.Episode().File("z/y/x/last.txt", "deep\n").Alter(flipLastByte("subject/z/y/x/last.txt"))),
			mismatch("subject-end-of-long-file", "closure", fixtures.Episode().File("long.txt", longText("line\n")).Alter(flipLastByte("subject/long.txt"))),
			mismatch("subject-files-swapped", "closure", fixtures.Episode().File("a", "one\n").File("b", "two\n").
				Alter(fixtures.Write("subject/a", "two\n"), fixtures.Write("subject/b", "one\n"))),
			mismatch("subject-digest-last-digit", "closure", altered(offByOneDigit(snapshotFile, "/files/NOTES")).Reseal(fixtures.Bindings)),
			mismatch("evidence-state", "artifacts signals", altered(fixtures.Set(evidenceFile(w.first), "/state", "fail"))),
			mismatch("evidence-detail", "artifacts signals", altered(fixtures.Set(evidenceFile(w.first), "/detail/note", "reviewed"))),
			mismatch("evidence-of-unwired-signal", "artifacts signals", fixtures.Episode().NotApplicable("zeal").Alter(fixtures.Set(evidenceFile("zeal"), "/state", "pass"))),
			mismatch("receipt-reward", "reward"+derived, altered(fixtures.Set(receiptFile, "/reward", 2.0))),
			mismatch("receipt-platform", "episode_id", altered(fixtures.Set(receiptFile, "/execution_facts/platform/os", "plan9"))),
			mismatch("task", "closure"+derived, altered(fixtures.Set(taskFile, "/instructions/objective", "do nothing"))),
			mismatch("task-without-id", "closure"+derived, altered(fixtures.Set(taskFile, "/instructions/objective", "do nothing"), fixtures.Delete(taskFile, "/task_id"))),
			mismatch("reward", "closure"+derived, altered(fixtures.Set(rewardFile, "/aggregation", "none"))),
			mismatch("snapshot", "closure"+derived, altered(fixtures.Set(snapshotFile, "/base_revision", "abc123"))),
			mismatch("stdout", "artifacts", altered(flipLastByte(stdoutFile))),
			mismatch("stdout-line-ends", "artifacts", altered(lineEnds(stdoutFile, "\r\n"))),
			mismatch("end-of-long-stdout", "artifacts", sealedWith(fixtures.Write(stdoutFile, longText("log\n"))).Alter(flipLastByte(stdoutFile))),
			mismatch("stderr", "artifacts", altered(flipLastByte(stderrFile))),
			mismatch("stderr-emptied", "artifacts", altered(fixtures.Write(stderrFile, ""))),
			mismatch("manifest-truncation", "artifacts"+replayed, altered(fixtures.Set(manifestFile, "/members/process/stdout_truncated", true))),
		},
	}
}

// lie edits the receipt and gives it the id that fits the edit.
func lie(bundle fixtures.Bundle, pointer string, value any) fixtures.Bundle {
	return bundle.Alter(fixtures.Set(receiptFile, pointer, value)).Reseal(fixtures.EpisodeID)
}

func resealedLies(w wired) Law {
	plain, half := fixtures.Episode(), fixtures.Episode().Weights(jsonObject{w.first: 0.5})
	const process = "/execution_facts/agent_process/"
	return Law{
		ID: "receipt.rederived", Level: Core,
		Rule:   "A lie resealed into a self-consistent receipt is a mismatch.",
		Why:    "Anybody can hash a receipt. Only deriving it again from the evidence shows that it is true.",
		Origin: []string{"test_stored_only_self_consistency_is_insufficient"},
		Cases: []Case{
			mismatch("reward", "reward"+derived, lie(half, "/reward", 1.0)),
			mismatch("reward-lowered", "reward"+derived, lie(half, "/reward", 0.25)),
			mismatch("reward-last-bit", "reward"+derived, lie(half, "/reward", 0.5000000000000001)),
			mismatch("reward-as-integer", "reward"+derived, lie(plain.Weights(jsonObject{w.first: 1.0}), "/reward", 1)),
			mismatch("reward-null", "reward"+derived, lie(plain, "/reward", nil)),
			mismatch("status", "reward"+derived, lie(plain, "/status", "invalid")),
			mismatch("validity", "reward"+derived, lie(plain, "/validity", "invalid")),
			mismatch("state", "signals"+derived, lie(plain.Failing(w.first), "/verification/"+w.first, "pass")),
			mismatch("extra-state", "signal_keys signals"+derived, lie(plain, "/verification/review", "pass")),
			mismatch("missing-state", "signal_keys signals"+derived, altered(fixtures.Delete(receiptFile, "/verification/"+w.first)).Reseal(fixtures.EpisodeID)),
			mismatch("finding-denied", "artifacts"+derived, lie(plain, "/outputs/finding_id", nil)),
			mismatch("patch-denied", "artifacts"+derived, lie(plain, "/outputs/patch_id", nil)),
			mismatch("patch-invented", "artifacts"+derived, lie(plain.NoPatch(), "/outputs/patch_id", "patch-"+zeroHash)),
			mismatch("finding-invented", "artifacts"+derived, lie(plain.NoFinding(), "/outputs/finding_id", "finding-"+zeroHash)),
			mismatch("extra-output", "artifacts"+derived, lie(plain, "/outputs/approved", true)),
			mismatch("exit-code", derived, lie(plain.Exit(3).RunFailed(), process+"exit_code", 0)),
			mismatch("termination", derived, lie(plain.TimedOut().RunFailed(), process+"termination", "exited")),
			mismatch("stdout-truncation", derived, lie(plain.Truncated("stdout").RunFailed(), process+"stdout_truncated", false)),
			mismatch("stderr-truncation", derived, lie(plain.Truncated("stderr").RunFailed(), process+"stderr_truncated", false)),
			mismatch("sandbox-network", derived, lie(plain, "/execution_facts/sandbox/network", "denied")),
			mismatch("sandbox-filesystem", derived, lie(plain, "/execution_facts/sandbox/filesystem", "enforced")),
			mismatch("substrate", derived, lie(plain, "/substrate_profile", "acme.v2")),
			mismatch("replayability", derived, lie(plain, "/replayability", "exact")),
			mismatch("evidence-format", "artifacts signals"+derived, lie(plain, "/verification_evidence/"+w.first+"/format", "acme.evidence.v1")),
			mismatch("key-left-out", "reward"+derived, altered(fixtures.Delete(receiptFile, "/validity")).Reseal(fixtures.EpisodeID)),
		},
	}
}

const zeroHash = "0000000000000000000000000000000000000000000000000000000000000000"

func falseStates() Law {
	var cases []Case
	for _, signal := range []struct{ name, id string }{{"citations", "citations"}, {"completeness", "finding_completeness"}, {"patch", "patch"}} {
		cases = append(cases, allNeeding(hasSignal(signal.id),
			mismatch(signal.name+"-false-pass", replayed, fixtures.Episode().Failing(signal.id).Judged(signal.id, "pass")),
			mismatch(signal.name+"-false-fail", replayed, fixtures.Episode().Judged(signal.id, "fail")),
			mismatch(signal.name+"-false-error", replayed, fixtures.Episode().Failing(signal.id).Judged(signal.id, "error").Scores(nil, "error")),
			mismatch(signal.name+"-false-detail", replayed, fixtures.Episode().Detail(signal.id, jsonObject{"reviewed": true})),
		)...)
	}
	return Law{
		ID: "signals.replayed", Level: Core,
		Rule:   "Each signal is judged again: a false state or detail is a mismatch, even when the evidence file, the reward and every id agree with it.",
		Why:    "The evidence files are the forger's to write. A verifier that takes their word vouches for any reward.",
		Origin: []string{"test_stored_only_self_consistency_is_insufficient"},
		Cases:  cases,
	}
}
