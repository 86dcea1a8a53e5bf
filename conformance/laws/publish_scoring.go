package laws

import (
	"path/filepath"
	"slices"

	"github.com/evidencekit/evidencekit/fixtures"
)

// publishScoringLaws are about the states and the reward that a writer seals.
func publishScoringLaws(w wired) []Law {
	return []Law{publishGate(w), publishScore(w), publishTests(), publishWeightOrder(w)}
}

func publishGate(w wired) Law {
	gated := fixtures.Episode().Weights(map[string]any{w.first: 1.0}).Require(w.second)
	return Law{
		ID: "publish.gate", Level: Core,
		Rule:   "An unweighted gate is judged and sealed, so its state moves the id and not the reward.",
		Why:    "A gate that the receipt leaves out can fail unseen.",
		Origin: []string{"test_unweighted_gate_state_change_moves_episode_id"},
		Cases: []Case{
			evaluating("state-moves-the-id", gated.Scores(1.0, "ok").Task(), func(e *evaluation) {
				passing, failing := e.publishes(), newEvaluation(e.trial, "failing", gated.Failing(w.second).Scores(1.0, "ok").Task()).publishes()
				if filepath.Base(passing) == filepath.Base(failing) {
					e.failf("expected: another id when the gate fails\nobserved: %s both times", filepath.Base(passing))
				}
			}),
			publishing("capped", gated.Failing(w.second).Cap(w.second, "fail", 0.25).Scores(0.25, "ok").Task()),
		},
	}
}

func publishScore(w wired) Law {
	two := fixtures.Episode().Weights(map[string]any{w.first: 0.75, w.second: 2})
	return Law{
		ID: "publish.score", Level: Core,
		Rule: "The receipt seals the reward and status that the format's scoring gives.",
		Why:  "A writer and a verifier that share a scoring mistake agree with each other and with nobody else.",
		Cases: []Case{
			publishing("sum-is-a-float", two.Failing(w.first).Scores(2.0, "ok").Task()),
			publishing("second-cap", two.Cap(w.first, "pass", 2.5).Cap(w.second, "pass", 1).Scores(1.0, "ok").Task()),
			publishing("cap-not-met", two.Cap(w.first, "fail", 0).Scores(2.75, "ok").Task()),
			publishing("required-pseudo-signal", fixtures.Episode().Require("oracle").Scores(nil, "invalid").Task()),
		},
	}
}

func publishTests() Law {
	law := Law{
		ID: "publish.tests", Level: Core,
		Rule: "The tests verifier runs the task's plan before and after the patch, and what it saw is sealed.",
		Why:  "Its evidence is all that tells a fix from a regression, and a broken baseline from either.",
	}
	for _, story := range testStories() {
		law.Cases = append(law.Cases, publishing(story.name, story.episode.Task()).needing(testsDeclared()))
	}
	return law
}

func publishWeightOrder(w wired) Law {
	// 0.1+0.2+0.3 and 0.3+0.2+0.1 are different floats.
	signals := slices.Sorted(slices.Values([]string{w.first, w.second, w.third}))
	task := fixtures.Episode().Weights(map[string]any{signals[0]: 0.1, signals[1]: 0.2, signals[2]: 0.3}).Scores(0.6000000000000001, "ok").Task()
	return Law{
		ID: "publish.weight-order", Level: Hardened,
		Rule: "Weights are added in signal id order, whatever their order in reward.json.",
		Why:  "Key order is not sealed, so a sum that depends on it gives one task two rewards.",
		Cases: []Case{
			publishing("reversed", task.Alter(reverseKeys(rewardFile))),
			publishing("sorted", task),
		},
	}
}
