// Package proc runs a program so that nothing it starts outlives it.
package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// drainTime bounds the wait for a pipe that a process outside the group holds open.
const drainTime = time.Second

// Spec describes one run.
type Spec struct {
	Argv []string
	// Path is the executable, when it is not to be found from Argv[0] and our own PATH.
	Path string
	Dir  string
	// Env is the whole environment; nil inherits ours.
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Grace is how long children may take to follow the program out before they are killed.
	Grace time.Duration
}

// Result tells how a run ended.
type Result struct {
	// ExitCode is -N after death by signal N.
	ExitCode int
	// Stopped says that the context ended before the program did.
	Stopped bool
	// Leftovers says that the program exited while something it started ran on.
	Leftovers bool
	// PeakMemory is the largest resident size in bytes, or 0 where the system does not tell.
	PeakMemory int64
}

// Run runs the program in a process group of its own, which is killed when the
// program exits or the context ends. An error means that it did not start.
func Run(ctx context.Context, spec Spec) (Result, error) {
	if len(spec.Argv) == 0 {
		return Result{}, errors.New("the command is empty")
	}
	cmd := &exec.Cmd{Path: spec.Path, Args: spec.Argv}
	if spec.Path == "" {
		cmd = exec.Command(spec.Argv[0], spec.Argv[1:]...)
	}
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.WaitDelay = spec.Dir, spec.Env, spec.Stdin, drainTime
	cmd.SysProcAttr = ownGroup()

	// With our own pipes, Wait returns when the program exits, whoever else holds them.
	stdout, err := newPipe(spec.Stdout)
	if err != nil {
		return Result{}, err
	}
	stderr, err := newPipe(spec.Stderr)
	if err != nil {
		stdout.drain()
		return Result{}, err
	}
	cmd.Stdout, cmd.Stderr = stdout.w, stderr.w
	if err := cmd.Start(); err != nil {
		stdout.drain()
		stderr.drain()
		return Result{}, err
	}

	stop := context.AfterFunc(ctx, func() { killGroup(cmd.Process) })
	_ = cmd.Wait() // ProcessState holds all that the error would tell.
	result := Result{ExitCode: exitCode(cmd.ProcessState), Stopped: !stop(), PeakMemory: peakMemory(cmd.ProcessState)}
	result.Leftovers = !result.Stopped && outlives(cmd.Process, spec.Grace)
	killGroup(cmd.Process)
	if out, errs := stdout.drain(), stderr.drain(); (!out || !errs) && !result.Stopped {
		result.Leftovers = true
	}
	return result, nil
}

func outlives(p *os.Process, grace time.Duration) bool {
	for deadline := time.Now().Add(grace); groupAlive(p); time.Sleep(5 * time.Millisecond) {
		if !time.Now().Before(deadline) {
			return true
		}
	}
	return false
}

type pipe struct {
	r, w *os.File
	done chan struct{}
}

var copyBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

func newPipe(to io.Writer) (*pipe, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	if to == nil {
		to = io.Discard
	}
	p := &pipe{r: r, w: w, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		buf := copyBuffers.Get().(*[32 << 10]byte)
		defer copyBuffers.Put(buf)
		_, _ = io.CopyBuffer(to, struct{ io.Reader }{r}, buf[:])
	}()
	return p, nil
}

// drain reads what is left and reports whether every writer had gone.
func (p *pipe) drain() (ended bool) {
	_ = p.w.Close()
	select {
	case <-p.done:
		ended = true
	case <-time.After(drainTime):
	}
	_ = p.r.Close()
	<-p.done
	return ended
}
