package laws

import (
	"os"
	"path/filepath"

	"github.com/evidencekit/evidencekit/fixtures"
	"github.com/evidencekit/evidencekit/matchers"
)

// publishBundleLaws are about what a published bundle holds.
func publishBundleLaws(w wired) []Law {
	return []Law{publishCloses(w), publishLayout(), publishRepeatable(), publishModes(), publishStagedCheck(), publishHost()}
}

func publishCloses(w wired) Law {
	plain := fixtures.Episode()
	return Law{
		ID: "publish.closes", Level: Core,
		Rule: "What is published closes, and its members reproduce the receipt's ids and digests.",
		Why:  "A receipt whose evidence was saved wrongly, or not at all, can never be checked by anybody.",
		Origin: []string{
			"test_saved_finding_reproduces_finding_id", "test_saved_patch_reproduces_patch_id", "test_saved_process_bytes_match_trace_digests",
			"test_saved_verifier_evidence_matches_receipt_digest", "test_forge_identity_evidence_persists_and_reverifies", "test_parent_publication_survives_reopen",
		},
		Cases: []Case{
			publishing("plain", plain.Task()),
			publishing("binary-output", plain.With(agentPrints("stdout", "\x00\xff\r\n\xc3("), agentPrints("stderr", "50%\r100%\r\n\x80")).Task()),
			publishing("no-output", plain.With(agentPrints("stdout", ""), agentPrints("stderr", "")).Task()),
			publishing("binary-subject", plain.Binary("logo.bin", "\x89PNG\r\n\x1a\n\x00\xff").Task()),
			publishing("unicode", publishUnicode().Task()),
			publishing("failing-signal", plain.Failing(w.first).Task()),
			publishing("unwired-signal", plain.Weight("house_style", 0.125).NotApplicable("house_rules").Task()),
			publishing("structured-detail", passingTests().Task()).needing(testsDeclared()),
			evaluating("reopened-elsewhere", plain.Task(), func(e *evaluation) {
				e.request.Output = e.path("not", "yet", "there")
				dir := e.publishes()
				moved := e.path(filepath.Base(dir))
				e.did("removed the task, and moved the bundle to another directory")
				e.must(os.RemoveAll(e.task.Dir))
				e.must(os.Rename(dir, moved))
				e.audit(moved)
			}),
		},
	}
}

func publishUnicode() fixtures.Bundle {
	const line = "naïve <b>&\u2028 上限 😀"
	claim := map[string]any{"statement": line, "citations": []any{map[string]any{"path": "docs/上限.md", "start_line": 1, "end_line": 1, "quote": line}}}
	return fixtures.Episode().File("docs/上限.md", line+"\n").Claims([]any{claim}).With(agentPrints("stdout", line))
}

func publishLayout() Law {
	plain := fixtures.Episode()
	return Law{
		ID: "publish.task-layout", Level: Core,
		Rule: "An honest task is evaluated wherever bundle.json puts its members, less its exclusions and whatever its line ends.",
		Why:  "Refusing an honest task is as much a bug as admitting a false one.",
		Cases: []Case{
			publishing("members-elsewhere", plain.Task().Alter(
				fixtures.Move("task.json", "spec/t.json"), fixtures.Set("bundle.json", "/task", "spec/t.json"),
				fixtures.Move("reward.json", "spec/r.json"), fixtures.Set("bundle.json", "/reward", "spec/r.json"),
				fixtures.Move("snapshot.json", "spec/s.json"), fixtures.Set("bundle.json", "/snapshot", "spec/s.json"),
				fixtures.Move("subject", "work/tree"), fixtures.Set("bundle.json", "/subject", "work/tree"))),
			publishing("excluded-file", plain.With(fixtures.Set("snapshot.json", "/exclusions", []string{"*.tmp"})).Task().
				Alter(fixtures.Write("subject/docs/draft.tmp", "\xff")).Then("[ ! -e docs/draft.tmp ] || echo the excluded file is here")),
			publishing("crlf-subject", plain.File("dos.txt", "one\ntwo\nthree\n").Task().Alter(fixtures.Write("subject/dos.txt", "one\r\ntwo\rthree\r\n"))),
			publishing("undeclared-ids", plain.Task().Alter(fixtures.Delete("task.json", "/task_id"), fixtures.Set("reward.json", "/reward_id", nil))),
			publishing("other-files-beside", plain.Task().Alter(fixtures.Write("README.md", "About this task.\n"))),
			evaluating("agent-file", plain.Task().Alter(fixtures.Write("agent.json", "{}")), func(e *evaluation) {
				e.did("gave the agent's argv in agent.json only")
				e.must(os.WriteFile(filepath.Join(e.task.Dir, "agent.json"), publishAgentFile(e.request.Agent), 0o644))
				e.request.Agent = nil
				e.publishes()
			}),
			publishing("argv-over-agent-file", plain.Task().Alter(fixtures.Write("agent.json", `{"command": ["/bin/sh", "-c", "exit 9"]}`))),
		},
	}
}

