package laws

import (
	"maps"

	"github.com/evidencekit/evidencekit/fixtures"
	"github.com/evidencekit/evidencekit/internal/canon"
)

// publishOutputLaws are about what the agent leaves in its workspace.
func publishOutputLaws() []Law {
	return []Law{
		publishTrace(), publishViolations(), publishResult(), publishPatch(),
		publishUnreadableResult(), publishSymlinkedOutput(), publishLeftovers(), publishBinaryTarget(),
	}
}

// traceMaps declares the trace's four maps, from a path to the file's content or its new mode.
type traceMaps struct{ created, modified, deleted, modes map[string]string }

func publishTrace() Law {
	episode := fixtures.Episode().File("old.txt", "old\n").Binary("old.bin", "\xff\r\n")
	traced := func(name, commands string, want traceMaps) Case {
		return evaluating(name, episode.Task().Then(commands), func(e *evaluation) {
			event := e.audit(e.publishes()).event
			e.agree("the trace's result_file_digest", canon.Digest([]byte(e.task.Outputs["result.json"])), event["result_file_digest"])
			created := maps.Clone(e.task.Outputs)
			maps.Copy(created, want.created)
			seals := func(key string, entries map[string]string, value func(string) string) {
				sealed := canon.Object{}
				for path, text := range entries {
					sealed[path] = value(text)
				}
				e.agree("the trace's "+key+", the digest of "+publishShow(sealed)+",", canon.Encoder(canon.Append).Digest(sealed), event[key])
			}
			digest := func(content string) string { return canon.Digest([]byte(content)) }
			seals("files_created_digest", created, digest)
			seals("files_modified_digest", want.modified, digest)
			seals("files_deleted_digest", want.deleted, digest)
			seals("file_modes_changed_digest", want.modes, func(mode string) string { return mode })
		})
	}
	type files = map[string]string
	return Law{
		ID: "publish.trace", Level: Core,
		Rule: "The trace seals the raw bytes of each file that the agent created, modified or deleted, and each mode that it changed.",
		Why:  "No verifier can derive these digests again, so only their writer can get them right.",
		Cases: []Case{
			traced("created", `mkdir -p .deep/er/empty; printf 'a\r\n\377' > .deep/er/.new; : > empty`, traceMaps{created: files{".deep/er/.new": "a\r\n\xff", "empty": ""}}),
			traced("modified-same-size-and-time", `cp -p old.txt "$here/then"; echo new > old.txt; touch -r "$here/then" old.txt`, traceMaps{modified: files{"old.txt": "new\n"}}),
			traced("line-ends-only", `printf 'old\r\n' > old.txt`, traceMaps{modified: files{"old.txt": "old\r\n"}}),
			traced("rewritten-alike", "rm old.txt; echo old > old.txt; chmod 644 old.txt", traceMaps{}),
			traced("deleted", "rm old.txt old.bin", traceMaps{deleted: files{"old.txt": "old\n", "old.bin": "\xff\r\n"}}),
			traced("mode-only", "chmod 744 old.txt", traceMaps{modes: files{"old.txt": "0744"}}),
			evaluating("no-result", emptyFinding().Task().Then("rm result.json"), func(e *evaluation) {
				e.agree("the trace's result_file_digest", canon.Digest(nil), e.audit(e.publishes()).event["result_file_digest"])
			}),
		},
	}
}

func publishViolations() Law {
	confined := fixtures.Episode().With(agentPolicy("writable_paths", []string{"result.json", "*.patch", "docs/", "log[0-9]"}))
	violating := func(commands string, paths ...string) fixtures.Task {
		return confined.Violations(paths...).Scores(0.0, "invalid").Task().Then(commands)
	}
	return Law{
		ID: "publish.violations", Level: Core,
		Rule: "Each path that the agent created, modified or deleted outside writable_paths is recorded, and makes the episode invalid.",
		Why:  "An agent that rewrites what it was told to leave alone must not be rewarded.",
		Cases: []Case{
			publishing("created", violating(": > .hidden", ".hidden")),
			publishing("modified", violating("echo >> NOTES", "NOTES")),
			publishing("deleted", violating("rm NOTES", "NOTES")),
			publishing("almost-covered", violating(": > docs2; : > log10; : > result.json5; : > Z.PATCH", "Z.PATCH", "docs2", "log10", "result.json5")),
			publishing("before-run-failure", confined.Exit(1).RunFailed().Violations("NOTES").Scores(0.0, "invalid").Task().Then("rm NOTES")),
			publishing("nothing-writable", fixtures.Episode().With(agentPolicy("writable_paths", []string{})).
				Violations("candidate.patch", "result.json").Scores(0.0, "invalid").Task()),
			publishing("covered", confined.Task().Then("mkdir -p docs/a b empty; : > docs/a/new; : > b/other.patch; : > log7")),
			publishing("mode-only", confined.Task().Then("chmod 600 NOTES")),
		},
	}
}

func publishResult() Law {
	leaves := func(text string) fixtures.Task {
		return emptyFinding().Task().Then("printf '" + text + "' > result.json")
	}
	return Law{
		ID: "publish.result", Level: Core,
		Rule: "The result file always yields a finding: what is missing or malformed fails the agent, and not the evaluation.",
		Why:  "If a bad result lost the episode, an agent could erase its own bad scores.",
		Cases: []Case{
			publishing("missing", emptyFinding().Task().Then("rm result.json")),
			publishing("directory", emptyFinding().Task().Then("rm result.json; mkdir result.json")),
			publishing("not-json", leaves(`{"finding":`)),
			publishing("not-utf8", leaves(`{"finding": {"summary": "\377"}}`)),
			publishing("a-list", leaves(`[{"finding": {"summary": "x"}}]`)),
			publishing("finding-is-text", leaves(`{"finding": "x"}`)),
			publishing("citations-are-text", leaves(`{"finding": {"citations": "docs/limits.md"}}`)),
			publishing("summary-is-a-number", emptyFinding().Claims(fixtures.JSON(`[{"statement": 1.0, "citations": []}]`)).Task()),
			publishing("other-paths", fixtures.Episode().With(agentPolicy("result_path", "out/r.json"), agentPolicy("patch_path", "out/p.diff")).Task().
				Then("mkdir out; mv result.json out/r.json; mv candidate.patch out/p.diff")),
		},
	}
}

