package laws

import (
	"os"
	"strings"

	"github.com/evidencekit/evidencekit/fixtures"
	"github.com/evidencekit/evidencekit/internal/canon"
)

// publishRunnerLaws are about how the agent is run.
func publishRunnerLaws() []Law {
	return []Law{
		publishEnvironment(), publishArgv(), publishExitCodes(), publishTimeout(), publishTruncation(),
		publishPlatform(), publishWorkspaceModes(), publishUnstartable(),
	}
}

func publishEnvironment() Law {
	// The agent overlooks what a shell or the system adds. It prints names only, as a value may be a secret.
	sees := func(environment map[string]any, keys []string, lines string) fixtures.Task {
		return fixtures.Episode().With(agentPolicy("environment", environment), fixtures.Set("evidence/trace.json", "/events/0/environment_keys", keys)).Task().
			Then(`seen=$(env | grep -v -E '^(PWD|OLDPWD|SHLVL|_|__CF_[A-Z_]*)=' | sort); [ "$seen" = '` + lines + `' ] || awk 'BEGIN { for (name in ENVIRON) print "it sees", name }'`)
	}
	return Law{
		ID: "publish.environment", Level: Core,
		Rule: "The agent gets only the task's environment less PATH, and no standard input.",
		Why:  "Anything else is an input that the task does not seal, and hands the evaluator's secrets to the agent.",
		Cases: []Case{
			publishing("sealed", sees(map[string]any{"MODE": "a b=$HOME", "EMPTY": ""}, []string{"EMPTY", "MODE"}, "EMPTY=\nMODE=a b=$HOME")),
			publishing("empty", sees(map[string]any{}, []string{}, "")),
			publishing("path-dropped", sees(map[string]any{"PATH": "/bin", "LANG": "C"}, []string{"LANG"}, "LANG=C")),
			evaluating("no-standard-input", fixtures.Episode().Task().Then("cat"), func(e *evaluation) {
				e.did("gave the evaluator a line of standard input")
				e.appendTo(e.path("input"), "the evaluator's own input\n")
				e.under("/bin/sh", "-c", `exec "$@" < "$0"`, e.path("input")).publishes()
			}).needing(evaluatorIsProcess()),
		},
	}
}

func publishArgv() Law {
	given := func(name string, arguments, recorded []string) Case {
		episode := fixtures.Episode().With(
			fixtures.Set("evidence/trace.json", "/events/0/command", append([]string{"sh", "agent.sh"}, recorded...)),
			agentPrints("stderr", ""))
		// What the agent prints is described in the bundle, so it compares its arguments itself.
		task := episode.Task().Then(`printf '%s\n' "$@" | cmp -s - "$here/arguments" || printf 'it got the argument %s\n' "$@" >&2`)
		return evaluating(name, task, func(e *evaluation) {
			e.did("gave the agent the arguments %q", arguments)
			e.appendTo(e.path("arguments"), strings.Join(arguments, "\n")+"\n")
			e.request.Agent = append(e.request.Agent, arguments...)
			e.publishes()
		})
	}
	literal := []string{"two words", "", "$HOME", "*", "a;b", "it's", "--json"}
	return Law{
		ID: "publish.argv", Level: Core,
		Rule: "The agent's arguments reach it without a shell, and the trace cuts each absolute path to its last segment.",
		Why:  "A shell would run the arguments as code, and a full path would tie the id to one host.",
		Cases: []Case{
			given("no-shell", literal, literal),
			given("absolute-paths", []string{"/no/such/model.bin", "docs/limits.md", "--in=/no/such"}, []string{"model.bin", "docs/limits.md", "--in=/no/such"}),
		},
	}
}

func publishExitCodes() Law {
	plain := fixtures.Episode()
	return Law{
		ID: "publish.exit-code", Level: Core,
		Rule: "An exit outside allowed_exit_codes makes every signal an error, and that episode is published too.",
		Why:  "A run that broke must be told from an agent that did badly, and must not vanish.",
		Cases: []Case{
			publishing("one", plain.Exit(1).RunFailed().Task()),
			publishing("255", plain.Exit(255).RunFailed().Task()),
			publishing("killed", plain.Exit(-9).RunFailed().Task()),
			publishing("details-kept", plain.NoPatch().Weight("house_style", 0.5).Exit(3).RunFailed().Task()),
			publishing("allowed", plain.Exit(3).With(agentPolicy("allowed_exit_codes", []any{0, 3})).Task()),
			publishing("zero-not-allowed", plain.RunFailed().With(agentPolicy("allowed_exit_codes", []any{3})).Task()),
		},
	}
}

