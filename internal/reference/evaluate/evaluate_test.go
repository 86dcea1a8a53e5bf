package evaluate_test

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/fixtures"
	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/evaluate"
	"github.com/evidencekit/evidencekit/internal/reference/publish"
	"github.com/evidencekit/evidencekit/internal/reference/signals"
	"github.com/evidencekit/evidencekit/matchers"
)

func needShell(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the agents need a POSIX shell")
	}
}

// bench is one task in a folder of its own, which also holds the evaluator's temporary files.
type bench struct {
	*WithT
	t         *testing.T
	dir       string
	request   adapter.EvalRequest
	evaluator *evaluate.Evaluator
}

func newBench(t *testing.T, task fixtures.Task) *bench {
	needShell(t)
	b := &bench{WithT: NewWithT(t), t: t, dir: t.TempDir(), evaluator: evaluate.New(nil)}
	built, err := task.Build(b.dir, fixtures.Options{})
	b.Expect(err).NotTo(HaveOccurred())
	b.request = adapter.EvalRequest{Task: built.Dir, Agent: built.Agent, Output: b.path("out")}
	b.Expect(os.Mkdir(b.path("tmp"), 0o755)).To(Succeed())
	t.Setenv("TMPDIR", b.path("tmp"))
	t.Cleanup(func() { b.Expect(os.ReadDir(b.path("tmp"))).To(BeEmpty(), "temporary files were left") })
	return b
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

func (b *bench) evaluate() evaluate.Result {
	b.t.Helper()
	result, err := b.evaluator.Evaluate(b.t.Context(), b.request)
	b.Expect(err).NotTo(HaveOccurred())
	return result
}

// measure also gives the bytes that the evaluation allocated, whether or not it freed them.
func (b *bench) measure() (evaluate.Result, uint64) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	result := b.evaluate()
	runtime.ReadMemStats(&after)
	return result, after.TotalAlloc - before.TotalAlloc
}

func withPolicy(key string, value any) fixtures.Task {
	return fixtures.Episode().With(fixtures.Set("task.json", "/agent_run_policy/"+key, value)).Task()
}

func withTests(script string) fixtures.Bundle {
	plan := map[string]any{"commands": []any{map[string]any{"argv": []string{"sh", "-c", script}}}}
	return fixtures.Episode().Require("tests").With(fixtures.Set("task.json", "/test_plan", plan))
}

func TestAnAgentCannotExhaustOurMemory(t *testing.T) {
	const huge = "dd if=/dev/null bs=1048576 seek=100 2> /dev/null of="
	for name, row := range map[string]struct {
		task         fixtures.Task
		status, note string
	}{
		"endless output":   {withPolicy("timeout_seconds", 0.5).Then("exec yes"), "error", "timeout_seconds"},
		"a generous cap":   {withPolicy("max_output_bytes", 1<<40).Then("dd if=/dev/zero bs=1048576 count=40 2> /dev/null"), "ok", ""},
		"a huge result":    {fixtures.Episode().Task().Then(huge + "result.json"), "ok", "limit of 4 MiB"},
		"a huge patch":     {fixtures.Episode().Task().Then(huge + "candidate.patch"), "ok", "limit of 64 MiB"},
		"a talkative test": {withTests("dd if=/dev/zero bs=1048576 count=20 2> /dev/null").Task(), "ok", ""},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, row.task)
			b.evaluator.Publish = slices.DeleteFunc(b.evaluator.Publish, func(step publish.Step) bool { return step.Name == "sync" })
			result, allocated := b.measure()
			b.Expect(allocated).To(BeNumerically("<", 16<<20))
			b.Expect(result.Receipt["status"]).To(Equal(row.status))
			b.Expect(strings.Join(result.Notes, "\n")).To(ContainSubstring(row.note))
		})
	}
}

func TestAPatchCostsASmallMultipleOfItsSize(t *testing.T) {
	const size = 2 << 20
	for name, writes := range map[string]string{
		"empty lines":   `echo x; yes '' | head -n 2097152`,
		"short lines":   `printf -- '--- /dev/null\n+++ b/n\n@@ -0,0 +1,1048576 @@\n'; yes + | head -n 1048576`,
		"a long path":   `printf -- '--- /dev/null\n+++ b/'; yes ./ | head -n 1048576 | tr -d '\n'; printf 'n\n@@ -0,0 +1 @@\n+\n'`,
		"control bytes": `dd if=/dev/zero bs=1048576 count=2 2> /dev/null`,
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, fixtures.Episode().Task().Then("("+writes+") > candidate.patch"))
			b.request.Output = ""
			result, allocated := b.measure()
			b.Expect(result.Evidence["patch"]["state"]).To(Equal("pass"))
			b.Expect(allocated).To(BeNumerically("<", 8*size))
		})
	}
}

