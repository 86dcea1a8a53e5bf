package laws

import (
	"os"
	"os/exec"

	"github.com/evidencekit/evidencekit/fixtures"
	"github.com/evidencekit/evidencekit/matchers"
)

// testsLaws are the laws of suite verify that need the tests verifier.
func testsLaws() []Law {
	all := []Law{testsReplay(), testsLies(), testsDrift(), testsEnvironment(), testsFreshCopies(), testsPlanV2(), testsAfterClosure(), testsModes()}
	for _, law := range all {
		for i, c := range law.Cases {
			law.Cases[i].needs = append([]capability{testsDeclared()}, c.needs...)
		}
	}
	return all
}

func testsReplay() Law {
	law := Law{
		ID: "tests.replay", Level: Core,
		Rule: "An honest bundle closes whatever its tests did: passed, failed, timed out or could not run.",
		Why:  "The state and every record are sealed, so a replay that differs in any detail accuses an honest episode.",
	}
	for _, story := range testStories() {
		law.Cases = append(law.Cases, closes(story.name, story.episode))
	}
	sees := shellTest("[ -f new/file.txt ] && echo created; [ -f NOTES ] || echo deleted; :")
	const reshapes = "--- /dev/null\n+++ b/new/file.txt\n@@ -0,0 +1 @@\n+new\n--- a/NOTES\n+++ /dev/null\n@@ -1 +0,0 @@\n-old\n"
	law.Cases = append(law.Cases,
		closes("files-created-and-deleted", testsSeal(withTestPlan(fixtures.Episode().File("NOTES", "old\n").Patch(reshapes), testPlan(sees)), "pass", "",
			[]any{sees.succeeds()}, []any{sees.exits(0, "created\ndeleted\n", "")})),
		closes("run-failure", passingTests().Exit(1).RunFailed()),
		closes("no-plan", fixtures.Episode().NotApplicable("tests").Judged("tests", "not_applicable")),
	)
	return law
}

func testsLies() Law {
	plain, before, after, fine := fixtures.Episode(), retriesAre("5"), retriesAre("3"), shellTest(":")
	silenced := func(script string) fixtures.Bundle {
		return testsPass(plain, testPlan(shellTest(script)), shellTest(script))
	}
	return Law{
		ID: "tests.false-evidence", Level: Core,
		Rule: "Test evidence that running the plan again does not give is a mismatch, however well it is resealed.",
		Why:  "Anybody can write that the tests passed; only running them shows it.",
		Cases: []Case{
			mismatch("patched-fails", replayed, testsPass(plain, testPlan(fine, before), fine, before)),
			mismatch("baseline-fails", replayed, testsPass(plain, testPlan(after), after)),
			mismatch("no-patch", replayed, testsPass(plain.NoPatch(), testPlan(fine), fine)),
			mismatch("command-left-out", replayed, testsPass(plain, testPlan(fine, shellTest("exit 0")), fine)),
			mismatch("other-stdout", replayed, silenced("echo")),
			mismatch("other-stderr", replayed, silenced("echo >&2")),
			mismatch("other-exit-code", replayed, testsSeal(withTestPlan(plain, testPlan(before)), "fail", testsPatchedUnmet,
				[]any{before.succeeds()}, []any{before.exits(2, "", "")})),
			mismatch("failure-as-error", replayed, testsSeal(withTestPlan(plain, testPlan(before)), "error", "patched run failed",
				[]any{before.succeeds()}, []any{before.breaks("TimeoutExpired")})),
		},
	}
}

func testsDrift() Law {
	return Law{
		ID: "tests.drift", Level: Core,
		Rule:  "Tests sealed under another implementation string are unavailable.",
		Why:   "Another runner may rightly give other evidence, so neither closing nor accusing is honest.",
		Cases: []Case{unavailable("other-string", passingTests().SealedUnder("tests", "elsewhere.tests-impl.v9"))},
	}
}

func testsEnvironment() Law {
	lists := testCommand{argv: []string{"env"}}
	sees := func(environment map[string]any, stdout string) fixtures.Bundle {
		records := []any{lists.exits(0, stdout, "")}
		return testsSeal(withTestPlan(fixtures.Episode(), testPlanIn(environment, lists)), "pass", "", records, records)
	}
	echoes, inDocs := testCommand{argv: []string{"echo", "$HOME", "*", "a;b"}}, testCommand{argv: []string{"test", "-f", "limits.md"}, cwd: "docs"}
	echoed := []any{echoes.exits(0, "$HOME * a;b\n", "")}
	return Law{
		ID: "tests.environment", Level: Core,
		Rule: "Test commands run without a shell, in their cwd, with only the plan's environment less PATH.",
		Why:  "Whatever else they see differs between hosts, and hands the verifier's secrets to a stranger's code.",
		Cases: []Case{
			closes("empty", sees(map[string]any{}, "")),
			closes("sealed-less-path", sees(map[string]any{"MODE": "a b", "PATH": "/nowhere"}, "MODE=a b\n")),
			closes("no-shell", testsSeal(withTestPlan(fixtures.Episode(), testPlan(echoes)), "pass", "", echoed, echoed)),
			closes("cwd", testsPass(fixtures.Episode(), testPlan(inDocs), inDocs)),
		},
	}
}