func publishTimeout() Law {
	return Law{
		ID: "publish.timeout", Level: Core,
		Rule: "timeout_seconds ends the agent with a null exit code, and what it printed and left before is kept.",
		Why:  "One stuck agent must not stall a batch, and its last words say where it stuck.",
		Cases: []Case{
			try("stuck", func(t *trial) {
				// On a busy host the agent may be killed before it has done its part, and then gets longer.
				for i, seconds := range []float64{0.5, 3, 8} {
					episode := fixtures.Episode().TimedOut().RunFailed().With(agentPolicy("timeout_seconds", seconds))
					folder := string(canon.Int(i))
					e := newEvaluation(t, folder, episode.Task().Then(`: > "$here/stuck"; exec sleep 60`))
					result := e.run("a receipt of a run that timed out")
					if _, err := os.Stat(t.path(folder, "stuck")); err == nil || i == 2 {
						e.published(result)
						return
					}
				}
			}),
			publishing("in-time", fixtures.Episode().With(agentPolicy("timeout_seconds", 15)).Task().Then("sleep 0.2")),
			publishing("no-limit", fixtures.Episode().With(fixtures.Delete("task.json", "/agent_run_policy/timeout_seconds")).Task()),
		},
	}
}

func publishTruncation() Law {
	full := fixtures.Episode().With(agentPolicy("max_output_bytes", 8), agentPrints("stdout", "1234567\n"), agentPrints("stderr", "abcdefg\xc3"))
	return Law{
		ID: "publish.truncation", Level: Core,
		Rule: "Each stream is cut at max_output_bytes while the agent runs on, and a cut makes the run a failure.",
		Why:  "Evidence that is silently incomplete would be scored as if it were whole.",
		Cases: []Case{
			publishing("at-the-limit", full.Task()),
			publishing("stdout-one-over", full.Truncated("stdout").RunFailed().Task().Then("printf 9")),
			publishing("stderr-inside-a-character", full.Truncated("stderr").RunFailed().Task().Then(`printf '\251' >&2`)),
			publishing("agent-runs-on", full.Truncated("stdout").Truncated("stderr").RunFailed().Task().Then("printf %300000s . >&2 && printf %300000s . || exit 9")),
			try("default-limit", func(t *trial) {
				episode := fixtures.Episode().Truncated("stdout").RunFailed().With(agentPrints("stdout", strings.Repeat(".", 4<<20)))
				newEvaluation(t, "", episode.Task().Then("printf 9")).publishes()
			}),
		},
	}
}

func publishPlatform() Law {
	sealed := func(name, label, system, arch string) Case {
		episode := fixtures.Episode().With(fixtures.Set("receipt.json", "/execution_facts/platform", map[string]any{"os": system, "arch": arch}))
		return evaluating(name, episode.Task(), func(e *evaluation) {
			e.did("gave the platform %q", label)
			e.request.Platform = label
			e.publishes()
		}).needing(capability{name: "platform", missing: func(t *trial) string {
			return unless(takesPlatform(t.impl.Evaluator), "the command template has no {platform}")
		}})
	}
	return Law{
		ID: "publish.platform", Level: Core,
		Rule: "The platform label is sealed in lower case, under its usual names.",
		Why:  "Two spellings of one platform would give one run two ids.",
		Cases: []Case{
			sealed("aliases", "MacOS-AArch64", "darwin", "arm64"),
			sealed("other-aliases", "win32-amd64", "windows", "x86_64"),
			sealed("unknown-names", "plan9-riscv64", "plan9", "riscv64"),
		},
	}
}

func publishWorkspaceModes() Law {
	episode := fixtures.Episode().File("check.sh", "#!/bin/sh\n").Mode("check.sh", 0o755).Mode("NOTES", 0o600)
	hasMode := func(file, mode string) fixtures.Task {
		return episode.Task().Then(`[ -n "$(find ` + file + ` -perm ` + mode + `)" ] || echo ` + file + ` does not have mode ` + mode)
	}
	return Law{
		ID: "publish.workspace-modes", Level: Hardened,
		Rule:  "The agent's copy of the subject has the sealed modes.",
		Why:   "An agent that cannot run the subject's own scripts is not working on the sealed subject.",
		Cases: []Case{publishing("executable", hasMode("check.sh", "755")), publishing("private", hasMode("NOTES", "600"))},
	}
}

func publishUnstartable() Law {
	refused := func(name, program string) Case {
		return evaluating(name, fixtures.Episode().Task(), func(e *evaluation) {
			e.request.Agent = []string{e.path(program)}
			e.did("gave %s as the agent", e.request.Agent[0])
			e.refuses()
			e.outputHolds()
		})
	}
	return Law{
		ID: "publish.unstartable-agent", Level: Hardened,
		Rule:  "An agent that cannot be started is a refusal.",
		Why:   "A mistyped path is no episode, and a crash exits like an invalid one.",
		Cases: []Case{refused("missing", "no-such-agent"), refused("not-executable", "agent.sh")},
	}
}
