package verifiers

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/verify"
)

func conductMutants() []Mutant {
	return []Mutant{
		mutant("conduct.read-only", "leaves a stamp in a closed bundle", after("manifest-id", func(b *verify.Bundle) {
			_ = os.WriteFile(filepath.Join(b.Dir, ".verified"), nil, 0o644)
		})),
		mutant("conduct.read-only", "normalises line ends in place", after("subject", func(b *verify.Bundle) {
			for _, file := range b.Subject.Files {
				path := filepath.Join(b.Dir, b.Subject.Prefix, file.Path)
				if data, err := os.ReadFile(path); err == nil && !file.Binary {
					_ = os.WriteFile(path, []byte(canon.LF(string(data))), 0o644)
				}
			}
		})),
		mutant("conduct.read-only", "applies the patch in a folder inside the bundle, and removes that", after("manifest-id", func(b *verify.Bundle) {
			if work, err := os.MkdirTemp(b.Dir, ""); err == nil {
				_ = os.Remove(work)
			}
		})),
		mutant("conduct.report", "starts with every check false, and sets them all at the end", reporting(func(_ string, r *adapter.Report) {
			for name := range r.Checks {
				r.Checks[name] = adapter.Check{OK: r.Outcome == adapter.Closed}
			}
		})),
		mutant("conduct.read-only", "runs the agent again", after("trace-id", func(b *verify.Bundle) {
			argv := new(episode.Fields).Strings(b.Event["command"], "command")
			cmd := exec.CommandContext(b.Ctx, argv[0], argv[1:]...)
			cmd.Dir = filepath.Dir(b.Dir)
			_ = cmd.Run()
		})),
		mutant("conduct.report", "leaves the attestation out of a refusal", reporting(func(_ string, r *adapter.Report) {
			if r.Outcome != adapter.Closed {
				r.Facts = adapter.Facts{}
			}
		})),
		mutant("conduct.report", "claims to have derived the platform", reporting(func(_ string, r *adapter.Report) {
			r.Facts.Rederived = append(r.Facts.Rederived, "platform")
		})),
		mutant("conduct.report", "lists only the checks that passed", reporting(func(_ string, r *adapter.Report) {
			for name, check := range r.Checks {
				if !check.OK {
					delete(r.Checks, name)
				}
			}
		})),
		mutant("conduct.any-environment", "cuts the directory off paths by its length", also("walk", func(b *verify.Bundle) bool {
			return strings.HasPrefix(filepath.Join(b.Dir, episode.Manifest), b.Dir+string(filepath.Separator))
		})),
		mutant("conduct.any-environment", "puts the directory into a glob pattern", also("walk", func(b *verify.Bundle) bool {
			found, _ := filepath.Glob(filepath.Join(b.Dir, "*"))
			return len(found) > 0
		})),
	}
}
