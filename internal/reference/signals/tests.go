package signals

import (
	"context"
	"crypto/sha256"
	"errors"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/launch"
	"github.com/evidencekit/evidencekit/internal/scratch"
)

// TestsImplementation is the string under which the tests verifier is sealed.
const TestsImplementation = "traaviis.tests-impl.v1"

// Tests is the verifier that runs a task's test plan, on the subject and then on the patched subject.
func Tests() Verifier { return TestsRunBy(launch.Command.Run) }

// TestsRunBy is Tests with another way to run one command.
func TestsRunBy(run func(launch.Command, context.Context) (*int, error)) Verifier {
	return Verifier{TestsImplementation, func(ctx context.Context, in Input) (episode.Judgement, error) {
		return (&testRun{in: in, launch: run, detail: canon.Object{}}).judge(ctx)
	}}
}

// WithheldTests stands in for Tests where a stranger's commands must not run.
func WithheldTests(why string) Verifier {
	return Verifier{TestsImplementation, func(context.Context, Input) (episode.Judgement, error) {
		return episode.Judgement{}, errors.New(why)
	}}
}

type testRun struct {
	in     Input
	launch func(launch.Command, context.Context) (*int, error)
	plan   testPlan
	tools  map[string]string
	detail canon.Object
}

func (r *testRun) judge(ctx context.Context) (_ episode.Judgement, err error) {
	if !HasTestPlan(r.in.Task) {
		return episode.Judgement{State: episode.NotApplicable}, nil
	}
	if r.plan, err = readTestPlan(r.in.Task); err != nil {
		// The reason is free text, so a replay keeps the words of whoever sealed it.
		if sealed, ok := canon.Get(r.in.Sealed, "detail", "reason").(string); ok {
			return r.conclude(episode.Error, sealed), nil
		}
		return r.conclude(episode.Error, err.Error()), nil
	}
	if r.tools, err = r.plan.findTools(); err != nil {
		return episode.Judgement{}, err
	}
	// Under this implementation string, test commands see every file with mode 0644.
	subject := *r.in.Subject
	subject.Files = slices.Clone(subject.Files)
	for i := range subject.Files {
		subject.Files[i].Mode = 0o644
	}
	for _, phase := range []testPhase{
		{"baseline", episode.Error, func(dir string) (bool, error) { return true, copySubject(ctx, &subject, dir) }},
		{"patched", episode.Fail, func(dir string) (bool, error) { return copyPatched(ctx, &subject, r.in.Patch, dir) }},
	} {
		if judgement, err := r.runPhase(ctx, phase); err != nil || judgement.State != episode.Pass {
			return judgement, err
		}
	}
	return episode.Judgement{State: episode.Pass, Detail: r.detail}, nil
}

func (r *testRun) conclude(state episode.State, reason string) episode.Judgement {
	r.detail["reason"] = reason
	return episode.Judgement{State: state, Detail: r.detail}
}

type testPhase struct {
	name string
	// unmet is the state after a wrong exit code.
	unmet episode.State
	fill  func(dir string) (bool, error)
}

func (r *testRun) runPhase(ctx context.Context, phase testPhase) (episode.Judgement, error) {
	dir, err := newCopyDir()
	if err != nil {
		return episode.Judgement{}, err
	}
	defer func() { _ = scratch.Remove(dir) }()
	if filled, err := phase.fill(dir); err != nil || !filled {
		return r.conclude(episode.Fail, "no patched tree"), err
	}
	var records []any
	met := true
	for _, command := range r.plan.commands {
		record, code, err := r.runCommand(ctx, command, phase.name, dir)
		records = append(records, record)
		if r.detail[phase.name] = records; code == nil {
			return r.conclude(episode.Error, phase.name+" run failed"), err
		}
		met = met && slices.Contains(command.expected[phase.name], *code)
	}
	if !met {
		return r.conclude(phase.unmet, phase.name+" did not meet its declared expectation"), nil
	}
	return passIf(true), nil
}

// startErrors are the failures to start that the plan is to blame for, by the
// names that the format seals. Any other is this host's own trouble.
var startErrors = [...]struct {
	errno syscall.Errno
	name  string
}{
	{syscall.ENOENT, "FileNotFoundError"}, {syscall.EACCES, "PermissionError"}, {syscall.EPERM, "PermissionError"},
	{syscall.ENOTDIR, "NotADirectoryError"}, {syscall.ENOEXEC, "OSError"}, {syscall.ELOOP, "OSError"}, {syscall.ENAMETOOLONG, "OSError"},
}

// runCommand gives a nil code if the command timed out or did not start.
func (r *testRun) runCommand(ctx context.Context, command testCommand, phase, root string) (record canon.Object, code *int, err error) {
	var expected []any
	for _, allowed := range command.expected[phase] {
		expected = append(expected, canon.Int(allowed))
	}
	record = canon.Object{"command_id": command.id, "expected_exit_codes": expected, "exit_code": nil, "stdout_digest": nil, "stderr_digest": nil}
	dir, unsafe := command.dir()
	if unsafe != nil {
		record["error"] = "unsafe_cwd"
		return record, nil, nil
	}
	argv, stdout, stderr := slices.Clone(command.argv), sha256.New(), sha256.New()
	if command.tool != "" {
		argv[0] = r.tools[command.tool]
	}
	code, err = r.launch(launch.Command{Argv: argv, Dir: filepath.Join(root, dir), Env: r.plan.env, Timeout: command.timeout, Stdout: stdout, Stderr: stderr}, ctx)
	for _, known := range startErrors {
		if errors.Is(err, known.errno) {
			record["error"] = known.name
			return record, nil, nil
		}
	}
	if code == nil {
		record["error"] = "TimeoutExpired"
		return record, nil, err
	}
	record["exit_code"], record["stdout_digest"], record["stderr_digest"] = canon.Int(*code), canon.DigestOf(stdout.Sum(nil)), canon.DigestOf(stderr.Sum(nil))
	return record, code, nil
}
