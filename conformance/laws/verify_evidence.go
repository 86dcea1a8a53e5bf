package laws

import (
	"cmp"

	"github.com/evidencekit/evidencekit/fixtures"
)

func evidenceLaws(w wired) []Law {
	return []Law{evidenceKeys(w), implementationDrift(w), unwiredSignals(w), pseudoSignals(), unweightedGates(w)}
}

// unlisted takes a signal's evidence out of the tree and the manifest.
func unlisted(signal string) []fixtures.Edit {
	return []fixtures.Edit{fixtures.Remove(evidenceFile(signal)), fixtures.Delete(manifestFile, "/members/verifiers/"+signal)}
}

// unsealed takes it out of the receipt too.
func withoutEvidence(bundle fixtures.Bundle, signal string) fixtures.Bundle {
	return bundle.Alter(unlisted(signal)...).Alter(fixtures.Delete(receiptFile, "/verification_evidence/"+signal)).Reseal(fixtures.EpisodeID)
}

func evidenceKeys(w wired) Law {
	const checks = "artifacts signals"
	// Listed, sealed and present, but called for by neither the task nor the reward.
	uncalledFor := fixtures.Episode().NotApplicable("review").
		With(fixtures.Delete(taskFile, "/verifier_plan/not_applicable/2"), fixtures.Delete(receiptFile, "/verification/review"), fixtures.Delete(receiptFile, "/verifier_versions/review"))
	twoUnwired := fixtures.Episode().NotApplicable("lint").NotApplicable("style")
	return Law{
		ID: "evidence.keys", Level: Core,
		Rule: "The manifest's and the receipt's evidence keys are exactly the evidence signals: none missing, extra or swapped.",
		Why:  "A loop over the evidence that is there never notices the evidence that is not.",
		Origin: []string{
			"test_missing_evidence_member_rejected", "test_missing_verifier_evidence_rejected",
			"test_missing_verifier_manifest_entry_rejected", "test_extra_verifier_evidence_rejected",
		},
		Cases: []Case{
			closes("not-applicable-signals", twoUnwired),
			mismatch("file-missing", "tree "+checks, altered(fixtures.Remove(evidenceFile(w.first)))),
			mismatch("manifest-entry-missing", "tree "+checks, altered(fixtures.Delete(manifestFile, "/members/verifiers/"+w.first))),
			mismatch("file-and-entry-missing", checks, altered(unlisted(w.first)...)),
			mismatch("receipt-entry-missing", checks+derived, altered(fixtures.Delete(receiptFile, "/verification_evidence/"+w.first)).Reseal(fixtures.EpisodeID)),
			mismatch("missing-everywhere", checks+derived, withoutEvidence(fixtures.Episode(), w.first)),
			mismatch("unwired-file-and-entry-missing", checks, twoUnwired.Alter(unlisted("style")...)),
			mismatch("extra-in-manifest", "artifacts", uncalledFor.Alter(fixtures.Delete(receiptFile, "/verification_evidence/review")).Reseal(fixtures.EpisodeID)),
			mismatch("extra-everywhere", checks+derived, uncalledFor),
			mismatch("swapped", checks, twoUnwired.Alter(
				fixtures.Set(manifestFile, "/members/verifiers/lint", evidenceFile("style")), fixtures.Set(manifestFile, "/members/verifiers/style", evidenceFile("lint")))),
			mismatch("names-another-signal", checks+derived, twoUnwired.With(fixtures.Set(evidenceFile("lint"), "/signal", "style"))),
		},
	}
}

func implementationDrift(w wired) Law {
	pointer := "/verifier_versions/" + w.first + "/implementation"
	drifted := func(words string, change func(string) string) fixtures.Edit {
		return changeText(receiptFile, pointer, change).As(words)
	}
	longer := drifted("appended 1 to the implementation string of "+w.first, func(s string) string { return s + "1" })
	shorter := drifted("cut the last character off the implementation string of "+w.first, func(s string) string { return s[:len(s)-1] })
	restored := drifted("took the 1 off again, and resealed nothing", func(s string) string { return s[:len(s)-1] })
	return Law{
		ID: "versions.drift", Level: Core,
		Rule:   "A signal sealed under an implementation string that is not available here is unavailable, and the string is part of the id.",
		Why:    "Another implementation may judge otherwise. Closing would vouch for what was not replayed, and mismatch would accuse an honest bundle.",
		Origin: []string{"test_verifier_implementation_drift_is_unavailable", "test_forge_version_string_enters_episode_id"},
		Cases: allNeeding(hasSignal(w.first),
			unavailable("other-string", fixtures.Episode().SealedUnder(w.first, "elsewhere.impl.v9")),
			unavailable("longer-string", sealedWith(longer)),
			unavailable("shorter-string", sealedWith(shorter)),
			unavailable("other-judgement", fixtures.Episode().SealedUnder(w.first, "elsewhere.impl.v9").Judged(w.first, "fail")),
			unavailable("foreign-signal", fixtures.Episode().Weight("zeal", 0.5).SealedUnder("zeal", "elsewhere.zeal.v1")),
			unavailable("string-of-another-signal", fixtures.Episode().Weight("zeal", 0.5).SealedUnder("zeal", cmp.Or(w.strings[w.first], fixtures.DefaultStrings()[w.first]))),
			mismatch("string-changed-unsealed", "episode_id", sealedWith(longer).Alter(restored)),
			refused("beside-a-tamper", sealedWith(longer).Alter(flipLastByte(notesFile))),
			refused("false-contract", lie(fixtures.Episode(), "/verifier_versions/"+w.first+"/contract", "acme.contract.v1")),
			refused("entry-missing", altered(fixtures.Delete(receiptFile, "/verifier_versions/"+w.first)).Reseal(fixtures.EpisodeID)),
			refused("entry-extra", lie(fixtures.Episode(), "/verifier_versions/review", jsonObject{"contract": nil, "implementation": nil})),
		),
	}
}

