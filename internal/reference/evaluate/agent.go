package evaluate

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/launch"
)

// Stream keeps the start of what the agent prints, in a file, so that no limit in a task costs memory.
type Stream struct {
	Truncated bool

	file        *os.File
	sum         hash.Hash
	size, limit int64
	err         error
}

func (r *Run) newStream() (*Stream, error) {
	file, err := os.CreateTemp("", "evidencekit-output-")
	if err != nil {
		return nil, err
	}
	// Where an open file can be unlinked, even a kill then leaves nothing behind.
	linked := os.Remove(file.Name()) != nil
	r.cleanups = append(r.cleanups, func() {
		if _ = file.Close(); linked {
			_ = os.Remove(file.Name())
		}
	})
	return &Stream{file: file, sum: sha256.New(), limit: r.Task.Policy.MaxOutput}, nil
}

// Write never fails, since the agent must run on past the limit.
func (s *Stream) Write(p []byte) (int, error) {
	kept := p[:min(int64(len(p)), s.limit-s.size)]
	s.Truncated = s.Truncated || len(kept) < len(p)
	if len(kept) > 0 && s.err == nil {
		s.size += int64(len(kept))
		s.sum.Write(kept)
		_, s.err = s.file.Write(kept)
	}
	return len(p), nil
}

func (s *Stream) digest() string     { return canon.DigestOf(s.sum.Sum(nil)) }
func (s *Stream) content() io.Reader { return io.NewSectionReader(s.file, 0, s.size) }

func (s *Stream) start() []byte {
	head, _ := io.ReadAll(io.LimitReader(s.content(), 300))
	return head
}

func runAgent(r *Run) (err error) {
	if r.Stdout, err = r.newStream(); err != nil {
		return err
	}
	if r.Stderr, err = r.newStream(); err != nil {
		return err
	}
	policy := r.Task.Policy
	agent := launch.Command{Argv: r.Request.Agent, Dir: r.Workspace.Dir, Env: policy.Env, Timeout: policy.Timeout, Stdout: r.Stdout, Stderr: r.Stderr}
	code, err := agent.Run(r.Ctx)
	if err != nil {
		return cmp.Or(r.Ctx.Err(), fmt.Errorf("the agent did not start: %w%s", err, startHint(agent.Argv[0])))
	}
	r.Episode.Process.ExitCode = code
	r.Episode.Process.StdoutTruncated, r.Episode.Process.StderrTruncated = r.Stdout.Truncated, r.Stderr.Truncated
	switch {
	case code == nil:
		r.Notes = append(r.Notes, fmt.Sprintf("the run failed: the agent was killed after %s (timeout_seconds)", policy.Timeout))
	case !slices.Contains(r.Task.Plan.AllowedExits, *code):
		r.Notes = append(r.Notes, fmt.Sprintf("the run failed: the agent exited with %d; its standard error starts %q", *code, r.Stderr.start()))
	case r.Stdout.Truncated || r.Stderr.Truncated:
		r.Notes = append(r.Notes, fmt.Sprintf("the run failed: the agent printed more than %d bytes (max_output_bytes)", policy.MaxOutput))
	}
	if err := cmp.Or(r.Stdout.err, r.Stderr.err); err != nil {
		return fmt.Errorf("could not keep the agent's output: %w", err)
	}
	return nil
}

func startHint(program string) string {
	switch {
	case launch.Bare(program):
		return " (a bare name is sought only in /bin and /usr/bin; give an absolute path)"
	case !filepath.IsAbs(program):
		return " (a relative path starts in the copy of the subject; give an absolute path)"
	}
	return ""
}
