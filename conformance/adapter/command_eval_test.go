package adapter

import (
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestEvaluatorArguments(t *testing.T) {
	request := EvalRequest{Task: "/t", Output: "/o", Platform: "p", Agent: []string{"run", "a b", "{task}"}}
	for _, row := range []struct{ argv, want []string }{
		{[]string{"x"}, []string{"x", "eval-one", "/t", "--json", "--platform", "p", "--output", "/o", "--", "run", "a b", "{task}"}},
		{[]string{"x", "--out={output}", "{task}", "{platform}", "{agent}"}, []string{"x", "--out=/o", "/t", "p", "run", "a b", "{task}"}},
		{[]string{"x", "{task}", "--agent={agent}"}, []string{"x", "/t", "--agent=run 'a b' '{task}'"}},
	} {
		if got := (Command{Argv: row.argv}).evalArgv(request); !slices.Equal(got, row.want) {
			t.Errorf("%q gave %q, want %q", row.argv, got, row.want)
		}
	}
}

func TestEvaluatorAnswers(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the evaluators are shell scripts")
	}
	const invalid = `echo '{"episode_version": "v", "status": "invalid"}'; `
	for script, want := range map[string]string{
		invalid + "exit 1":                  "a receipt",
		"echo no such task >&2; exit 2":     "a refusal: no such task",
		invalid + "exit 0":                  "its exit code 0 says ok",
		"echo hello; " + invalid + "exit 1": "one JSON receipt and nothing else",
		"exit 0":                            "printed no receipt",
		"exit 1":                            "printed no receipt",
		"exit 3":                            "it crashed",
		"echo 'goroutine 1 [running]:' >&2; exit 2": "it crashed",
	} {
		result, err := Command{Argv: []string{"/bin/sh", "-c", script}}.EvalOne(t.Context(), EvalRequest{})
		got := "a refusal: " + result.Message
		if err != nil {
			got = err.Error()
		} else if result.Receipt != nil {
			got = "a receipt"
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}
