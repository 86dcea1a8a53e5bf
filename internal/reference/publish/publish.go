// Package publish makes an episode bundle appear whole or not at all: it is
// staged beside its target, verified, synced and renamed.
package publish

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/evidencekit/evidencekit/internal/reference/tree"
	"github.com/evidencekit/evidencekit/internal/reference/verify"
	"github.com/evidencekit/evidencekit/internal/scratch"
)

// Publication is one bundle on its way into an output directory.
type Publication struct {
	Ctx      context.Context
	Verifier *verify.Verifier
	Bundle   Bundle
	Output   string

	// Staged is the temporary sibling of the target, for as long as there is one.
	Staged string
	// Reused says that the target already held this episode.
	Reused bool
}

// Step is one part of publishing. Steps are values so that a mutant can replace one.
type Step struct {
	Name string
	Run  func(*Publication) error
}

// Steps lists the format's steps, in order.
func Steps() []Step {
	return []Step{
		{"reuse", reuse},
		{"stage", unlessReused(stage)},
		{"fill", unlessReused(func(p *Publication) error { return p.Bundle.write(p.Ctx, tree.NewWriter(p.Staged)) })},
		{"check", unlessReused(checkStaged)},
		{"sync", unlessReused(func(p *Publication) error { return syncTree(p.Staged) })},
		{"rename", unlessReused(rename)},
		// Also after a reuse, since the earlier writer may have died just before this.
		{"sync-parent", func(p *Publication) error { _ = syncDir(p.Output); return nil }},
	}
}

func unlessReused(run func(*Publication) error) func(*Publication) error {
	return func(p *Publication) error {
		if p.Reused {
			return nil
		}
		return run(p)
	}
}

// Target is where the bundle goes.
func (p *Publication) Target() string { return filepath.Join(p.Output, p.Bundle.ID()) }

// Run takes the steps, and leaves nothing staged however they end.
func (p *Publication) Run(steps []Step) (err error) {
	// strace counts calls by thread, so staying on one lets the durability laws aim a fault at any of them.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for i := 0; err == nil && i < len(steps); i++ {
		err = steps[i].Run(p)
	}
	if p.Staged != "" {
		err = errors.Join(err, scratch.Remove(p.Staged))
	}
	return err
}

// Prepare makes the output directory and tries it, so that an agent's work is not lost to a mistyped path.
func Prepare(output string) error {
	if err := makeDir(filepath.Clean(output)); err != nil {
		return err
	}
	probe, err := os.MkdirTemp(output, ".tmp-")
	if err != nil {
		return err
	}
	return os.Remove(probe)
}

// makeDir syncs each directory in which it makes one, or a power cut could take the whole output away.
func makeDir(dir string) error {
	parent := filepath.Dir(dir)
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || parent == dir {
		return err
	}
	if err := makeDir(parent); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	_ = syncDir(parent)
	return nil
}

func stage(p *Publication) (err error) {
	if p.Staged, err = os.MkdirTemp(p.Output, ".tmp-"); err != nil {
		return err
	}
	return os.Chmod(p.Staged, 0o755)
}

func rename(p *Publication) error {
	if err := p.Ctx.Err(); err != nil {
		return err
	}
	// This replaces nothing: os.Rename refuses a directory as its target, and the system a file.
	err := os.Rename(p.Staged, p.Target())
	if err == nil {
		p.Staged = ""
		return nil
	}
	// Another writer may have won the race.
	if conflict := reuse(p); conflict != nil || p.Reused {
		return conflict
	}
	return err
}
