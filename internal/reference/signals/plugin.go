package signals

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/proc"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/scratch"
)

const (
	pluginVersion = "evidencekit.plugin.v1"
	maxAnswer     = 4 << 20
)

// Plugin is a verifier in another program. `COMMAND describe` prints
// {"implementation"}; `COMMAND judge` reads a request and prints {"state", "detail"}.
type Plugin struct {
	Signal  string
	Argv    []string
	Timeout time.Duration
	// Log gets the program's standard error, and what was wrong with an answer.
	Log io.Writer
}

// fault is a plug-in's crash or nonsense. Its reason is sealed, so it holds nothing that varies between runs.
type fault struct{ reason, more string }

func (f fault) Error() string { return f.reason + f.more }

// Verifier asks the program for its implementation string.
func (p Plugin) Verifier(ctx context.Context) (Verifier, error) {
	if !episode.LegalSignal(p.Signal) {
		return Verifier{}, episode.IllegalSignal(p.Signal, "a plug-in's name")
	}
	if slices.Contains(episode.PseudoSignals, p.Signal) {
		return Verifier{}, fmt.Errorf("%s is a pseudo-signal, which no verifier judges", p.Signal)
	}
	answer, err := p.ask(ctx, "describe", nil)
	implementation, _ := answer["implementation"].(string)
	if err == nil && episode.Blank(implementation) {
		err = fmt.Errorf(`it printed %s, not {"implementation": "A STRING"}`, episode.Show(answer))
	}
	if err != nil {
		return Verifier{}, fmt.Errorf("the plug-in for %s, run as `%s describe`: %w", p.Signal, proc.Quote(p.Argv...), err)
	}
	return Verifier{implementation, p.judge}, nil
}

func (p Plugin) judge(ctx context.Context, in Input) (episode.Judgement, error) {
	answer, err := p.askAbout(ctx, in)
	var judgement episode.Judgement
	if err == nil {
		judgement, err = readAnswer(answer)
	}
	broken, ok := errors.AsType[fault](err)
	// In a replay, a fault that the bundle does not record is this host's, and says nothing against the bundle.
	if !ok || in.Sealed != nil && canon.Get(in.Sealed, "detail", "reason") != broken.reason {
		return judgement, err
	}
	fmt.Fprintf(p.Log, "%s is error: %v\n", p.Signal, broken)
	return episode.Judgement{State: episode.Error, Detail: canon.Object{"reason": broken.reason}}, nil
}

func (p Plugin) askAbout(ctx context.Context, in Input) (canon.Object, error) {
	var dirs [2]string
	for i := range dirs {
		dir, err := newCopyDir()
		if err != nil {
			return nil, err
		}
		defer func() { _ = scratch.Remove(dir) }()
		dirs[i] = dir
	}
	if err := copySubject(ctx, in.Subject, dirs[0]); err != nil {
		return nil, err
	}
	patched, err := copyPatched(ctx, in.Subject, in.Patch, dirs[1])
	if err != nil {
		return nil, err
	}
	request := canon.Object{
		"plugin_version": pluginVersion, "signal": p.Signal, "task": canon.Task.Sealed(in.Task),
		"finding": nil, "patch": nil, "subject_dir": dirs[0], "patched_dir": nil,
	}
	// A record's own id may be left out of a bundle, so an answer must not depend on it.
	if in.Finding != nil {
		request["finding"] = canon.Finding.Sealed(in.Finding)
	}
	if in.Patch != nil {
		request["patch"] = *in.Patch
	}
	if patched {
		request["patched_dir"] = dirs[1]
	}
	return p.ask(ctx, "judge", append(canon.Append(nil, request), '\n'))
}

func (p Plugin) ask(ctx context.Context, verb string, request []byte) (canon.Object, error) {
	running, stop := context.WithTimeout(ctx, p.Timeout)
	defer stop()
	stdout := proc.Buffer{Limit: maxAnswer, Full: stop}
	result, err := proc.Run(running, proc.Spec{Argv: append(slices.Clip(p.Argv), verb), Stdin: bytes.NewReader(request), Stdout: &stdout, Stderr: p.Log})
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, err
	case stdout.Truncated:
		return nil, fault{reason: fmt.Sprintf("the plug-in printed more than %d MiB", maxAnswer>>20)}
	case result.Stopped:
		return nil, fault{"the plug-in timed out", " after " + p.Timeout.String()}
	case result.ExitCode != 0:
		return nil, fault{"the plug-in crashed", fmt.Sprintf(" (exit code %d)", result.ExitCode)}
	}
	value, err := canon.Parse(stdout.Bytes)
	answer, ok := value.(canon.Object)
	if err != nil || !ok {
		return nil, fault{"the plug-in printed no JSON object", fmt.Sprintf(", but %.80q", stdout.Bytes)}
	}
	return answer, nil
}

func readAnswer(answer canon.Object) (episode.Judgement, error) {
	f := episode.Fields{File: "its answer"}
	judgement := episode.Judgement{State: episode.State(f.String(answer["state"], "state")), Detail: f.Object(answer["detail"], "detail")}
	if !slices.Contains([]episode.State{episode.Pass, episode.Fail, episode.NotApplicable, episode.Error}, judgement.State) {
		f.Failf("state is %s, not pass, fail, not_applicable or error", episode.Show(answer["state"]))
	}
	if f.Err != nil {
		return episode.Judgement{}, fault{"the plug-in's answer is malformed", " (" + f.Err.Error() + ")"}
	}
	return judgement, nil
}
