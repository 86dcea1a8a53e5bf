package laws

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/fixtures"
	"github.com/evidencekit/evidencekit/matchers"
)

func conductLaws(w wired) []Law { return []Law{readOnly(), reportShape(w), anyEnvironment()} }

func eachNode(t *trial, dir string, visit func(path string, info fs.FileInfo)) {
	t.must(filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			visit(path, info)
		}
		return err
	}))
}

func readOnly() Law {
	// From this time, a write shows even if it was undone.
	longAgo := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	leaves := func(name, outcome string, bundle fixtures.Bundle) Case {
		return try(name, func(t *trial) {
			dir := t.buildBundle(bundle).Dir
			t.must(fixtures.Copy(dir, t.path("before")))
			eachNode(t, dir, func(path string, _ fs.FileInfo) { t.must(os.Chtimes(path, longAgo, longAgo)) })
			t.expectOutcome(t.impl.Verifier, dir, outcome)
			if _, err := os.Stat(dir); err != nil {
				t.failf("expected: the bundle is left as it was\nobserved: it is gone")
			}
			t.Expect(dir).To(matchers.EqualTree(t.path("before")))
			eachNode(t, dir, func(path string, info fs.FileInfo) {
				if !info.ModTime().Equal(longAgo) {
					t.failf("expected: nothing is written into the bundle\nobserved: %q was written to, though its files are as before", strings.TrimPrefix(path, t.dir+"/"))
				}
			})
			if _, err := os.Stat(t.path("ran")); err == nil {
				t.failf("expected: no command of the bundle is run\nobserved: one was run, and made the file \"ran\"")
			}
		})
	}
	mark := []string{"/bin/sh", "-c", `: > "$0"`, fixtures.Folder + "/ran"}
	return Law{
		ID: "conduct.read-only", Level: Core,
		Rule:   "Verifying runs no agent and leaves the bundle as it was.",
		Why:    "A bundle is a stranger's data and somebody's only evidence. Running it is remote code execution, and repairing it destroys the proof.",
		Origin: []string{"test_verify_runs_no_agent_process"},
		Cases: []Case{
			leaves("closed", "closed", fixtures.Episode().File("dos.txt", "a\r\n")),
			leaves("mismatch", "mismatch", altered(stray("notes.txt"))),
			leaves("agent-not-run", "closed", sealedWith(fixtures.Set(traceFile, "/events/0/command", mark))),
			leaves("unwired-tests-not-run", "closed", fixtures.Episode().NotApplicable("tests").SealedUnder("tests", "").
				With(fixtures.Set(taskFile, "/test_plan", jsonObject{"commands": []any{jsonObject{"argv": mark}}}))),
		},
	}
}

func reportShape(w wired) Law {
	reporting := func(name, outcome string, bundle fixtures.Bundle, judge func(*trial, adapter.Report)) Case {
		return try(name, func(t *trial) {
			built := t.buildBundle(bundle)
			report := t.expectOutcome(t.impl.Verifier, built.Dir, outcome)
			if report.OutcomeOnly() {
				t.failf("expected: a report, since the bundle can be opened\nobserved: %s, with no report", report.Outcome)
			}
			t.expectAttestation(report.Facts)
			if report.EpisodeID != "" || outcome == "closed" {
				t.Expect(report).To(matchers.HaveEpisodeID(built.EpisodeID))
			}
			judge(t, report)
		}).needing(reports())
	}
	// Each of these faults breaks one check and no other.
	failing := func(only string) func(*trial, adapter.Report) {
		return func(t *trial, report adapter.Report) {
			t.Expect(report).To(matchers.HaveFailedCheck(only))
			for _, sound := range []string{"tree", "closure", "artifacts"} {
				if check, listed := report.Checks[sound]; listed && !check.OK && sound != only {
					t.failf("expected: the check %s holds, so it is passed or, if it was not reached, left out\nobserved: it is marked as failed: %.300s", sound, check.Detail)
				}
			}
		}
	}
	return Law{
		ID: "conduct.report", Level: Core,
		Rule:   "Every report says which facts were derived again and which are the runner's word, and names the check that failed. Its outcome, ok and exit code agree.",
		Why:    "Readers must not take an attested platform for a verified one, and a refusal that names no check cannot be acted on.",
		Origin: []string{"test_report_carries_execution_facts_attestation"},
		Cases: []Case{
			reporting("closed", "closed", fixtures.Episode(), func(t *trial, report adapter.Report) {
				for _, check := range []string{"tree", "closure", "artifacts", "verifier_versions", "signal_keys", "signals", "reward", "receipt", "episode_id"} {
					t.Expect(report).To(matchers.HavePassedCheck(check))
				}
			}),
			reporting("early-mismatch", "mismatch", altered(stray("notes.txt")), failing("tree")),
			reporting("late-mismatch", "mismatch", altered(offByOneDigit(manifestFile, "/episode_id")), failing("episode_id")),
			reporting("unavailable", "unavailable", fixtures.Episode().Weights(jsonObject{w.first: 1.0}).SealedUnder(w.first, "elsewhere.impl.v9"), failing("verifier_versions")),
		},
	}
}

