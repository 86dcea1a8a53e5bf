package writers

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/evaluate"
	"github.com/evidencekit/evidencekit/internal/reference/launch"
	"github.com/evidencekit/evidencekit/internal/reference/signals"
)

// judging are the flaws of reading and scoring what the agent left. Where the
// writer's own verifier shares the flaw, its staged check does not notice.
func judging() []Mutant {
	return []Mutant{
		{"refuses-bad-result", "publish.result", evaluating("finding", then(func(r *run) error {
			if !json.Valid(left(r, r.Task.Policy.ResultPath)) {
				return errors.New("the result is not JSON")
			}
			return nil
		}))},
		{"lenient-result", "publish.unreadable-result", evaluating("finding", then(func(r *run) error {
			var result struct{ Finding struct{ Summary *string } }
			if json.Unmarshal(left(r, r.Task.Policy.ResultPath), &result) == nil && result.Finding.Summary != nil && len(r.Notes) > 0 {
				r.Finding = evaluate.NewFinding(canon.Object{"finding": canon.Object{"summary": *result.Finding.Summary}})
			}
			return nil
		}))},
		{"lossy-patch", "publish.patch", readingPatch(func(text string) string { return strings.ToValidUTF8(text, "\uFFFD") })},
		{"patch-in-text-mode", "publish.patch", evaluating("patch", then(func(r *run) error {
			if r.Patch != nil {
				*r.Patch = canon.LF(*r.Patch)
			}
			return nil
		}))},
		{"follows-patch-symlink", "publish.symlinked-output", readingPatch(func(text string) string { return text })},
		{"gives-up-on-binary-citation", "publish.binary-target", evaluating("judge", then(func(r *run) error {
			for _, file := range r.Task.Subject.Files {
				if file.Binary && bytes.Contains(canon.Append(nil, r.Finding), []byte(file.Path)) {
					return errors.New("cannot decode " + file.Path)
				}
			}
			return nil
		}))},
		{"unwired-signal-fails", "publish.closes", evaluating("judge", then(func(r *run) error {
			for _, signal := range r.Task.Plan.EvidenceSignals() {
				if _, wired := r.Episode.Judgements[signal]; !wired {
					r.Episode.Judgements[signal] = episode.Judgement{State: episode.Fail}
				}
			}
			return nil
		}))},
		{"failed-gate-costs-all", "publish.gate", scoring(func(plan *episode.Plan) {
			for _, signal := range plan.Required {
				if !slices.ContainsFunc(plan.Scored, func(s episode.Scored) bool { return s.Signal == signal }) {
					plan.Caps = append(plan.Caps, episode.Cap{Signal: signal, State: episode.Fail})
				}
			}
		})},
		{"first-cap-only", "publish.score", scoring(func(plan *episode.Plan) { plan.Caps = plan.Caps[:min(1, len(plan.Caps))] })},
		{"sums-in-file-order", "publish.weight-order", evaluating("open", then(func(r *run) error {
			text, err := os.ReadFile(filepath.Join(r.Request.Task, r.Task.Reward.Path))
			place := func(s episode.Scored) int { return bytes.Index(text, []byte(`"`+s.Signal+`"`)) }
			scoring(func(plan *episode.Plan) {
				slices.SortFunc(plan.Scored, func(a, b episode.Scored) int { return place(a) - place(b) })
			})(r.Evaluator)
			return err
		}))},
		{"tests-ignore-exit-codes", "publish.tests", func(e *evaluate.Evaluator) {
			e.Verifier.Verifiers["tests"] = signals.TestsRunBy(func(c launch.Command, ctx context.Context) (*int, error) {
				code, err := c.Run(ctx)
				if code != nil {
					*code = 0
				}
				return code, err
			})
		}},
	}
}

// left reads a file of the workspace the plain way, through any symlink.
func left(r *run, path string) []byte {
	data, _ := os.ReadFile(filepath.Join(r.Workspace.Dir, path))
	return data
}

func readingPatch(decode func(string) string) Flaw {
	return evaluating("patch", func(r *run, _ func() error) error {
		if text := decode(string(left(r, r.Task.Policy.PatchPath))); !episode.Blank(text) {
			r.Patch = &text
		}
		return nil
	})
}

// scoring scores by a changed copy of the plan.
func scoring(change func(*episode.Plan)) Flaw {
	return func(e *evaluate.Evaluator) {
		e.Verifier.Score = func(plan *episode.Plan, states map[string]episode.State, violated bool) episode.Score {
			own := *plan
			own.Scored, own.Caps = slices.Clone(own.Scored), slices.Clone(own.Caps)
			change(&own)
			return episode.ScoreEpisode(&own, states, violated)
		}
	}
}
