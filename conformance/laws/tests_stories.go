package laws

import (
	"cmp"
	"strings"

	"github.com/evidencekit/evidencekit/fixtures"
	"github.com/evidencekit/evidencekit/internal/canon"
)

// Suites verify and publish both meet the tests verifier. This file declares what it must seal.

func testsDeclared() capability {
	return capability{name: "tests", missing: func(t *trial) string {
		return cmp.Or(unless(t.impl.Strings["tests"] != "", "the implementation declares no tests verifier (--impl tests=STRING)"), posix().missing(t))
	}}
}

// testCommand is one command of a plan: an argv or, under a v2 plan, a tool and its args.
type testCommand struct {
	argv    []string
	tool    string
	cwd     string
	timeout float64
	// allowed holds allowed_exit_codes, by phase.
	allowed map[string][]any
}

func shellTest(script string) testCommand {
	return testCommand{argv: []string{"/bin/sh", "-c", script}}
}

func (c testCommand) planned() map[string]any {
	entry := map[string]any{"argv": c.argv}
	if c.tool != "" {
		entry = map[string]any{"tool": c.tool, "args": c.argv}
	}
	if c.cwd != "" {
		entry["cwd"] = c.cwd
	}
	if c.timeout != 0 {
		entry["timeout_seconds"] = c.timeout
	}
	for phase, codes := range c.allowed {
		entry[phase] = map[string]any{"allowed_exit_codes": codes}
	}
	return entry
}

func (c testCommand) id() string {
	identity := canon.Object{"tool": c.tool, "args": canon.List(c.argv...)}
	if c.tool == "" {
		identity = canon.Object{"argv": canon.List(append([]string{strings.TrimPrefix(c.argv[0], "/bin/")}, c.argv[1:]...)...)}
	}
	identity["cwd"] = cmp.Or(c.cwd, ".")
	return canon.Encoder(canon.Append).ID("cmd", identity)
}

// testRecord is what the evidence says of one run of a command.
type testRecord = map[string]any

func (c testCommand) exits(code int, stdout, stderr string) testRecord {
	return testRecord{
		"command_id": c.id(), "expected_exit_codes": []any{0}, "exit_code": code,
		"stdout_digest": canon.Digest([]byte(stdout)), "stderr_digest": canon.Digest([]byte(stderr)),
	}
}

func (c testCommand) succeeds() testRecord { return c.exits(0, "", "") }

func (c testCommand) breaks(cause string) testRecord {
	return testRecord{"command_id": c.id(), "expected_exit_codes": []any{0}, "exit_code": nil, "stdout_digest": nil, "stderr_digest": nil, "error": cause}
}

func testPlan(commands ...testCommand) map[string]any {
	var entries []any
	for _, command := range commands {
		entries = append(entries, command.planned())
	}
	plan := map[string]any{"commands": entries}
	if commands[0].tool != "" {
		plan["test_plan_version"], plan["toolchain_profile"] = "traaviis.test-plan.v2", "residency.python-host.v1"
	}
	return plan
}

func testPlanIn(environment map[string]any, commands ...testCommand) map[string]any {
	plan := testPlan(commands...)
	plan["run_policy"] = map[string]any{"environment": environment}
	return plan
}

// markingPlan gives its commands $MARK, a path in the case's folder.
func markingPlan(commands ...testCommand) map[string]any {
	return testPlanIn(map[string]any{"MARK": fixtures.Folder + "/mark"}, commands...)
}

func withTestPlan(episode fixtures.Bundle, plan map[string]any) fixtures.Bundle {
	return episode.Weight("tests", 1.0).With(fixtures.Set("task.json", "/test_plan", plan))
}

// testsSeal declares the evidence of tests. A phase without records did not run.
func testsSeal(episode fixtures.Bundle, state, reason string, baseline, patched []any) fixtures.Bundle {
	detail := map[string]any{"baseline": baseline}
	if patched != nil {
		detail["patched"] = patched
	}
	if reason != "" {
		detail["reason"] = reason
	}
	if state == "error" {
		episode = episode.Scores(nil, "error")
	}
	return episode.Judged("tests", state).Detail("tests", detail)
}