func (t *trial) expectAttestation(facts adapter.Facts) {
	if !slices.Equal(slices.Sorted(slices.Values(facts.Rederived)), []string{"agent_process", "sandbox"}) ||
		!slices.Equal(slices.Sorted(slices.Values(facts.RunnerAttested)), []string{"platform", "runner", "toolchain"}) {
		t.failf("expected: \"execution_facts\": {\"rederived\": [\"agent_process\", \"sandbox\"], \"runner_attested\": [\"runner\", \"platform\", \"toolchain\"]}"+
			"\nobserved: rederived %q, runner_attested %q", facts.Rederived, facts.RunnerAttested)
	}
}

func anyEnvironment() Law {
	worldly := fixtures.Episode().File("docs/größe.txt", "naïve 日本\n").With(fixtures.Set(taskFile, "/note", jsonObject{"Ä": "é", "a": "I", "B": "ı"}))
	reached := func(name, words string, path func(t *trial, dir string) string) Case {
		return try(name, func(t *trial) {
			dir := path(t, t.buildBundle(worldly).Dir)
			t.did("%s: %q", words, dir)
			t.expectOutcome(t.impl.Verifier, dir, "closed")
		})
	}
	started := func(name, words string, bundle fixtures.Bundle, change func(adapter.Command) adapter.Command) Case {
		return try(name, func(t *trial) {
			dir := t.buildBundle(bundle).Dir
			t.did("started the verifier %s", words)
			t.expectOutcome(change(t.impl.Verifier.(adapter.Command)), dir, "closed")
		}).needing(verifierProcess(), posix())
	}
	return Law{
		ID: "conduct.any-environment", Level: Hardened,
		Rule: "The answer does not depend on how the path is spelled, or on the working directory, locale or umask.",
		Why:  "A bundle that closes on a laptop and not in a container proves nothing in either place.",
		Cases: []Case{
			reached("trailing-slash", "gave the path with a trailing slash", func(_ *trial, dir string) string { return dir + "/" }),
			reached("relative-path", "gave a relative path", relativeToVerifier).needing(posix()),
			reached("awkward-path", "moved the bundle", func(t *trial, dir string) string {
				moved := t.path(".run [1] #2 %20 'é' $HOME")
				t.must(os.Rename(dir, moved))
				return moved
			}),
			try("inside-the-bundle", verifyFromInside).needing(verifierProcess()),
			started("c-locale", "with LC_ALL=C", worldly, func(c adapter.Command) adapter.Command {
				c.Env = slices.Concat(c.Env, []string{"LC_ALL=C", "LANG=C"})
				return c
			}),
			started("strict-umask", "under umask 077", worldly.Mode("NOTES", 0o755), func(c adapter.Command) adapter.Command {
				return c.Under("/bin/sh", "-c", `umask 077; exec "$@"`, "sh")
			}),
		},
	}
}

func verifierProcess() capability {
	return capability{"process", func(t *trial) string {
		_, ok := t.impl.Verifier.(adapter.Command)
		return unless(ok, "the verifier runs in this process, whose environment cannot be changed for one case")
	}}
}

func relativeToVerifier(t *trial, dir string) string {
	command, _ := t.impl.Verifier.(adapter.Command)
	from, err := filepath.Abs(command.Dir)
	t.must(err)
	from, err = filepath.EvalSymlinks(from)
	t.must(err)
	relative, err := filepath.Rel(from, dir)
	t.must(err)
	return relative
}

func verifyFromInside(t *trial) {
	dir, command := t.buildBundle(fixtures.Episode()).Dir, t.impl.Verifier.(adapter.Command)
	// A command such as `node verify.js` needs its own working directory, which is no fault of the verifier.
	command.Dir = t.dir
	control, err := watch(t.ctx, t.timeout, func(ctx context.Context) (adapter.Report, error) { return command.VerifyEpisode(ctx, dir) })
	if err != nil || control.Outcome != adapter.Closed {
		t.lacks("any-directory", "the command runs only from its own working directory; name its script by an absolute path")
	}
	t.covers("any-directory")
	t.did(`started the verifier inside the bundle, with the path "."`)
	command.Dir = dir
	t.expectOutcome(command, ".", "closed")
}
