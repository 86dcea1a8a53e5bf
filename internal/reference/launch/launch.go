// Package launch runs the agent and the test commands as the episode format
// says: without a shell or standard input, in the environment that the task
// seals. It is no sandbox.
package launch

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/evidencekit/evidencekit/internal/proc"
)

// Command is one program to run.
type Command struct {
	Argv []string
	Dir  string
	// Env is the whole environment, as NAME=VALUE.
	Env []string
	// Timeout is nil for none.
	Timeout        *time.Duration
	Stdout, Stderr io.Writer
}

// Run returns the exit code, or nil after a timeout. The program's process
// group is killed either way. An error is the context's end or a failure to start.
func (c Command) Run(ctx context.Context) (*int, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	running := ctx
	if c.Timeout != nil {
		var cancel context.CancelFunc
		running, cancel = context.WithTimeout(ctx, *c.Timeout)
		defer cancel()
	}
	// A nil Env would inherit ours.
	spec := proc.Spec{Argv: c.Argv, Path: program(c.Argv[0]), Dir: c.Dir, Env: append([]string{}, c.Env...), Stdout: c.Stdout, Stderr: c.Stderr}
	result, err := proc.Run(running, spec)
	// A program that we just wrote is busy while another goroutine's fork still holds it open.
	for tries := 0; errors.Is(err, syscall.ETXTBSY) && tries < 100; tries++ {
		time.Sleep(10 * time.Millisecond)
		result, err = proc.Run(running, spec)
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil || result.Stopped:
		return nil, err
	}
	return &result.ExitCode, nil
}

// Bare reports whether a program is named without a directory, and so is sought in /bin and /usr/bin.
func Bare(name string) bool { return !strings.ContainsAny(name, "/"+string(filepath.Separator)) }

func program(name string) string {
	if !Bare(name) {
		return name
	}
	if _, err := os.Stat("/bin/" + name); err == nil {
		return "/bin/" + name
	}
	return "/usr/bin/" + name
}

// Shorten cuts each absolute path to what follows its last slash, so that ids do not depend on where a program lies.
func Shorten(argv []string) []string {
	short := make([]string, len(argv))
	for i, arg := range argv {
		if short[i] = arg; strings.HasPrefix(arg, "/") {
			short[i] = arg[strings.LastIndexByte(arg, '/')+1:]
		}
	}
	return short
}
