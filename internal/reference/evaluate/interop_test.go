package evaluate_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/internal/interoptest"
	"github.com/evidencekit/evidencekit/internal/reference/evaluate"
	"github.com/evidencekit/evidencekit/internal/reference/task"
	"github.com/evidencekit/evidencekit/matchers"
)

// scenario evaluates a folder with task and agent.sh, as the original was asked to.
func scenario(t *testing.T, dir string) evaluate.Result {
	needShell(t)
	result, err := evaluate.New(nil).Evaluate(t.Context(), adapter.EvalRequest{
		Task: filepath.Join(dir, "task"), Output: t.TempDir(), Platform: "linux-x86_64", Agent: []string{"/bin/sh", filepath.Join(dir, "agent.sh")},
	})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return result
}

func TestTheOriginalsScenarios(t *testing.T) {
	dirs, _ := filepath.Glob(filepath.Join(interoptest.Unpack(t, "scenarios.tar.gz"), "scenarios", "*"))
	NewWithT(t).Expect(dirs).To(HaveLen(29))
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			g := NewWithT(t)
			var want struct {
				ExitCode  int    `json:"exit_code"`
				EpisodeID string `json:"episode_id"`
				Published bool   `json:"published"`
			}
			data, _ := os.ReadFile(filepath.Join(dir, "expected.json"))
			g.Expect(json.Unmarshal(data, &want)).To(Succeed())
			got := scenario(t, dir)
			g.Expect(got.Receipt["episode_id"]).To(Equal(want.EpisodeID))
			g.Expect(slices.Index([]any{"ok", "invalid", "error"}, got.Receipt["status"])).To(Equal(want.ExitCode))
			if !want.Published {
				g.Expect(got.Dir).To(BeEmpty())
				return
			}
			g.Expect(got.Dir).To(matchers.EqualTree(filepath.Join(dir, "episodes", want.EpisodeID), "episode-bundle.json#/created_at"))
			if original, err := exec.LookPath("trvs"); err == nil {
				out, err := exec.Command(original, "verify-episode", got.Dir).CombinedOutput()
				g.Expect(err).NotTo(HaveOccurred(), "the original does not close our bundle: %s", out)
			}
		})
	}
}

const (
	knownTask = `{"task_spec_version": "traaviis.task.v1", "substrate_profile": "residency.repository.v1", "termination": {"mode": "one_shot"},
		"instructions": {"objective": "bring retry.conf in line with docs/limits.md"},
		"verifier_plan": {"required": ["citations", "finding_completeness", "patch"], "not_applicable": ["native", "oracle"]},
		"agent_run_policy": {"policy_version": "traaviis.agent-run-policy.v1", "command_mode": "argv", "shell": false, "network": "unrestricted",
			"timeout_seconds": 20, "max_output_bytes": 65536, "environment": {"LANG": "C"}, "writable_paths": ["."],
			"result_path": "result.json", "patch_path": "candidate.patch"}}`
	knownReward = `{"reward_spec_version": "traaviis.reward.v1", "substrate_profile": "residency.repository.v1", "aggregation": "terminal", "caps": [],
		"signals": {"citations": {"verifier": "residency.citations.v1", "weight": 0.25}, "patch": {"verifier": "residency.patch.v1", "weight": 0.5},
			"finding_completeness": {"verifier": "residency.finding.v1", "weight": 0.25}}}`
	knownSnapshot = `{"snapshot_version": "residency.snapshot.v1", "base_revision": null, "visible_config": {}, "exclusions": [], "binary_paths": [],
		"file_modes": {"docs/limits.md": "0644", "retry.conf": "0644"}}`
	knownAgent = `printf '{"format": "traaviis.agent-result.v1", "patch_path": "candidate.patch", "finding": {"summary": "retry.conf allows more attempts ` +
		`than the limit", "citations": [{"path": "docs/limits.md", "start_line": 2, "end_line": 2, "quote": "Retries stop after three attempts."}]}}' > result.json
		printf -- '--- a/retry.conf\n+++ b/retry.conf\n@@ -1,2 +1,2 @@\n-attempts=5\n+attempts=3\n backoff=2\n' > candidate.patch
		`
)

// The original gave these ids. They pin sealing a task as well as evaluating it.
func TestKnownAnswers(t *testing.T) {
	for _, row := range []struct {
		id, lastLine string
		changes      []string
	}{
		{"a00cb71bcf28a68bd34c5532f2881616bdfa5c41f6313bfe340e046225ee3a38", "echo working; echo note >&2", nil},
		{"0f7245a9dcf04ef89711ac8a99845d6c3270140b3c32ed63e9ad591bba2be0d4", "", []string{`"citations", "finding_completeness", "patch"`, `"patch", "lint"`}},
		{"84fa5afa6f38e470714190ba4827195435b9d3b17a3c55e597a6949a2103dd4f", "echo x >> retry.conf", []string{`["."]`, `["result.json", "candidate.patch"]`}},
		{"6f3200f7240e1b02cfd1ee7effe5d5d259e61c51fdb0f31858ced07ece5ea169", "echo 0123456789abcdef", []string{"65536", "8"}},
		{"3a5271996c0714115c22b6d9c059efc3af52133b2c915f12907fa4ce3422ea20", "", []string{
			`"finding_completeness", "patch"`, `"patch", "tests"`, `"weight": 0.5`, `"weight": 0.25`,
			`"finding_completeness": {"verifier": "residency.finding.v1", "weight": 0.25}`, `"tests": {"verifier": "residency.tests.v1", "weight": 0.5}`,
			`"termination"`, `"test_plan": {"commands": [{"argv": ["grep", "-q", "=5", "retry.conf"]}, {"argv": ["cat", "limits.md"], "cwd": "docs"}]}, "termination"`,
		}},
	} {
		g, dir, change := NewWithT(t), t.TempDir(), strings.NewReplacer(row.changes...).Replace
		for name, content := range map[string]string{
			"agent.sh": knownAgent + row.lastLine, "task/bundle.json": `{"eval_bundle_version": "traaviis.eval-bundle.v1"}`,
			"task/task.json": change(knownTask), "task/reward.json": change(knownReward), "task/snapshot.json": knownSnapshot,
			"task/subject/retry.conf":     "attempts=5\nbackoff=2\n",
			"task/subject/docs/limits.md": "# Limits\nRetries stop after three attempts.\nBackoff doubles each time.\n",
		} {
			path := filepath.Join(dir, name)
			g.Expect(os.MkdirAll(filepath.Dir(path), 0o755)).To(Succeed())
			g.Expect(os.WriteFile(path, []byte(content), 0o644)).To(Succeed())
			g.Expect(os.Chmod(path, 0o644)).To(Succeed())
		}
		g.Expect(task.Seal(t.Context(), filepath.Join(dir, "task"))).Error().NotTo(HaveOccurred())
		g.Expect(scenario(t, dir).Receipt["episode_id"]).To(Equal("episode-" + row.id))
	}
}
