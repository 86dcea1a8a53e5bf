package packet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/evidencekit/evidencekit/internal/proc"
)

const (
	defaultTimeout = 10 * time.Minute
	// longestTimeout is a year, in seconds.
	longestTimeout = 365 * 24 * 60 * 60
	stderrShown    = 2000
)

// process is a program that a gate runs.
type process struct {
	argv    []string
	dir     string
	seconds int
	stdin   io.Reader
	stdout  io.Writer
}

// ending is how a process ended by itself.
type ending struct {
	code   int
	stderr string
}

// errorf puts the process's stderr under the cause.
func (e ending) errorf(format string, args ...any) error {
	return errors.New(strings.TrimSpace(fmt.Sprintf(format, args...) + "\n" + e.stderr))
}

// tail keeps the end of a stream, which says the most about a failure.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-stderrShown):]
	return len(p), nil
}

// exec observes an exit code. A process that has none, having hung or been killed, is an error.
func (r *run) exec(p process) (ending, error) {
	// Locale, time zone and Python's caches would make one host's output differ from another's.
	env := append(proc.Environ(r.ctx, r.options.Env...), "LC_ALL=C", "TZ=UTC", "PYTHONDONTWRITEBYTECODE=1", "PWD="+p.dir)
	path, err := r.find(p.argv[0], p.dir)
	if err != nil {
		return ending{}, err
	}
	limit := cmp.Or(time.Duration(p.seconds)*time.Second, defaultTimeout)
	ctx, cancel := context.WithTimeout(r.ctx, limit)
	defer cancel()
	var stderr tail
	result, err := proc.Run(ctx, proc.Spec{Argv: p.argv, Path: path, Dir: p.dir, Env: env, Stdin: p.stdin, Stdout: p.stdout, Stderr: &stderr, Grace: time.Second})
	end, typed := ending{result.ExitCode, string(stderr)}, proc.Quote(p.argv...)
	switch {
	case err != nil:
		return end, fmt.Errorf("`%s` did not start: %w", typed, err)
	case result.Stopped:
		return end, end.errorf("`%s` did not end within %s (timeout_seconds)", typed, limit)
	case result.ExitCode < 0:
		return end, end.errorf("`%s` was killed by signal %d", typed, -result.ExitCode)
	case result.Leftovers:
		return end, end.errorf("`%s` left processes running", typed)
	}
	return end, nil
}

// find looks a program up on the PATH that it will get, which Options.Env may set.
func (r *run) find(name, dir string) (string, error) {
	if filepath.IsAbs(name) {
		return name, nil
	}
	if filepath.Base(name) != name {
		return filepath.Join(dir, name), nil
	}
	var search string
	for _, entry := range proc.Environ(r.ctx, r.options.Env...) {
		if key, value, _ := strings.Cut(entry, "="); key == "PATH" || key == "Path" {
			search = value
		}
	}
	for _, folder := range filepath.SplitList(search) {
		// A relative entry would let the packet stand in for the tool that checks it.
		if !filepath.IsAbs(folder) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%q is not installed, or not on PATH", name)
}

func validCommand(key string, argv []string, seconds int) error {
	if len(argv) == 0 || argv[0] == "" {
		return fmt.Errorf(`%s must be a program and its arguments, such as ["sh", "test.sh"]`, key)
	}
	if seconds < 0 || seconds > longestTimeout {
		return fmt.Errorf("timeout_seconds must be from 1 to %d", longestTimeout)
	}
	return nil
}

func validExit(code int) error {
	if code < 0 || code > 255 {
		return fmt.Errorf("exit is %d, and must be from 0 to 255", code)
	}
	return nil
}