// testsPass declares that each command of the plan succeeds silently, before and after the patch.
func testsPass(episode fixtures.Bundle, plan map[string]any, commands ...testCommand) fixtures.Bundle {
	var records []any
	for _, command := range commands {
		records = append(records, command.succeeds())
	}
	return testsSeal(withTestPlan(episode, plan), "pass", "", records, records)
}

// passingTests shows the patch at work: the command prints the line that it changes.
func passingTests() fixtures.Bundle {
	show := shellTest("command -p cat service.conf; echo checked >&2")
	return testsSeal(withTestPlan(fixtures.Episode(), testPlan(show)), "pass", "",
		[]any{show.exits(0, "name=billing\nretries=5\nbackoff=2\n", "checked\n")}, []any{show.exits(0, "name=billing\nretries=3\nbackoff=2\n", "checked\n")})
}

const (
	testsBaselineUnmet = "baseline did not meet its declared expectation"
	testsPatchedUnmet  = "patched did not meet its declared expectation"
)

// retriesAre succeeds only while service.conf has this count: 5 before the patch and 3 after it.
func retriesAre(count string) testCommand {
	return testCommand{argv: []string{"grep", "-q", "retries=" + count, "service.conf"}}
}

type testStory struct {
	name    string
	episode fixtures.Bundle
}

// testStories are honest episodes, one or more for each row of the format's table.
func testStories() []testStory {
	plain := fixtures.Episode()
	before, after, fine := retriesAre("5"), retriesAre("3"), shellTest(":")
	missing, plainFile := testCommand{argv: []string{"no-such-test-program"}}, testCommand{argv: []string{"./NOTES"}}
	stuck := testCommand{argv: []string{"sleep", "60"}, timeout: 0.1}
	inDocs := testCommand{argv: fine.argv, cwd: "docs"}
	planned := func(episode fixtures.Bundle, commands ...testCommand) fixtures.Bundle {
		return withTestPlan(episode, testPlan(commands...))
	}
	const removesDocs = "--- a/docs/limits.md\n+++ /dev/null\n@@ -1,3 +0,0 @@\n-# Limits\n-Stop after three retries.\n-Wait two seconds between them.\n"
	return []testStory{
		{"pass", passingTests()},
		{"patched-fails", testsSeal(planned(plain, before, fine), "fail", testsPatchedUnmet,
			[]any{before.succeeds(), fine.succeeds()}, []any{before.exits(1, "", ""), fine.succeeds()})},
		{"baseline-fails", testsSeal(planned(plain, after, fine), "error", testsBaselineUnmet, []any{after.exits(1, "", ""), fine.succeeds()}, nil)},
		{"no-patch", testsSeal(planned(plain.NoPatch(), fine), "fail", "no patched tree", []any{fine.succeeds()}, nil)},
		{"patch-does-not-apply", testsSeal(planned(plain.Failing("patch"), fine), "fail", "no patched tree", []any{fine.succeeds()}, nil)},
		{"no-such-program", testsSeal(planned(plain, missing, fine), "error", "baseline run failed", []any{missing.breaks("FileNotFoundError")}, nil)},
		{"not-executable", testsSeal(planned(plain, fine, plainFile), "error", "baseline run failed", []any{fine.succeeds(), plainFile.breaks("PermissionError")}, nil)},
		{"timeout", testsSeal(planned(plain, stuck, fine), "error", "baseline run failed", []any{stuck.breaks("TimeoutExpired")}, nil)},
		{"patched-cannot-run", testsSeal(planned(plain.Patch(removesDocs), inDocs), "error", "patched run failed",
			[]any{inDocs.succeeds()}, []any{inDocs.breaks("FileNotFoundError")})},
	}
}
