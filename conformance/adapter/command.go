package adapter

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/evidencekit/evidencekit/internal/proc"
)

const (
	// outputLimit bounds each stream; a command that prints more is killed.
	outputLimit = 16 << 20
	// childGrace lets a helper process, such as a log filter, finish after the command.
	childGrace = time.Second
)

// Command adapts a program in any language. The arguments of the job, such as
// `verify-episode DIR --json`, are appended to Argv, unless an argument holds a
// placeholder such as {dir}: then Argv is a template and is run as it is.
//
// The context's end kills the program's whole process group.
type Command struct {
	Argv []string
	// Dir is the working directory; empty means ours.
	Dir string
	// Env holds NAME=VALUE entries to add to our own environment.
	Env []string
	// ExitCodeOnly ignores standard output, for a program with a report format of its own.
	ExitCodeOnly bool
}

// Under returns the command as run by a wrapper, such as `nice -n 5`.
func (c Command) Under(wrapper ...string) Command {
	c.Argv = slices.Concat(wrapper, c.Argv)
	return c
}

// argv fills in a template from placeholder, value pairs, or else appends the standard arguments.
func (c Command) argv(standard []string, pairs ...string) []string {
	fill := strings.NewReplacer(pairs...)
	filled := make([]string, len(c.Argv))
	for i, arg := range c.Argv {
		filled[i] = fill.Replace(arg)
	}
	if slices.Equal(filled, c.Argv) {
		return append(filled, standard...)
	}
	return filled
}

// output is what a command that ended by itself left behind.
type output struct {
	code   int
	stdout []byte
	stderr string
}

func (o output) errorf(format string, args ...any) error {
	return &Error{Cause: fmt.Sprintf(format, args...), Stderr: o.stderr}
}

// run fails if the program does not start, hangs, floods its output or leaves processes behind.
func (c Command) run(ctx context.Context, argv []string, stdin []byte) (output, error) {
	running, stop := context.WithCancel(ctx)
	defer stop()
	stdout, stderr := proc.Buffer{Limit: outputLimit, Full: stop}, proc.Buffer{Limit: outputLimit, Full: stop}
	spec := proc.Spec{Argv: argv, Dir: c.Dir, Env: proc.Environ(ctx, c.Env...), Stdout: &stdout, Stderr: &stderr, Grace: childGrace}
	if stdin != nil {
		spec.Stdin = bytes.NewReader(stdin)
	}
	result, err := proc.Run(running, spec)
	if err != nil {
		if len(argv) > 0 && strings.Contains(argv[0], " ") {
			err = fmt.Errorf("%w (give the program and its arguments as separate words)", err)
		}
		return output{}, fmt.Errorf("%w: %w", ErrNotStarted, err)
	}
	out := output{code: result.ExitCode, stdout: stdout.Bytes, stderr: string(stderr.Bytes)}
	switch {
	case stdout.Truncated || stderr.Truncated:
		return out, out.errorf("it printed more than %d MiB and was killed", outputLimit>>20)
	case result.Stopped && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return out, out.errorf("it hung: no answer within the time limit, so it was killed")
	case result.Stopped:
		return out, out.errorf("it was interrupted")
	case result.Leftovers:
		return out, out.errorf("it exited and left processes running, which were killed")
	}
	return out, nil
}

// A Python traceback exits 1 and a Go panic exits 2, so the code alone would read as a refusal.
var runtimeTrace = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(?:` + strings.Join([]string{
		`Traceback \(most recent call last\):`,
		`panic: `,
		`goroutine \d+ .*\[.*\]:`,
		`thread '.*'.* panicked at`,
		`Node\.js v\d+\.`,
		`error: Uncaught `,
		`Exception in thread "`,
		`Unhandled [eE]xception[.:]`,
		`PHP Fatal error: `,
		`\S+\.rb:\d+:in `,
	}, "|") + `)`)
})

// crash is the error of a run that died by a signal, printed a runtime's trace or exited above 2.
func (o output) crash() error {
	switch {
	case o.code < 0:
		return o.errorf("it crashed: killed by signal %d (%s)", -o.code, syscall.Signal(-o.code))
	case runtimeTrace().MatchString(o.stderr):
		return o.errorf("it crashed: exit code %d, with a runtime's trace on stderr", o.code)
	case o.code >= len(outcomes):
		return o.errorf("it crashed: exit code %d is none of 0, 1 and 2", o.code)
	}
	return nil
}