func unwiredSignals(w wired) Law {
	listed := fixtures.Episode().Weights(jsonObject{"lint": 0.5}).NotApplicable(w.first)
	return Law{
		ID: "versions.unwired", Level: Core,
		Rule: "The sealed implementation alone says whether a signal is wired: with none it is not applicable, even when a verifier is at hand, and with one it is replayed.",
		Why:  "Replay must give what the evaluation gave, whatever has been installed since. And no verifier means no pass.",
		Cases: []Case{
			closes("verifier-at-hand", fixtures.Episode().SealedUnder(w.first, "")),
			closes("no-verifier-anywhere", fixtures.Episode().Weight("lint", 0.5)),
			closes("wired-though-listed-not-applicable", listed),
			mismatch("wired-but-sealed-not-applicable", replayed, listed.Failing(w.first).Judged(w.first, "not_applicable")),
			mismatch("claims-to-pass", replayed, fixtures.Episode().Weight("lint", 0.5).Judged("lint", "pass")),
			refused("claims-the-pass-at-hand", fixtures.Episode().SealedUnder(w.first, "").Judged(w.first, "pass")).needing(hasSignal(w.first)),
		},
	}
}

func pseudoSignals() Law {
	const checks = "signal_keys signals" + derived
	return Law{
		ID: "signals.pseudo", Level: Core,
		Rule:   "The pseudo-signals native and oracle are in every receipt, as not_applicable.",
		Why:    "They name stronger kinds of checking that never ran here, so a receipt must not be able to claim them.",
		Origin: []string{"test_native_oracle_state_tamper_rejected"},
		Cases: []Case{
			closes("not-in-the-plan", sealedWith(fixtures.Set(taskFile, "/verifier_plan/not_applicable", []any{}))),
			mismatch("native-passes", checks, lie(fixtures.Episode(), "/verification/native", "pass")),
			mismatch("oracle-passes", checks, lie(fixtures.Episode(), "/verification/oracle", "pass")),
			mismatch("native-missing", checks, altered(fixtures.Delete(receiptFile, "/verification/native")).Reseal(fixtures.EpisodeID)),
			mismatch("oracle-missing", checks, altered(fixtures.Delete(receiptFile, "/verification/oracle")).Reseal(fixtures.EpisodeID)),
		},
	}
}

func unweightedGates(w wired) Law {
	gate := w.first
	gated := fixtures.Episode().Weights(jsonObject{w.second: 0.5}).Require(gate)
	// With nothing scored, these also run on an implementation that has one verifier.
	alone := fixtures.Episode().Weights(jsonObject{"lint": 0.5}).Require(gate)
	return Law{
		ID: "gates.unweighted", Level: Core,
		Rule: "A required signal with no weight is sealed and replayed in full, can drift, and does not move the reward.",
		Why:  "A gate is often the check that matters most, and a loop over the reward's signals skips it.",
		Origin: []string{
			"test_required_unweighted_gate_is_fully_sealed", "test_unweighted_gate_implementation_drift_is_unavailable",
			"test_unweighted_gate_evidence_tamper_rejected", "test_unweighted_gate_does_not_change_reward",
		},
		Cases: []Case{
			identified("passes", gated.Scores(0.5, "ok")),
			identified("fails", gated.Failing(gate).Scores(0.5, "ok")),
			closes("nothing-else-passes", alone.Scores(0.0, "ok")),
			unavailable("drifts", alone.SealedUnder(gate, "elsewhere.impl.v9")),
			mismatch("evidence-edited", "artifacts signals", alone.Failing(gate).Alter(fixtures.Set(evidenceFile(gate), "/state", "pass"))),
			mismatch("false-pass", replayed, alone.Failing(gate).Judged(gate, "pass")),
			mismatch("evidence-missing", "artifacts signals"+derived, withoutEvidence(alone, gate)),
			mismatch("failure-zeroes-the-reward", "reward"+derived, gated.Failing(gate).Scores(0.0, "ok")),
			refused("claims-a-contract", lie(alone, "/verifier_versions/"+gate+"/contract", "acme.contract.v1")),
		},
	}
}
