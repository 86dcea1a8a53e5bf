package adapter

import (
	"context"
	"slices"
)

// Packet is what suite packet certifies: a folder, and the way to prove it again.
// The laws work on temporary copies, and never run anything in Dir.
type Packet struct {
	Dir      string
	Rerunner Rerunner

	// HashManifest is the file of SHA-256 lines; empty means HASH_MANIFEST.txt.
	HashManifest string
	// Marker is the line that says PASS. Empty means `RERUN_RESULT: PASS` or, for
	// a script that does not print that, its exit code alone.
	Marker string
	// OutputDir is the folder that a rerun may write to; empty means rerun-out.
	OutputDir string

	// Authority holds FILE:POINTER for each claim, in a JSON file, that a rerun must recompute.
	Authority []string
	// Tools names the programs on PATH without which a rerun must not pass.
	Tools []string
	// Tampers are shell commands, run in a copy, after each of which a rerun must not pass.
	Tampers []string
}

// Rerunner proves the copy of a packet in dir, with the NAME=VALUE entries of
// env added to its environment. It may be called concurrently.
type Rerunner interface {
	RerunPacket(ctx context.Context, dir string, env []string) (Rerun, error)
}

// RerunnerFunc makes a function a Rerunner.
type RerunnerFunc func(ctx context.Context, dir string, env []string) (Rerun, error)

// RerunPacket calls f.
func (f RerunnerFunc) RerunPacket(ctx context.Context, dir string, env []string) (Rerun, error) {
	return f(ctx, dir, env)
}

// Rerun is how a rerun ended. Any exit code but 0 is a refusal.
type Rerun struct {
	ExitCode       int
	Stdout, Stderr string
}

// RerunPacket runs the command inside dir, with {dir} filled in and nothing appended.
//
// A script under `set -e` rightly ends with the code and the trace of whichever
// tool failed, so here only a hang or death by a signal is an error.
func (c Command) RerunPacket(ctx context.Context, dir string, env []string) (Rerun, error) {
	c.Dir, c.Env = dir, slices.Concat(c.Env, env, []string{"PWD=" + dir})
	out, err := c.run(ctx, c.argv(nil, "{dir}", dir), nil)
	if err == nil && out.code < 0 {
		err = out.crash()
	}
	return Rerun{ExitCode: out.code, Stdout: string(out.stdout), Stderr: out.stderr}, err
}
