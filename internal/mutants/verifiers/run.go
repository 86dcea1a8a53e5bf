package verifiers

import (
	"maps"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/verify"
)

// judgingRun decides on run failure from a changed run, while the facts stay the stored ones.
func judgingRun(change func(*episode.Episode)) Flaw {
	return both(before("derive", func(b *verify.Bundle) { change(&b.Episode) }), trusting("execution_facts", "agent_process"))
}

// assumingLocal derives as if the runner were the local one whenever assume says so, and then copies the stored facts.
func assumingLocal(assume func(facts any) bool) Flaw {
	return both(around("derive", func(b *verify.Bundle, sound func(*verify.Bundle) error) error {
		if stored := b.Receipt; assume(stored["execution_facts"]) {
			defer func() { b.Receipt = stored }()
			b.Receipt = maps.Clone(stored)
			b.Receipt["execution_facts"] = canon.Object{"runner": canon.Object{"profile": episode.TrustedLocal}}
		}
		return sound(b)
	}), trusting("execution_facts"))
}

func runMutants() []Mutant {
	return []Mutant{
		mutant("run.failure", "ignores truncated stderr", judgingRun(func(e *episode.Episode) { e.Process.StderrTruncated = false })),
		mutant("run.failure", "reads a null exit code as 0", judgingRun(func(e *episode.Episode) {
			if e.Process.ExitCode == nil {
				e.Process.ExitCode = new(0)
			}
		})),
		mutant("run.failure", "takes only a positive exit code for failure", judgingRun(func(e *episode.Episode) {
			if e.Process.ExitCode != nil {
				e.Process.ExitCode = new(max(*e.Process.ExitCode, 0))
			}
		})),
		mutant("run.failure", "never reads allowed_exit_codes", planning(func(plan *episode.Plan) { plan.AllowedExits = []int{0} })),
		mutant("run.failure", "always allows exit code 0", planning(func(plan *episode.Plan) { plan.AllowedExits = append(plan.AllowedExits, 0) })),
		mutant("run.failure", "does not run the verifiers after a failure", before("derive", func(b *verify.Bundle) {
			if code := b.Episode.Process.ExitCode; code != nil && *code == 1 {
				clear(b.Episode.Judgements)
			}
		})),
		mutant("run.submission", "takes a submission for a timeout", assumingLocal(func(facts any) bool { return canon.Get(facts, "runner", "profile") == episode.Submission })),
		mutant("run.known-runner", "derives nothing from null facts", assumingLocal(func(facts any) bool { return facts == nil })),
		mutant("run.known-runner", "copies an unknown runner's sandbox", assumingLocal(func(facts any) bool {
			profile := canon.Get(facts, "runner", "profile")
			return profile != nil && profile != episode.Submission
		})),
	}
}
