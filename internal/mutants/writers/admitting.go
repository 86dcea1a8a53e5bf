package writers

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"strings"

	"github.com/otiai10/copy"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
)

// admitting are the flaws of what happens before the agent starts.
func admitting() []Mutant {
	return []Mutant{
		{"agent-file-over-argv", "publish.task-layout", evaluating("open", then(func(r *run) error {
			if argv, err := r.Task.Agent(); err == nil {
				r.Request.Agent = argv
			}
			return nil
		}))},
		{"demands-declared-ids", "publish.task-layout", evaluating("declared-ids", then(func(r *run) error {
			if r.Task.Spec.Doc["task_id"] == nil {
				return errors.New("task_id is missing")
			}
			return nil
		}))},
		{"trusts-declared-ids", "publish.false-id", evaluating("declared-ids", skipped)},
		{"ignores-bindings", "publish.bindings", evaluating("bindings", skipped)},
		{"trusts-the-subject", "publish.subject", evaluating("subject", skipped)},
		{"checks-only-listed-files", "publish.subject", evaluating("subject", func(r *run, _ func() error) error { return r.Task.Subject.Check(r.Ctx) })},
		{"follows-task-symlinks", "publish.symlinked-member", evaluating("open", func(r *run, sound func() error) error {
			followed := r.Request.Task + "-followed"
			err := copy.Copy(r.Request.Task, followed, copy.Options{OnSymlink: func(string) copy.SymlinkAction { return copy.Deep }})
			return cmp.Or(err, seeing(&r.Request.Task, followed, sound))
		})},
		{"ignores-network-policy", "publish.policy", evaluating("interpret", func(r *run, sound func() error) error {
			spec := maps.Clone(r.Task.Spec.Doc)
			policy := maps.Clone(spec["agent_run_policy"].(canon.Object))
			spec["agent_run_policy"], policy["network"] = policy, nil
			return seeing(&r.Task.Spec.Doc, spec, sound)
		})},
		{"runs-unwired-task", "publish.invalid-config", evaluating("required", skipped)},
		{"checks-signals-late", "publish.signal-confined", both(
			evaluating("signal-ids", skipped),
			evaluating("receipt", then(func(r *run) error { return r.Task.CheckSignals() })))},
		{"crashes-on-bad-signal", "publish.signal-refused", evaluating("signal-ids", func(_ *run, sound func() error) error {
			if err := sound(); err != nil {
				panic(err)
			}
			return nil
		})},
		{"signal-with-line-feed", "publish.signal-refused", evaluating("signal-ids", func(r *run, _ func() error) error {
			r.Evaluator.Verifier.LegalSignal = func(id string) bool { return episode.LegalSignal(strings.TrimSuffix(id, "\n")) }
			for _, signal := range r.Task.Plan.EvidenceSignals() {
				if !r.Evaluator.Verifier.LegalSignal(signal) {
					return episode.IllegalSignal(signal, "the task")
				}
			}
			return nil
		})},
		{"weight-from-text", "publish.malformed-task", evaluating("interpret", func(r *run, sound func() error) error {
			reward, err := canon.Parse([]byte(strings.ReplaceAll(string(canon.Append(nil, r.Task.Reward.Doc)), `"0.5"`, "0.5")))
			return cmp.Or(err, seeing(&r.Task.Reward.Doc, reward.(canon.Object), sound))
		})},
		{"platform-as-typed", "publish.platform", evaluating("facts", then(func(r *run) error {
			system, arch, _ := strings.Cut(strings.ToLower(r.Request.Platform), "-")
			r.Episode.Facts["platform"] = canon.Object{"os": system, "arch": arch}
			return nil
		}))},
		{"output-parents-not-made", "publish.closes", evaluating("output", func(r *run, _ func() error) error {
			if err := os.Mkdir(r.Request.Output, 0o777); !errors.Is(err, os.ErrExist) {
				return err
			}
			return nil
		})},
	}
}