// The agent's child holds a FIFO open, so reading it ends only when the child does.
func TestTheProcessGroupEndsWithTheRun(t *testing.T) {
	const child = `exec 3> "$here/alive"; sleep 600 & echo started >&3; `
	for name, last := range map[string]string{"exits": "exit 0", "interrupted": "wait"} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, fixtures.Episode().Task().Then(child+last))
			b.Expect(exec.Command("mkfifo", b.path("alive")).Run()).To(Succeed())
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			ended := make(chan error, 1)
			go func() {
				alive, err := os.Open(b.path("alive"))
				if err == nil {
					if _, err = alive.Read(make([]byte, 1)); last == "wait" {
						interrupt()
					}
					_, _ = io.Copy(io.Discard, alive)
					_ = alive.Close()
				}
				ended <- err
			}()
			result, err := b.evaluator.Evaluate(ctx, b.request)
			if last == "wait" {
				b.Expect(err).To(MatchError(context.Canceled))
				b.Expect(os.ReadDir(b.request.Output)).To(BeEmpty())
			} else {
				b.Expect(result.Receipt["status"], err).To(Equal("ok"))
			}
			b.Eventually(ended, "30s").Should(Receive(Succeed()))
		})
	}
}

func TestWhatTheAgentLeavesIsRecorded(t *testing.T) {
	confined := withPolicy("writable_paths", []string{"result.json", "candidate.patch", "open/"})
	for script, violations := range map[string][]string{
		"mkfifo pipe; ln -s NOTES link":                             {"link", "pipe"},
		"mkdir open; mkfifo open/pipe":                              nil,
		"mv NOTES \"$here\"; ln -s \"$here/NOTES\" NOTES":           {"NOTES"},
		"mkdir hidden; : > hidden/f; chmod 0 hidden/f hidden .":     {"hidden/f"},
		`w=$PWD; cd "$here"; rm -r "$w"; ln -s "$here/bundle" "$w"`: {"NOTES", "docs/limits.md", "service.conf"},
	} {
		t.Run(script, func(t *testing.T) {
			b := newBench(t, confined.Then(script))
			b.Expect(b.evaluate().Violations).To(Equal(violations))
			b.Expect(b.path("bundle/subject/NOTES")).To(BeARegularFile())
		})
	}
}

func TestNamesThatNoMapCanHold(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems refuse such names")
	}
	t.Run("not UTF-8", func(t *testing.T) {
		b := newBench(t, withPolicy("writable_paths", []string{"*.*"}).Then(`: > "$(printf 'a\377')"`))
		b.Expect(b.evaluate().Violations).To(Equal([]string{"/undecodable-name.v1:61ff"}))
	})
	t.Run("too long", func(t *testing.T) {
		b := newBench(t, fixtures.Episode().Task().Then(`n=$(printf %0250d 0); mkdir -p $n; for i in $(seq 17); do mkdir up; mv $n up; mv up $n; done`))
		b.Expect(b.evaluate().Violations).To(ConsistOf(HaveLen(17*251 - 1)))
	})
}

func TestAResultAtTheDepthLimitIsStillPublished(t *testing.T) {
	for depth, note := range map[int]int{canon.MaxDepth - 3: 0, canon.MaxDepth - 2: 1} {
		nested := strings.Repeat("[", depth) + strings.Repeat("]", depth)
		b := newBench(t, fixtures.Episode().Task().Then(`echo '{"finding": {"summary": `+nested+`}}' > result.json`))
		b.Expect(b.evaluate().Notes).To(HaveLen(note))
	}
}

func TestAPatchThatNoDirectoryCanHoldFailsTheTests(t *testing.T) {
	creates := func(path string) string { return "--- /dev/null\n+++ b/" + path + "\n@@ -0,0 +1 @@\n+x\n" }
	for _, patch := range []string{creates("NOTES/below"), creates("docs"), creates("a") + creates("a/b"), creates(strings.Repeat("n", 300)), creates(strings.Repeat("a/", 20000) + "b")} {
		b := newBench(t, withTests(":").Patch(patch).Task())
		result, allocated := b.measure()
		b.Expect(canon.Get(result.Evidence["tests"], "detail", "reason")).To(Equal("no patched tree"), "%.50q", patch)
		b.Expect(allocated).To(BeNumerically("<", 16<<20))
	}
}

