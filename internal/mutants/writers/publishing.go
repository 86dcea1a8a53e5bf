package writers

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/internal/reference/publish"
)

// publishing are the flaws of staging a bundle and of meeting a target.
func publishing() []Mutant {
	return []Mutant{
		{"skips-the-staged-check", "publish.staged-check", writing("check", skipped)},
		{"modes-under-umask", "publish.modes", writing("fill", then(func(p *publication) (err error) {
			for _, file := range p.Bundle.Subject.Files {
				path := filepath.Join(p.Staged, "subject", file.Path)
				content, unread := os.ReadFile(path)
				err = cmp.Or(err, unread, os.Remove(path), os.WriteFile(path, content, fs.FileMode(file.Mode)))
			}
			return err
		}))},
		{"always-rewrites", "publish.repeatable", writing("reuse", then(func(p *publication) error {
			p.Reused = false
			return os.RemoveAll(p.Target())
		}))},
		{"leaves-a-lock-file", "publish.no-litter", writing("stage", then(func(p *publication) error {
			return os.WriteFile(filepath.Join(p.Output, ".lock"), nil, 0o644)
		}))},
		{"sweeps-the-output", "publish.no-litter", writing("sync-parent", then(func(p *publication) error {
			others, err := filepath.Glob(filepath.Join(p.Output, "episode-*"))
			for _, other := range others {
				if other != p.Target() {
					err = cmp.Or(err, os.RemoveAll(other))
				}
			}
			return err
		}))},
		{"trusts-an-existing-name", "publish.conflict", writing("reuse", func(p *publication, _ func() error) error {
			_, err := os.Stat(p.Target())
			p.Reused = err == nil
			return nil
		})},
		{"overwrites-a-conflict", "publish.conflict", onConflict(func(p *publication) bool { return os.RemoveAll(p.Target()) == nil })},
		{"reuses-any-closed-bundle", "publish.conflict", onConflict(func(p *publication) bool {
			report, _ := p.Verifier.VerifyEpisode(p.Ctx, p.Target())
			p.Reused = report.Outcome == adapter.Closed
			return p.Reused
		})},
		{"replaces-an-empty-target", "publish.odd-target", onConflict(func(p *publication) bool { return os.Remove(p.Target()) == nil })},
		{"loser-of-a-race-fails", "durability.race", writing("rename", func(p *publication, _ func() error) error {
			if p.Reused {
				return nil
			}
			time.Sleep(time.Second) // A slow disk, so that the race is sure to happen.
			return os.Rename(p.Staged, p.Target())
		})},
	}
}

// onConflict goes on after a conflict if resolve says so.
func onConflict(resolve func(*publication) bool) Flaw {
	return writing("reuse", func(p *publication, sound func() error) error {
		err := sound()
		if _, conflict := errors.AsType[*publish.ConflictError](err); conflict && resolve(p) {
			return nil
		}
		return err
	})
}