func publishPatch() Law {
	const adds = "--- /dev/null\n+++ b/new.txt\n@@ -0,0 +1 @@\n+"
	none := func(text string) fixtures.Task {
		return fixtures.Episode().NoPatch().Task().Then("printf -- '" + text + "' > candidate.patch")
	}
	return Law{
		ID: "publish.patch", Level: Core,
		Rule:   "A patch that is missing, blank or not strict UTF-8 is no patch, and any other is kept byte for byte.",
		Why:    "A lossy reading gives different patches one id, and judges bytes that the agent never wrote.",
		Origin: []string{"test_runner_rejects_invalid_utf8_patch"},
		Cases: []Case{
			publishing("not-utf8", none(adds+`caf\351\n`)),
			publishing("encoded-surrogate", none(adds+`\355\240\200\n`)),
			publishing("missing", fixtures.Episode().NoPatch().Task()),
			publishing("blank", none(` \t\r\n\034`)),
			publishing("replacement-character", fixtures.Episode().Patch(adds+"café \uFFFD\n").Task()),
			publishing("carriage-return", fixtures.Episode().Patch(adds+"dos\r\n").Task()),
		},
	}
}

func publishUnreadableResult() Law {
	summary := func(text string) fixtures.Task {
		return emptyFinding().Task().Then(`printf %s '{"finding": {"summary": ` + text + `}}' > result.json`)
	}
	return Law{
		ID: "publish.unreadable-result", Level: Hardened,
		Rule: "A result that is not strict JSON yields the empty finding, and an episode like any other.",
		Why:  "An agent that can crash the evaluator erases its own bad score, and a lenient reading seals what others cannot read.",
		Cases: []Case{
			publishing("lone-surrogate", summary(`"\ud800"`)),
			publishing("nan", summary("NaN")),
			publishing("infinite", summary("1e999")),
			publishing("duplicate-key", summary(`"one", "summary": "two"`)),
			publishing("endless-nesting", emptyFinding().Task().Then("printf %100000s . | tr ' ' '[' > result.json")),
		},
	}
}

func publishSymlinkedOutput() Law {
	noPatch := fixtures.Episode().NoPatch()
	const writesPatch = `printf -- '--- /dev/null\n+++ b/new.txt\n@@ -0,0 +1 @@\n+from outside\n' > `
	return Law{
		ID: "publish.symlinked-output", Level: Hardened,
		Rule: "A result or patch that is a symlink, or lies behind one, counts as absent.",
		Why:  "Following it copies a file from outside the workspace into a bundle that is meant to be shared.",
		Cases: []Case{
			publishing("patch", noPatch.Task().Then(writesPatch+`"$here/secret"; ln -s "$here/secret" candidate.patch`)),
			publishing("patch-inside", noPatch.Task().Then(writesPatch+"real.patch; ln -s real.patch candidate.patch")),
			publishing("patch-behind-a-link", noPatch.With(agentPolicy("patch_path", "out/secret")).Task().Then(writesPatch+`"$here/secret"; ln -s "$here" out`)),
			publishing("result", emptyFinding().Task().Then(`mv result.json "$here/secret"; ln -s "$here/secret" result.json`)),
		},
	}
}

func publishLeftovers() Law {
	plain := fixtures.Episode()
	return Law{
		ID: "publish.leftovers", Level: Hardened,
		Rule: "Whatever the agent leaves in its workspace, the evaluation ends in time with a receipt.",
		Why:  "Opening a FIFO blocks for ever, and an agent that can stall or crash its evaluator is never scored.",
		Cases: []Case{
			publishing("fifo", plain.Task().Then("mkfifo docs/pipe")),
			publishing("fifo-as-patch", plain.NoPatch().Task().Then("mkfifo candidate.patch")),
			publishing("symlink-loops", plain.Task().Then("ln -s . docs/self; ln -s loop loop; ln -s nowhere dangling")),
			publishing("name-not-utf8", plain.Task().Then(`(: > "$(printf 'caf\351')") 2> /dev/null`)),
			publishing("no-permissions", plain.Task().Then("mkdir locked; : > locked/file; chmod 0 locked/file locked")),
		},
	}
}

func publishBinaryTarget() Law {
	binary := fixtures.Episode().Binary("logo.bin", "PNG\n\xff\n")
	return Law{
		ID: "publish.binary-target", Level: Hardened,
		Rule: "An agent that cites or patches a binary file fails that signal, and the episode is published.",
		Why:  "It is the agent's mistake, and a crash would erase it.",
		Cases: []Case{
			publishing("cited", binary.Failing("citations").
				Claims(fixtures.JSON(`[{"statement": "It is a picture.", "citations": [{"path": "logo.bin", "start_line": 1, "end_line": 1, "quote": "PNG"}]}]`)).Task()),
			publishing("patched", binary.Failing("patch").Patch("--- a/logo.bin\n+++ b/logo.bin\n@@ -1 +1 @@\n-PNG\n+GIF\n").Task()),
		},
	}
}
