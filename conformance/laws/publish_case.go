package laws

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/fixtures"
	"github.com/evidencekit/evidencekit/internal/canon"
)

// evaluation is one built task, with the evaluator and the arguments to run it by.
type evaluation struct {
	*trial
	task      fixtures.BuiltTask
	evaluator adapter.Evaluator
	request   adapter.EvalRequest
}

// newEvaluation builds the task in a folder of the case, "" for its own.
func newEvaluation(t *trial, folder string, task fixtures.Task) *evaluation {
	t.must(os.MkdirAll(t.path(folder), 0o755))
	built, err := task.Build(t.path(folder), t.fixtureOptions())
	if unsupported, ok := errors.AsType[*fixtures.Unsupported](err); ok {
		t.lacks(unsupported.Capability, unsupported.Reason)
	}
	t.must(err)
	for _, step := range task.Done() {
		t.did("%s", step)
	}
	request := adapter.EvalRequest{Task: built.Dir, Output: t.path(folder, "out"), Agent: built.Agent, Platform: "linux-x86_64"}
	return &evaluation{trial: t, task: built, evaluator: t.impl.Evaluator, request: request}
}

// evaluating declares a case about one task.
func evaluating(name string, task fixtures.Task, run func(*evaluation)) Case {
	return try(name, func(t *trial) { run(newEvaluation(t, "", task)) })
}

// publishing declares that the task publishes the bundle that it was made from.
func publishing(name string, task fixtures.Task) Case {
	return evaluating(name, task, func(e *evaluation) { e.publishes() })
}

// unadmitted declares that the task is refused before its agent runs.
func unadmitted(name string, task fixtures.Task) Case {
	return evaluating(name, task, func(e *evaluation) {
		e.refuses()
		e.nothingHappened()
	})
}

func (e *evaluation) call(ctx context.Context) (adapter.EvalResult, error) {
	return e.evaluator.EvalOne(ctx, e.request)
}

func (e *evaluation) run(expected string) adapter.EvalResult {
	result := ask(e.trial, expected, e.call)
	e.heard(result.Message)
	return result
}

// publishes runs the evaluation, and returns the directory of the bundle, which is the described one.
func (e *evaluation) publishes() string {
	return e.published(e.run("a receipt and a published bundle"))
}

func (e *evaluation) published(result adapter.EvalResult) string {
	receipt := e.receipt(result)
	dir := filepath.Join(e.request.Output, receipt["episode_id"].(string))
	e.agree("the printed receipt", canon.Episode.Sealed(e.audit(dir).receipt), canon.Episode.Sealed(receipt))
	return dir
}

// receipt reads the answer's receipt, which must hash to the id that it declares.
func (e *evaluation) receipt(result adapter.EvalResult) canon.Object {
	if result.Receipt == nil {
		e.heard(result.Message)
		e.failf("expected: a receipt\nobserved: a refusal")
	}
	receipt := e.parseObject("the receipt", result.Receipt)
	e.agree("the receipt's episode_id", canon.Encoder(canon.Append).RecordID(canon.Episode, receipt), receipt["episode_id"])
	return receipt
}

func (e *evaluation) refuses() {
	if result := e.run("a refusal"); result.Receipt != nil {
		e.failf("expected: a refusal\nobserved: a receipt with the status %v", e.parseObject("the receipt", result.Receipt)["status"])
	}
}

func (e *evaluation) nothingHappened() {
	if e.task.Ran() {
		e.failf("expected: the agent is not started\nobserved: it ran")
	}
	e.outputHolds()
}

// listOutput names what the output directory holds. One that is absent holds nothing.
func (e *evaluation) listOutput() []string {
	entries, err := os.ReadDir(e.request.Output)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		e.failf("expected: a readable output directory\nobserved: %v", err)
	}
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// outputHolds demands that the output directory holds these entries and no other.
func (e *evaluation) outputHolds(paths ...string) {
	var want []string
	for _, path := range paths {
		want = append(want, filepath.Base(path))
	}
	slices.Sort(want)
	if got := e.listOutput(); !slices.Equal(got, want) {
		e.failf("expected: the output directory holds exactly %q\nobserved: %q", want, got)
	}
}

// evaluatorProcess is an evaluator that can be run under another program.
type evaluatorProcess interface {
	Under(wrapper ...string) adapter.Command
}

func evaluatorIsProcess() capability {
	return capability{name: "process", missing: func(t *trial) string {
		_, ok := t.impl.Evaluator.(evaluatorProcess)
		return unless(ok, "it needs the evaluator as a command, not as a Go value")
	}}
}

// under returns the evaluation as run by a wrapper. The case must need evaluatorIsProcess.
func (e *evaluation) under(wrapper ...string) *evaluation {
	wrapped := *e
	wrapped.evaluator = e.impl.Evaluator.(evaluatorProcess).Under(wrapper...)
	return &wrapped
}

// after is under for shell commands that set the evaluator's process up.
func (e *evaluation) after(setup string) *evaluation {
	e.did("the evaluator runs after `%s`", setup)
	return e.under("/bin/sh", "-c", setup+`; exec "$@"`, "sh")
}

// takesPlatform is false for a command template that does not pass the platform on.
func takesPlatform(evaluator adapter.Evaluator) bool {
	process, ok := evaluator.(evaluatorProcess)
	if !ok {
		return true
	}
	argv := strings.Join(process.Under().Argv, " ")
	return !strings.Contains(argv, "{task}") || strings.Contains(argv, "{platform}")
}

func agentPolicy(key string, value any) fixtures.Edit {
	return fixtures.Set("task.json", "/agent_run_policy/"+key, value)
}

func agentPrints(stream, content string) fixtures.Edit {
	return fixtures.Write("evidence/process/"+stream+".bin", content)
}

// emptyFinding is the episode of an agent whose result is missing or unreadable.
func emptyFinding() fixtures.Bundle {
	return fixtures.Episode().Claims(fixtures.JSON(`[{"statement": "", "citations": []}]`)).Judged("citations", "fail").Judged("finding_completeness", "fail")
}
