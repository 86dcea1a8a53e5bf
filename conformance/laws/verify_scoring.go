package laws

import "github.com/evidencekit/evidencekit/fixtures"

func scoringLaws(w wired) []Law {
	return []Law{weightedSum(w), scoringRows(), rewardCaps(w), sumOrder(), numericWeights(w)}
}

// tenths sum to 0.6000000000000001 in signal id order, and to 0.6 in the reverse.
func tenths() fixtures.Bundle {
	return fixtures.Episode().Weights(jsonObject{"citations": 0.1, "finding_completeness": 0.2, "patch": 0.3})
}

func weightedSum(w wired) Law {
	one := func(weight any) fixtures.Bundle { return fixtures.Episode().Weights(jsonObject{w.first: weight}) }
	two := func(first, second any) fixtures.Bundle {
		return fixtures.Episode().Weights(jsonObject{w.first: first, w.second: second})
	}
	return Law{
		ID: "scoring.sum", Level: Core,
		Rule: "The reward is the plain float sum of the weights of the signals that passed.",
		Why:  "Rounding, clamping or normalising gives another number, and so refuses honest bundles and closes false ones.",
		Cases: []Case{
			closes("one-of-two-fails", two(0.5, 0.25).Failing(w.first).Scores(0.25, "ok")),
			closes("none-passes", one(0.5).Failing(w.first).Scores(0.0, "ok")),
			closes("unwired-adds-nothing", one(0.5).Weight("lint", 0.25).Scores(0.5, "ok")),
			closes("integer-weight", one(1).Scores(1.0, "ok")),
			closes("zero-weight", one(0).Scores(0.0, "ok")),
			closes("above-one", one(2.5).Scores(2.5, "ok")),
			closes("negative", one(-0.5).Scores(-0.5, "ok")),
			closes("tiny", one(1e-07).Scores(1e-07, "ok")),
			closes("not-rounded", two(0.1, 0.2).Scores(0.30000000000000004, "ok")),
			closes("not-compensated", tenths().Scores(0.6000000000000001, "ok")),
			mismatch("rounded", "reward"+derived, two(0.1, 0.2).Scores(0.3, "ok")),
			mismatch("failure-counted", "reward"+derived, one(0.5).Failing(w.first).Scores(0.5, "ok")),
			mismatch("unwired-counted", "reward"+derived, one(0.5).Weight("lint", 0.25).Scores(0.75, "ok")),
		},
	}
}

func scoringRows() Law {
	violated, failed := fixtures.Episode().Violations("outside.txt"), fixtures.Episode().Exit(3).RunFailed()
	return Law{
		ID: "scoring.rows", Level: Core,
		Rule: "The first row that applies decides: violations give 0.0, then any error gives null, then a required signal that is not applicable gives null.",
		Why:  "In another order, an agent that cheats can crash on purpose and have its zero dropped from the average.",
		Cases: []Case{
			closes("required-pseudo-signal", fixtures.Episode().Require("native").Scores(nil, "invalid")),
			closes("violation-before-error", failed.Violations("outside.txt").Scores(0.0, "invalid")),
			closes("violation-before-not-applicable", violated.Require("oracle").Scores(0.0, "invalid")),
			closes("error-before-not-applicable", failed.Require("native").Scores(nil, "error")),
			mismatch("required-pseudo-signal-ignored", "reward"+derived, fixtures.Episode().Require("native")),
			mismatch("required-unwired-signal-ignored", "reward"+derived, fixtures.Episode().Require("lint")),
			mismatch("error-hides-violation", "reward"+derived, failed.Violations("outside.txt")),
			mismatch("error-scored-zero", "reward"+derived, failed.Scores(0.0, "error")),
		},
	}
}

func rewardCaps(w wired) Law {
	signal := w.first
	passing := fixtures.Episode().Weights(jsonObject{signal: 0.75})
	gateFails := fixtures.Episode().Weights(jsonObject{w.second: 0.75}).Require(signal).Failing(signal)
	return Law{
		ID: "scoring.caps", Level: Core,
		Rule: "Each cap whose signal is in the named state lowers the reward to at most its reward_max, as a float.",
		Why:  "Caps are how a failed gate costs reward. One that is skipped pays in full for broken work.",
		Cases: []Case{
			closes("on-a-failed-gate", gateFails.Cap(signal, "fail", 0.25).Scores(0.25, "ok")),
			closes("on-a-pass", passing.Cap(signal, "pass", 0.5).Scores(0.5, "ok")),
			closes("on-an-unwired-signal", passing.NotApplicable("lint").Cap("lint", "not_applicable", 0.5).Scores(0.5, "ok")),
			closes("other-state", passing.Cap(signal, "fail", 0.25).Scores(0.75, "ok")),
			closes("never-raises", passing.Cap(signal, "pass", 0.875).Scores(0.75, "ok")),
			closes("integer-zero", passing.Cap(signal, "pass", 0).Scores(0.0, "ok")),
			closes("second-is-lower", passing.Cap(signal, "pass", 0.5).Cap(signal, "pass", 0.25).Scores(0.25, "ok")),
			closes("first-is-lower", passing.Cap(signal, "pass", 0.25).Cap(signal, "pass", 0.5).Scores(0.25, "ok")),
			closes("not-on-a-violation", passing.Cap(signal, "pass", -1.0).Violations("outside.txt").Scores(0.0, "invalid")),
			mismatch("ignored", "reward"+derived, gateFails.Cap(signal, "fail", 0.25).Scores(0.75, "ok")),
			mismatch("second-ignored", "reward"+derived, passing.Cap(signal, "pass", 0.5).Cap(signal, "pass", 0.25).Scores(0.5, "ok")),
		},
	}
}

func sumOrder() Law {
	return Law{
		ID: "scoring.key-order", Level: Hardened,
		Rule: "Weights are added in signal id order, whatever their order in the file.",
		Why:  "Float addition depends on order and ids do not, so reformatting reward.json would change the reward of one and the same episode.",
		Cases: []Case{
			closes("reversed", tenths().Scores(0.6000000000000001, "ok").Alter(reverseKeys(rewardFile))),
			mismatch("summed-in-file-order", "reward"+derived, tenths().Scores(0.6, "ok").Alter(reverseKeys(rewardFile))),
		},
	}
}

func numericWeights(w wired) Law {
	weighing := func(weight any, lenient float64) fixtures.Bundle {
		return fixtures.Episode().Weights(jsonObject{w.first: weight}).Scores(lenient, "ok")
	}
	passing := fixtures.Episode().Weights(jsonObject{w.first: 0.75})
	return Law{
		ID: "scoring.numbers-only", Level: Hardened,
		Rule: "A weight or a cap that is no JSON number is refused.",
		Why:  "Each language coerces text, booleans and nothing in its own way, so the reward would depend on the verifier.",
		Cases: []Case{
			refused("weight-as-text", weighing("0.5", 0.5)),
			refused("weight-true", weighing(true, 1)),
			refused("weight-null", weighing(nil, 0)),
			refused("weight-missing", weighing(0.5, 0).With(fixtures.Delete(rewardFile, "/signals/"+w.first+"/weight"))),
			refused("cap-as-text", passing.Cap(w.first, "pass", "0.25").Scores(0.25, "ok")),
			refused("cap-null", passing.Cap(w.first, "pass", nil).Scores(0.0, "ok")),
		},
	}
}