func TestAMalformedPlanIsAnErrorInTheSealersWords(t *testing.T) {
	malformed := fixtures.Episode().Require("tests").With(fixtures.Set("task.json", "/test_plan", map[string]any{"commands": []any{}}))
	b := newBench(t, malformed.Task())
	b.Expect(b.evaluate().Evidence["tests"]).To(And(HaveKeyWithValue("state", "error"), HaveKeyWithValue("detail", canon.Object{"reason": "test_plan: it has no commands"})))

	foreign, err := malformed.SealedUnder("tests", signals.TestsImplementation).Judged("tests", "error").Scores(nil, "error").
		Detail("tests", map[string]any{"reason": "in other words"}).Build(t.TempDir(), fixtures.Options{})
	b.Expect(err).NotTo(HaveOccurred())
	b.Expect(b.evaluator.Verifier.VerifyEpisode(t.Context(), foreign.Dir)).To(matchers.BeClosedReport())
}

func TestAMissingToolIsRefusedBeforeTheAgentRuns(t *testing.T) {
	b := newBench(t, fixtures.Episode().Require("tests").With(fixtures.Set("task.json", "/test_plan", fixtures.JSON(
		`{"test_plan_version": "traaviis.test-plan.v2", "toolchain_profile": "residency.python-host.v1", "commands": [{"tool": "python3"}]}`))).Task())
	t.Setenv("PATH", b.dir)
	b.Expect(b.evaluator.Evaluate(t.Context(), b.request)).Error().To(MatchError(ContainSubstring("needs python3")))
	b.Expect(b.path("ran")).NotTo(BeAnExistingFile())

	const tool = "#!/bin/sh\necho 'Python 9.9'; echo more\n"
	b.Expect(os.WriteFile(b.path("python3"), []byte(tool), 0o755)).To(Succeed())
	b.Expect(canon.Get(b.evaluate().Receipt, "execution_facts", "toolchain")).To(Equal(canon.Object{
		"profile": "residency.python-host.v1", "resolved": canon.Object{"python3": canon.Object{"version": "Python 9.9", "executable_digest": canon.Digest([]byte(tool))}},
	}))
}

func TestAForeignTargetIsAConflictAndItsTestsDoNotRun(t *testing.T) {
	b := newBench(t, fixtures.Episode().Task())
	target := b.evaluate().Dir
	foreign, err := withTests(": > '"+b.path("mark")+"'").SealedUnder("tests", signals.TestsImplementation).
		Alter(fixtures.Set("receipt.json", "/episode_id", filepath.Base(target))).Build(t.TempDir(), fixtures.Options{})
	b.Expect(errors.Join(err, os.RemoveAll(target), os.Rename(foreign.Dir, target))).To(Succeed())

	_, err = b.evaluator.Evaluate(t.Context(), b.request)
	_, conflict := errors.AsType[*publish.ConflictError](err)
	b.Expect(conflict).To(BeTrue(), "%v", err)
	b.Expect(b.path("mark")).NotTo(BeAnExistingFile())
}

func TestLosingTheRaceIsLikeFindingTheTarget(t *testing.T) {
	for name, winner := range map[string]func(p *publish.Publication) error{
		"the same episode":   func(p *publish.Publication) error { return fixtures.Copy(p.Staged, p.Target()) },
		"an empty directory": func(p *publish.Publication) error { return os.Mkdir(p.Target(), 0o755) },
	} {
		b := newBench(t, fixtures.Episode().Task())
		at := slices.IndexFunc(b.evaluator.Publish, func(step publish.Step) bool { return step.Name == "rename" })
		b.evaluator.Publish = slices.Insert(b.evaluator.Publish, at, publish.Step{Run: winner})
		result, err := b.evaluator.Evaluate(t.Context(), b.request)
		_, conflict := errors.AsType[*publish.ConflictError](err)
		b.Expect([]bool{result.Reused, conflict}).To(Equal([]bool{name == "the same episode", name != "the same episode"}), name)
		b.Expect(os.ReadDir(b.request.Output)).To(HaveLen(1))
	}
}
