package laws

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime/debug"
	"strings"
	"time"

	"github.com/onsi/gomega"

	"github.com/evidencekit/evidencekit/conformance/adapter"
)

const (
	// stderrShown bounds what a result keeps; the end of a trace says the most.
	stderrShown = 2000
	// watchdogGrace is how long an adapter may take to notice that its time is up.
	watchdogGrace = 5 * time.Second
)

// trial is one run of one case. A failed expectation ends it.
type trial struct {
	gomega.Gomega
	ctx  context.Context
	impl adapter.Implementation
	seed int64
	// dir is the case's own empty folder. Its name does not reveal the case.
	dir string
	// preflight is set in the run that may call learn and note.
	preflight bool

	timeout time.Duration
	suite   *suiteRun
	result  Result
	fatal   error
}

// ended unwinds a case whose result is settled.
type ended struct{}

func (t *trial) end(status Status, message string) {
	t.result.Status, t.result.Message = status, message
	panic(ended{})
}

func (t *trial) failf(format string, args ...any) { t.end(Fail, fmt.Sprintf(format, args...)) }

// skip leaves a required case unrun.
func (t *trial) skip(reason string) { t.lacks("", reason) }

// lacks skips the case for want of an optional capability.
func (t *trial) lacks(capability, reason string) {
	t.result.Capabilities = nil
	t.covers(capability)
	t.end(Skip, reason)
}

// covers records an optional capability that the case exercises.
func (t *trial) covers(capability string) {
	if capability != "" {
		t.result.Capabilities = append(t.result.Capabilities, capability)
	}
}

// must is for the kit's own setup. If that fails the implementation is not to
// blame, so the run ends as one that could not be made.
func (t *trial) must(err error) {
	if err != nil {
		t.fatal = fmt.Errorf("could not set the case up: %w", err)
		panic(ended{})
	}
}

// did records, for a failure's explanation, what was done to the fixture.
func (t *trial) did(format string, args ...any) {
	t.result.Done = append(t.result.Done, fmt.Sprintf(format, args...))
}

// heard keeps the implementation's stderr for a failure's explanation.
func (t *trial) heard(stderr string) {
	if len(stderr) > stderrShown {
		stderr = "…" + stderr[len(stderr)-stderrShown:]
	}
	t.result.Stderr = strings.TrimSpace(strings.ToValidUTF8(stderr, "\uFFFD"))
}

func (t *trial) path(elem ...string) string { return filepath.Join(t.dir, filepath.Join(elem...)) }

// learn lets the preflight settle a fact about the implementation for the other cases.
func (t *trial) learn(fact string) { t.suite.facts[fact] = true }

func (t *trial) knows(fact string) bool { return t.suite.facts[fact] }

// note lets the preflight qualify the verdict.
func (t *trial) note(text string) { t.suite.notes = append(t.suite.notes, text) }

// ask calls the implementation. Its crash, hang or garbled answer fails the
// case, with expected as what should have happened instead.
func ask[T any](t *trial, expected string, call func(context.Context) (T, error)) T {
	answer, err := watch(t.ctx, t.timeout, call)
	t.blame(expected, err)
	return answer
}

// blame fails the case for an error that watch returned.
func (t *trial) blame(expected string, err error) {
	if err == nil {
		return
	}
	// A program that started once and now does not is this host's trouble. A server that is gone has crashed.
	if errors.Is(err, adapter.ErrNotStarted) && (t.preflight || t.suite.name != API) {
		t.fatal = err
		panic(ended{})
	}
	if crash, ok := errors.AsType[*adapter.Error](err); ok {
		t.heard(crash.Stderr)
	}
	t.result.TimedOut = errors.As(err, &hang{})
	t.failf("expected: %s\nobserved: %v", expected, err)
}

type hang struct {
	error
	after time.Duration
}

func (h hang) Error() string { return fmt.Sprintf("it hung: no answer within %s", h.after) }
func (h hang) Unwrap() error { return h.error }

// watch runs one call under a watchdog, and turns its panic into an error. It
// does not touch the trial, so goroutines of a case may use it.
func watch[T any](ctx context.Context, timeout time.Duration, call func(context.Context) (T, error)) (T, error) {
	type reply struct {
		answer T
		err    error
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	replies := make(chan reply, 1)
	go func() {
		r := reply{err: errors.New("it ended its goroutine without an answer")}
		defer func() {
			if cause := recover(); cause != nil {
				r.err = &adapter.Error{Cause: fmt.Sprint("it crashed: panic: ", cause), Stderr: fmt.Sprintf("%.*s", stderrShown, debug.Stack())}
			}
			replies <- r
		}()
		r.answer, r.err = call(ctx)
	}()
	var r reply
	select {
	case r = <-replies:
	case <-ctx.Done():
		select {
		case r = <-replies:
		case <-time.After(min(timeout, watchdogGrace)):
		}
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return r.answer, hang{r.err, timeout}
	}
	if ctx.Err() != nil {
		return r.answer, ctx.Err()
	}
	return r.answer, r.err
}
