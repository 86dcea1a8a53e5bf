// Package evaluate is the reference evaluator: an ordered list of named steps
// that admit a task, run the agent, judge what it left and publish the episode.
package evaluate

import (
	"context"
	"maps"
	"slices"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/publish"
	"github.com/evidencekit/evidencekit/internal/reference/signals"
	"github.com/evidencekit/evidencekit/internal/reference/task"
	"github.com/evidencekit/evidencekit/internal/reference/verify"
)

// Evaluator is made of parts, so that a mutant can replace one.
type Evaluator struct {
	// Verifier supplies the verifiers and the scorer, and checks what is published.
	Verifier *verify.Verifier
	Steps    []Step
	Publish  []publish.Step
	// Toolchain, if set, is sealed in place of the one that a test plan resolves.
	Toolchain canon.Object
}

// Step is one part of an evaluation. The first error ends it, as a refusal.
type Step struct {
	Name string
	Run  func(*Run) error
}

// New returns the reference evaluator, with the pure verifiers, tests, and any plug-ins.
func New(plugins map[string]signals.Verifier) *Evaluator {
	verifier := verify.New()
	verifier.Verifiers["tests"] = signals.Tests()
	maps.Copy(verifier.Verifiers, plugins)
	return &Evaluator{Verifier: verifier, Publish: publish.Steps(), Steps: []Step{
		{"open", openTask},
		{"interpret", func(r *Run) error { return r.Task.Interpret() }},
		{"signal-ids", func(r *Run) error { return r.Task.CheckSignals() }},
		{"declared-ids", func(r *Run) error { return r.Task.CheckIDs() }},
		{"bindings", func(r *Run) error { return r.Task.CheckBindings() }},
		{"subject", func(r *Run) error { return r.Task.CheckSubject(r.Ctx) }},
		{"wire", wire},
		{"required", requireWired},
		{"facts", gatherFacts},
		{"output", prepareOutput},
		{"workspace", makeWorkspace},
		{"agent", runAgent},
		{"scan", scanWorkspace},
		{"changes", findChanges},
		{"finding", readFinding},
		{"patch", readPatch},
		{"trace", buildTrace},
		{"judge", judge},
		{"receipt", buildReceipt},
		{"publish", publishBundle},
	}}
}

// Result is what an evaluation gave.
type Result struct {
	Receipt canon.Object
	// Evidence holds each evidence signal's document.
	Evidence   map[string]canon.Object
	Violations []string
	// Unwired lists the required signals that have no verifier. If there are any, nothing ran.
	Unwired []string
	// Notes say why the run failed, or why something that the agent left was not used.
	Notes []string
	// Dir is the published bundle, if there is one, and Reused says that it was there before.
	Dir    string
	Reused bool
}

// Run is what the steps have learned so far of one evaluation.
type Run struct {
	Result
	Evaluator *Evaluator
	Ctx       context.Context
	Request   adapter.EvalRequest

	Task    *task.Task
	Episode episode.Episode

	Workspace      *Workspace
	Stdout, Stderr *Stream
	Left           Scan
	Changes        Changes
	Finding, Trace canon.Object
	Patch          *string

	cleanups []func()
}

// Evaluate runs one agent on one task, and publishes unless request.Output is
// empty. An error is a refusal, a conflict or the context's end.
func (e *Evaluator) Evaluate(ctx context.Context, request adapter.EvalRequest) (Result, error) {
	r := &Run{Evaluator: e, Ctx: ctx, Request: request}
	defer func() {
		for _, cleanup := range slices.Backward(r.cleanups) {
			cleanup()
		}
	}()
	for i := 0; i < len(e.Steps) && r.Unwired == nil; i++ {
		if err := e.Steps[i].Run(r); err != nil {
			return Result{}, err
		}
	}
	return r.Result, nil
}

// EvalOne is Evaluate for the adapter, to which a refusal is a value.
func (e *Evaluator) EvalOne(ctx context.Context, request adapter.EvalRequest) (adapter.EvalResult, error) {
	result, err := e.Evaluate(ctx, request)
	if err != nil {
		return adapter.EvalResult{Message: err.Error()}, ctx.Err()
	}
	return adapter.EvalResult{Receipt: canon.Indent(result.Receipt)}, nil
}
