package verifiers

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/otiai10/copy"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/internal/reference/verify"
)

// overlooking hides some undeclared nodes from the walk.
func overlooking(hidden func(b *verify.Bundle, name string, kind fs.FileMode) bool) Flaw {
	return before("undeclared", func(b *verify.Bundle) {
		maps.DeleteFunc(b.Nodes, func(name string, kind fs.FileMode) bool { return hidden(b, name, kind) })
	})
}

func overlookingNames(hidden func(name string) bool) Flaw {
	return overlooking(func(_ *verify.Bundle, name string, _ fs.FileMode) bool { return hidden(name) })
}

func overlookingKind(mask fs.FileMode) Flaw {
	return overlooking(func(_ *verify.Bundle, _ string, kind fs.FileMode) bool { return kind&mask != 0 })
}

// onCopy verifies a copy of the bundle, made beside it and then prepared.
func onCopy(links copy.SymlinkAction, prepare func(dir string)) Flaw {
	return func(v *verify.Verifier) adapter.Verifier {
		return adapter.VerifierFunc(func(ctx context.Context, dir string) (adapter.Report, error) {
			copied := filepath.Join(filepath.Dir(dir), "copy")
			if copy.Copy(dir, copied, copy.Options{OnSymlink: func(string) copy.SymlinkAction { return links }}) != nil {
				return v.VerifyEpisode(ctx, dir)
			}
			prepare(copied)
			return v.VerifyEpisode(ctx, copied)
		})
	}
}

func treeMutants() []Mutant {
	return []Mutant{
		mutant("tree.exact", "never lists the directory", ignoring("undeclared")),
		mutant("tree.exact", "lists the top level only", overlookingNames(func(name string) bool { return strings.Contains(name, "/") })),
		mutant("tree.exact", "walks eight levels at most", overlookingNames(func(name string) bool { return strings.Count(name, "/") > 8 })),
		mutant("tree.exact", "walks with a glob that skips dotfiles", overlookingNames(func(name string) bool { return strings.Contains("/"+name, "/.") })),
		mutant("tree.exact", "skips .git", overlookingNames(func(name string) bool { return strings.Contains(name, ".git/") })),
		mutant("tree.exact", "skips the manifest by its base name", overlookingNames(func(name string) bool { return path.Base(name) == "episode-bundle.json" })),
		mutant("tree.exact", "leaves all that starts with the subject's name to the snapshot", overlookingNames(func(name string) bool {
			return strings.HasPrefix(name, "subject") && !strings.HasPrefix(name, "subject/")
		})),
		mutant("tree.exact", "applies exclusions to the bundle", overlooking(func(b *verify.Bundle, name string, _ fs.FileMode) bool {
			return slices.ContainsFunc(b.Snapshot["exclusions"].([]any), func(glob any) bool {
				matched, _ := path.Match(glob.(string), path.Base(name))
				return matched
			})
		})),
		mutant("tree.exact", "refuses empty directories", also("undeclared", func(b *verify.Bundle) bool {
			return !slices.ContainsFunc(slices.Collect(maps.Keys(b.Nodes)), func(name string) bool {
				entries, _ := os.ReadDir(filepath.Join(b.Dir, name))
				return len(entries) == 0
			})
		})),
		mutant("tree.special-nodes", "lists files and directories, and skips symlinks", overlookingKind(fs.ModeSymlink)),
		mutant("tree.special-nodes", "knows symlinks but not FIFOs", overlookingKind(fs.ModeNamedPipe)),
		mutant("tree.special-nodes", "asks exists(), which is false for a dangling symlink", overlooking(func(b *verify.Bundle, name string, _ fs.FileMode) bool {
			_, err := os.Stat(filepath.Join(b.Dir, name))
			return err != nil
		})),
		mutant("tree.special-nodes", "takes a symlink to a directory for a directory", overlooking(func(b *verify.Bundle, name string, _ fs.FileMode) bool {
			info, err := os.Stat(filepath.Join(b.Dir, name))
			return err == nil && info.IsDir()
		})),
		mutant("tree.members-are-files", "reads members through symlinks", onCopy(copy.Deep, func(string) {})),
		mutant("tree.members-are-files", "hangs on a FIFO as the manifest", before("manifest", func(b *verify.Bundle) {
			if info, err := os.Lstat(filepath.Join(b.Dir, "episode-bundle.json")); err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
				<-b.Ctx.Done()
			}
		})),
		mutant("tree.hard-links", "refuses two names of one file", also("walk", func(b *verify.Bundle) bool {
			var seen []fs.FileInfo
			for name := range b.Nodes {
				info, _ := os.Lstat(filepath.Join(b.Dir, name))
				if slices.ContainsFunc(seen, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
					return false
				}
				seen = append(seen, info)
			}
			return true
		})),
	}
}
