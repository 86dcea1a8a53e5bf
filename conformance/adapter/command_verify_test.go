//go:build unix

package adapter

import (
	"errors"
	"strings"
	"testing"
)

func shell(script string) Command { return Command{Argv: []string{"/bin/sh", "-c", script, "sh"}} }

func TestAnswersThatAreErrors(t *testing.T) {
	for script, cause := range map[string]string{
		`kill -SEGV $$`: "killed by signal 11",
		`echo '{"ok": true, "outcome": "closed", "checks": {"tree": true}}'`: `the value at "/checks/tree" must be an object`,
		`exit 3`:                         "exit code 3 is none of",
		`echo 'panic: boom' >&2; exit 2`: "runtime's trace",
		`echo "thread 'main' (77) panicked at src/main.rs:2:5:" >&2; exit 1`:          "runtime's trace",
		`printf 'TypeError: x\n    at f (a.js:1:1)\n\nNode.js v20.1.0\n' >&2; exit 1`: "runtime's trace",
		`echo 'Exception in thread "main" java.lang.Error' >&2; exit 1`:               "runtime's trace",
		`echo 'v1.0'; echo '{"ok": true, "outcome": "closed"}'`:                       "one JSON report and nothing else",
		`echo '{"ok": true, "outcome": "closed"}'; echo done`:                         "one JSON report and nothing else",
		`echo '{"ok": true, "outcome": "closed"}'; exit 1`:                            "its exit code 1 says mismatch",
		`echo '{"ok": true, "outcome": "mismatch"}'; exit 1`:                          `"ok" is true beside outcome mismatch`,
		`echo '{"outcome": "closed"}'`:                                                `"ok" is missing`,
		`echo '{"ok": true, "outcome": "valid"}'`:                                     `"outcome" is "valid"`,
	} {
		if _, err := shell(script).VerifyEpisode(t.Context(), "."); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want an error with %q", script, err, cause)
		}
	}
}

func TestAnswersThatAreOutcomes(t *testing.T) {
	ownFormat := shell(`echo '{"outcome": "valid"}'`)
	ownFormat.ExitCodeOnly = true
	for _, c := range []struct {
		command     Command
		outcome     Outcome
		outcomeOnly bool
	}{
		{shell(`test "$*" = "verify-episode a b --json"`), Closed, true},
		{Command{Argv: []string{"/bin/sh", "-c", `test "$#$0" = "0--in=a b"`, "--in={dir}"}}, Closed, true},
		{shell(`echo 'the file quotes "Traceback (most recent call last):"' >&2; exit 1`), Mismatch, true},
		{shell(`printf '{"ok": false, "outcome": "unavailable", "checks": {"tree": {"ok": false, "detail": "\\udcff"}}}\r\n'; exit 2`), Unavailable, false},
		{shell(`printf '\357\273\277{"ok": true, "outcome": "closed"}'`), Closed, false},
		{shell(`sleep 0.05 & exit 0`), Closed, true},
		{shell(`echo '{"ok": false, "outcome": "mismatch", "episode_id": 7, "checks": {"signals": {"patch": {"ok": false, "receipt": [], "replayed": null}}}}'; exit 1`), Mismatch, false},
		{ownFormat, Closed, true},
	} {
		if report, err := c.command.VerifyEpisode(t.Context(), "a b"); err != nil || report.Outcome != c.outcome || report.OutcomeOnly() != c.outcomeOnly {
			t.Errorf("%q: got %+v, %v", c.command.Argv, report, err)
		}
	}
}

func TestACheckThatSaysNothingHasNotFailed(t *testing.T) {
	report, err := shell(`echo '{"ok": false, "outcome": "mismatch", "checks": {"tree": {}, "reward": null, "signals": {"patch": {}}}}'; exit 1`).VerifyEpisode(t.Context(), ".")
	if err != nil || len(report.Checks)+len(report.Signals) > 0 {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestACommandThatDoesNotStart(t *testing.T) {
	if _, err := (Command{Argv: []string{t.TempDir() + "/absent"}}).VerifyEpisode(t.Context(), "."); !errors.Is(err, ErrNotStarted) {
		t.Errorf("got %v", err)
	}
}
