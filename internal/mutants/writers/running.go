package writers

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/proc"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
)

// running are the flaws of the agent's run and its trace.
func running() []Mutant {
	return []Mutant{
		{"inherits-environment", "publish.environment", evaluating("agent", func(r *run, sound func() error) error {
			return seeing(&r.Task.Policy.Env, append(os.Environ(), r.Task.Policy.Env...), sound)
		})},
		{"passes-time-zone-on", "publish.host-settings", evaluating("interpret", then(func(r *run) error {
			if zone := os.Getenv("TZ"); zone != "" {
				r.Task.Policy.Env = append(r.Task.Policy.Env, "TZ="+zone)
			}
			return nil
		}))},
		{"arguments-through-a-shell", "publish.argv", evaluating("agent", func(r *run, sound func() error) error {
			line := proc.Quote(r.Request.Agent[:2]...) + " " + strings.Join(r.Request.Agent[2:], " ")
			return seeing(&r.Request.Agent, []string{"/bin/sh", "-c", line}, sound)
		})},
		{"missing-agent-is-127", "publish.unstartable-agent", evaluating("agent", func(r *run, sound func() error) error {
			return seeing(&r.Request.Agent, append([]string{"/bin/sh", "-c", `exec "$@"`, "sh"}, r.Request.Agent...), sound)
		})},
		{"signal-as-128-plus", "publish.exit-code", evaluating("agent", then(func(r *run) error {
			if code := r.Episode.Process.ExitCode; code != nil && *code < 0 {
				*code = 128 - *code
			}
			return nil
		}))},
		{"timeout-as-kill", "publish.timeout", evaluating("agent", then(func(r *run) error {
			r.Episode.Process.ExitCode = cmp.Or(r.Episode.Process.ExitCode, new(-9))
			return nil
		}))},
		{"truncates-silently", "publish.truncation", evaluating("agent", then(func(r *run) error {
			r.Episode.Process.StderrTruncated = false
			return nil
		}))},
		{"limit-off-by-one", "publish.truncation", evaluating("agent", func(r *run, sound func() error) error {
			return seeing(&r.Task.Policy.MaxOutput, r.Task.Policy.MaxOutput+1, sound)
		})},
		{"workspace-of-hard-links", "publish.fresh-copy", eachCopy(func(r *run, file episode.File, copied string) error {
			return cmp.Or(os.Remove(copied), os.Link(filepath.Join(r.Request.Task, "subject", file.Path), copied))
		})},
		{"workspace-drops-modes", "publish.workspace-modes", eachCopy(func(_ *run, _ episode.File, copied string) error { return os.Chmod(copied, 0o644) })},
		{"forgets-deletions", "publish.trace", evaluating("changes", then(func(r *run) error {
			r.Changes.Deleted = canon.Object{}
			return nil
		}))},
		{"mode-change-as-modification", "publish.trace", evaluating("changes", then(func(r *run) error {
			for path := range r.Changes.Modes {
				r.Changes.Modified[path] = r.Left.Files[path].Digest
			}
			return nil
		}))},
		{"deletion-is-no-violation", "publish.violations", evaluating("changes", then(func(r *run) error {
			r.Violations = slices.DeleteFunc(r.Violations, func(path string) bool { return r.Changes.Deleted[path] != nil })
			return nil
		}))},
		{"prefix-without-slash", "publish.violations", evaluating("interpret", then(func(r *run) error {
			for i, entry := range r.Task.Policy.WritablePaths {
				r.Task.Policy.WritablePaths[i] = strings.Replace(entry, "/", "*", 1)
			}
			return nil
		}))},
		{"gives-up-on-special-files", "publish.leftovers", evaluating("scan", then(func(r *run) error {
			if len(r.Left.Special) > 0 {
				return errors.New("cannot hash " + r.Left.Special[0])
			}
			return nil
		}))},
		{"workspace-in-the-trace", "publish.repeatable", evaluating("trace", then(func(r *run) error {
			r.Trace["events"].([]any)[0].(canon.Object)["workspace"] = r.Workspace.Dir
			return nil
		}))},
	}
}

// eachCopy changes each file of the workspace before the agent starts.
func eachCopy(change func(r *run, file episode.File, copied string) error) Flaw {
	return evaluating("workspace", then(func(r *run) (err error) {
		for _, file := range r.Task.Subject.Files {
			err = cmp.Or(err, change(r, file, filepath.Join(r.Workspace.Dir, file.Path)))
		}
		return err
	}))
}