func testsFreshCopies() Law {
	dirties, findsDirt := shellTest("[ ! -e dirt ] && : > dirt && echo more >> NOTES"), shellTest("[ -e dirt ]")
	episode := testsPass(fixtures.Episode(), testPlan(dirties, findsDirt), dirties, findsDirt)
	return Law{
		ID: "tests.fresh-copies", Level: Core,
		Rule: "Each phase runs in one fresh copy of the subject, and never in the bundle.",
		Why:  "What the baseline leaves would decide the patched run, and tests that write would spoil the evidence.",
		Cases: []Case{
			closes("one-for-each-phase", episode),
			try("bundle-untouched", func(t *trial) {
				dir := t.buildBundle(episode).Dir
				t.must(fixtures.Copy(dir, t.path("before")))
				t.expectOutcome(t.impl.Verifier, dir, "closed")
				t.Expect(dir).To(matchers.EqualTree(t.path("before")))
			}),
		},
	}
}

func testsPlanV2() Law {
	// It exits with the count of retries: 5 before the patch and 3 after it.
	counting := func(baseline, patched []any) (fixtures.Bundle, []any, []any) {
		command := testCommand{tool: "python3", argv: []string{"-S", "-c", "raise SystemExit(int(open('service.conf').read().split()[1][-1]))", "/kept/whole"},
			allowed: map[string][]any{"baseline": baseline, "patched": patched}}
		before, after := command.exits(5, "", ""), command.exits(3, "", "")
		before["expected_exit_codes"], after["expected_exit_codes"] = baseline, patched
		return withTestPlan(fixtures.Episode(), testPlan(command)), []any{before}, []any{after}
	}
	met, metBefore, metAfter := counting([]any{5, 1}, []any{3})
	unmet, unmetBefore, unmetAfter := counting([]any{5}, []any{5})
	python := capability{name: "python3", missing: func(*trial) string {
		_, err := exec.LookPath("python3")
		return unless(err == nil, "a v2 plan needs python3 on PATH")
	}}
	return Law{
		ID: "tests.plan-v2", Level: Core,
		Rule: "Under a v2 plan a command names a tool, and each phase has its own allowed exit codes.",
		Why:  "That is how a task says that a test must fail before the patch and pass after it.",
		Cases: allNeeding(python,
			closes("both-met", testsSeal(met, "pass", "", metBefore, metAfter)),
			closes("patched-unmet", testsSeal(unmet, "fail", testsPatchedUnmet, unmetBefore, unmetAfter)),
			mismatch("unmet-sealed-as-pass", replayed, testsSeal(unmet, "pass", "", unmetBefore, unmetAfter)),
		),
	}
}

func testsAfterClosure() Law {
	marks := shellTest(`: > "$MARK"`)
	honest := testsPass(fixtures.Episode(), markingPlan(marks), marks)
	runs := func(name string, bundle fixtures.Bundle, want bool, outcome string) Case {
		return try(name, func(t *trial) {
			t.expectOutcome(t.impl.Verifier, t.buildBundle(bundle).Dir, outcome)
			if _, err := os.Stat(t.path("mark")); want && err != nil {
				t.failf("expected: the test command runs\nobserved: it closed the bundle without running it")
			} else if !want && err == nil {
				t.failf("expected: no test command runs\nobserved: it ran the command of a bundle that it then refused")
			}
		})
	}
	withheld := func(name string, bundle fixtures.Bundle) Case { return runs(name, bundle, false, "mismatch") }
	return Law{
		ID: "tests.after-closure", Level: Hardened,
		Rule: "No test command runs from a bundle whose tree or closure fails.",
		Why:  "Someone who trusts a task's id would otherwise run whatever a forger put under it.",
		Cases: []Case{
			withheld("false-task-id", honest.Alter(fixtures.Set(taskFile, "/test_plan/commands/0/argv/2", `: > "$MARK"; :`))),
			withheld("false-binding", honest.Alter(offByOneDigit(taskFile, "/reward_id")).Reseal(fixtures.RecordIDs)),
			withheld("altered-subject", honest.Alter(flipLastByte(notesFile))),
			withheld("extra-file", honest.Alter(fixtures.Write("evidence/.extra", "!"))),
			runs("honest", honest, true, "closed"),
		},
	}
}

func testsModes() Law {
	plain := testCommand{argv: []string{"test", "!", "-x", "run.sh"}}
	return Law{
		ID: "tests.quirk-modes", Level: Hardened,
		Rule: "Under the original's string, test commands see every file with mode 0644.",
		Why:  "The string promises the same evidence for the same input, quirks included.",
		Cases: []Case{
			closes("executable", testsPass(fixtures.Episode().File("run.sh", "#!/bin/sh\n").Mode("run.sh", 0o755), testPlan(plain), plain)).
				needing(capability{name: "quirks:tests", missing: func(t *trial) string {
					return unless(t.impl.Strings["tests"] == "traaviis.tests-impl.v1", "quirks bind only the original's string for tests")
				}}),
		},
	}
}
