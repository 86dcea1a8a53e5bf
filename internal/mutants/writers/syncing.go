package writers

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
)

// syncing are the flaws that show only in a crash or on a failing disk.
func syncing() []Mutant {
	return []Mutant{
		{"no-sync", "durability.sync-order", writing("sync", skipped)},
		{"no-parent-sync", "durability.sync-order", writing("sync-parent", skipped)},
		{"syncs-only-files", "durability.sync-order", writing("sync", func(p *publication, _ func() error) error { return syncFiles(p.Staged) })},
		{"syncs-after-the-rename", "durability.sync-order", both(
			writing("sync", skipped),
			writing("rename", then(func(p *publication) error { return syncFiles(p.Target()) })))},
		{"writes-after-the-sync", "durability.sync-order", writing("sync", then(func(p *publication) error {
			path := filepath.Join(p.Staged, "episode-bundle.json")
			manifest, err := os.ReadFile(path)
			return cmp.Or(err, os.WriteFile(path, manifest, 0o644))
		}))},
		{"writes-in-place", "durability.killed", both(
			writing("stage", func(p *publication, _ func() error) error {
				if p.Reused {
					return nil
				}
				p.Staged = p.Target()
				return os.Mkdir(p.Staged, 0o755)
			}),
			writing("rename", func(p *publication, _ func() error) error {
				p.Staged = ""
				return nil
			}))},
		{"stale-staging-blocks", "durability.killed", writing("stage", func(p *publication, _ func() error) error {
			if p.Reused {
				return nil
			}
			p.Staged = p.Target() + ".partial"
			return os.Mkdir(p.Staged, 0o755)
		})},
		{"keeps-staging-after-error", "durability.io-error", writing("fill", func(p *publication, sound func() error) error {
			err := sound()
			if err != nil {
				p.Staged = ""
			}
			return err
		})},
		{"ignores-rename-error", "durability.io-error", writing("rename", ignored)},
		{"ignores-sync-error", "durability.failed-sync", writing("sync", ignored)},
	}
}

func ignored(_ *publication, sound func() error) error {
	_ = sound()
	return nil
}

func syncFiles(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		return cmp.Or(file.Sync(), file.Close())
	})
}
