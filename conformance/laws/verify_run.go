package laws

import "github.com/evidencekit/evidencekit/fixtures"

func runLaws() []Law { return []Law{policyViolations(), runFailures(), submissions(), knownRunner()} }

func policyViolations() Law {
	authentic := fixtures.Episode().Violations("etc/passwd", "outside.txt").Scores(0.0, "invalid")
	return Law{
		ID: "run.violations", Level: Core,
		Rule:   "An authentic policy violation closes, as invalid with reward 0.0. Hiding it is a mismatch.",
		Why:    "Closed means that the record is true, not that the agent behaved. A cheat must stay on the record.",
		Origin: []string{"test_authentic_tampered_episode_reverifies_invalid", "test_policy_violation_bytes_match_trace_digest"},
		Cases: []Case{
			identified("authentic", authentic),
			closes("list-respelled", authentic.Alter(fixtures.Write(violationsFile, `[ "etc\/passwd",   "outside.txt" ]`))),
			mismatch("list-emptied", "artifacts"+replayed, fixtures.Episode().Violations("outside.txt").Alter(fixtures.Write(violationsFile, "[]\n"))),
			mismatch("list-shortened", "artifacts", authentic.Alter(fixtures.Delete(violationsFile, "/1"))),
			mismatch("list-invented", "artifacts"+replayed, fixtures.Episode().Scores(0.0, "invalid").Alter(fixtures.Set(violationsFile, "/-", "outside.txt"))),
			mismatch("scored-as-valid", "reward"+derived, fixtures.Episode().Violations("outside.txt")),
			mismatch("scored-as-null", "reward"+derived, authentic.Scores(nil, "invalid")),
		},
	}
}

func runFailures() Law {
	allowing := func(b fixtures.Bundle, codes ...any) fixtures.Bundle {
		return b.With(fixtures.Set(taskFile, "/agent_run_policy/allowed_exit_codes", codes))
	}
	plain := fixtures.Episode()
	return Law{
		ID: "run.failure", Level: Core,
		Rule: "After a timeout, an exit code that is not allowed or truncated output, every evidence signal is error and keeps its detail.",
		Why:  "What a broken run left behind is not the agent's answer, and must not earn a reward.",
		Cases: []Case{
			closes("exit-code", plain.Exit(1).RunFailed()),
			closes("killed", plain.Exit(-9).RunFailed()),
			closes("timeout", plain.TimedOut().RunFailed()),
			closes("stdout-truncated", plain.Truncated("stdout").RunFailed()),
			closes("stderr-truncated", plain.Truncated("stderr").RunFailed()),
			closes("details-kept", plain.NoPatch().NoFinding().Exit(1).RunFailed()),
			closes("unwired-signal-too", plain.NotApplicable("lint").Exit(1).RunFailed()),
			closes("allowed-exit-code", allowing(plain.Exit(3), 0, 3)),
			closes("zero-not-allowed", allowing(plain.RunFailed(), 3)),
			mismatch("exit-code-scored", replayed, plain.Exit(1)),
			mismatch("timeout-scored", replayed, plain.TimedOut()),
			mismatch("stdout-truncation-scored", replayed, plain.Truncated("stdout")),
			mismatch("stderr-truncation-scored", replayed, plain.Truncated("stderr")),
			mismatch("failure-invented", replayed, plain.RunFailed()),
		},
	}
}

func submissions() Law {
	submitted := fixtures.Episode().Submitted()
	return Law{
		ID: "run.submission", Level: Core,
		Rule: "A remote submission ran nothing: its null exit code is no timeout, and its sandbox is not applicable.",
		Why:  "Treating it as a local run either refuses every submission or lets one claim a run that nobody watched.",
		Cases: []Case{
			closes("honest", submitted),
			mismatch("claims-a-sandbox", derived, lie(submitted, "/execution_facts/sandbox/filesystem", "observed")),
			mismatch("claims-to-have-run", derived, lie(submitted, "/execution_facts/agent_process/termination", "exited")),
		},
	}
}

func knownRunner() Law {
	stranger := sealedWith(fixtures.Set(receiptFile, "/execution_facts/runner/profile", "acme.fortress.v1"))
	return Law{
		ID: "run.known-runner", Level: Hardened,
		Rule: "A receipt with no execution facts, or with an unknown runner, never closes.",
		Why:  "The report says that the sandbox was derived again. For a runner that the verifier does not know, it was only copied.",
		Cases: []Case{
			refused("null-facts", lie(fixtures.Episode(), "/execution_facts", nil)),
			refused("empty-facts", lie(fixtures.Episode(), "/execution_facts", jsonObject{})),
			refused("no-runner", sealedWith(fixtures.Delete(receiptFile, "/execution_facts/runner"))),
			refused("unknown-runner", stranger),
			refused("unknown-runner-claims-enforcement", lie(stranger, "/execution_facts/sandbox", jsonObject{"filesystem": "enforced", "network": "denied"})),
		},
	}
}