const publishClock = "episode-bundle.json#/created_at"

func publishRepeatable() Law {
	task := fixtures.Episode().Task()
	return Law{
		ID: "publish.repeatable", Level: Core,
		Rule:   "The same evaluation gives the same id and members, and a second run reuses the first.",
		Why:    "An id that depends on the clock or a temporary path names nothing, and rewriting a bundle in place tears it under its readers.",
		Origin: []string{"test_identical_run_is_byte_identical_and_idempotent", "test_fresh_independent_writes_share_canonical_artifacts"},
		Cases: []Case{
			evaluating("independent-writes", task, func(e *evaluation) {
				first, second := e.publishes(), newEvaluation(e.trial, "again", task).publishes()
				e.did("evaluated a copy of the task from another folder")
				e.agree("the second episode's id", filepath.Base(first), filepath.Base(second))
				e.Expect(second).To(matchers.EqualTree(first, publishClock))
			}),
			evaluating("second-run-reuses", task, func(e *evaluation) {
				first := e.publishes()
				e.did("added a line feed to the published manifest, which changes no value, and ran again")
				e.appendTo(filepath.Join(first, "episode-bundle.json"), "\n")
				e.must(fixtures.Copy(first, e.path("before")))
				e.agree("the second episode's id", filepath.Base(first), filepath.Base(e.publishes()))
				e.Expect(first).To(matchers.EqualTree(e.path("before")))
			}),
		},
	}
}

func publishModes() Law {
	modes := fixtures.Episode().File("bin/run.sh", "#!/bin/sh\n").Mode("bin/run.sh", 0o755).Mode("NOTES", 0o600).Mode("service.conf", 0o666).Task()
	underUmask := func(umask string) Case {
		return evaluating("umask-"+umask, modes, func(e *evaluation) {
			e = e.after("umask " + umask)
			e.audit(e.publishes()).hasMode("docs/limits.md", "0644")
		}).needing(evaluatorIsProcess())
	}
	return Law{
		ID: "publish.modes", Level: Core,
		Rule:   "Sealed modes survive publication under any umask, and an unlisted one is written as 0644.",
		Why:    "The snapshot seals modes, so a bundle written with the default ones never closes.",
		Origin: []string{"test_0755_subject_mode_survives_persistence"},
		Cases: []Case{
			publishing("executable", fixtures.Episode().File("run.sh", "#!/bin/sh\n").Mode("run.sh", 0o755).Task()),
			publishing("read-only", fixtures.Episode().Mode("NOTES", 0o444).Task()),
			publishing("several", modes),
			evaluating("unlisted", fixtures.Episode().Task().Alter(fixtures.Chmod("subject/NOTES", 0o700)), func(e *evaluation) {
				e.audit(e.publishes()).hasMode("NOTES", "0644")
			}),
			underUmask("077"), underUmask("000"),
		},
	}
}

func publishStagedCheck() Law {
	// The tally stands for a process id or a timing, and is sure to differ between runs.
	tally := shellTest(`echo run >> "$MARK"; command -p cat "$MARK"`)
	return Law{
		ID: "publish.staged-check", Level: Core,
		Rule:   "A staged bundle that does not close is not published, and leaves nothing behind.",
		Why:    "Its writer is the last one who can tell that an episode will never verify.",
		Origin: []string{"test_bad_staging_bundle_is_never_published"},
		Cases: []Case{
			evaluating("test-output-varies", withTestPlan(fixtures.Episode(), markingPlan(tally)).Task(), func(e *evaluation) {
				e.refuses()
				if !e.task.Ran() {
					e.failf("expected: the task is admitted, and refused only when its bundle does not close\nobserved: the agent never ran")
				}
				e.outputHolds()
			}).needing(testsDeclared()),
		},
	}
}

func publishHost() Law {
	unmoved := func(name, setup string) Case {
		return evaluating(name, publishUnicode().Task(), func(e *evaluation) {
			first := e.publishes()
			e.request.Output = e.path("again")
			e.agree("the second episode's id", filepath.Base(first), filepath.Base(e.after(setup).publishes()))
		}).needing(evaluatorIsProcess())
	}
	return Law{
		ID: "publish.host-settings", Level: Hardened,
		Rule: "The locale, the time zone and the umask do not move an episode's id.",
		Why:  "Two hosts that evaluate the same run must name it alike.",
		Cases: []Case{
			unmoved("c-locale", "export LC_ALL=C LANG=C"),
			unmoved("time-zone", "export TZ=XYZ-13:45"),
			unmoved("umask", "umask 027"),
		},
	}
}
