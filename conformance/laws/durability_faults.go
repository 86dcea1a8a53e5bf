package laws

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/fixtures"
	"github.com/evidencekit/evidencekit/internal/scratch"
)

// faultPoint is a moment of publication: one of the writer's calls on the output directory.
type faultPoint struct {
	name, calls string
	// at runs from 0, the first such call, to 1, the last.
	at float64
	// parent aims at the output directory itself, and not at what lies in it.
	parent bool
}

func faultPoints() []faultPoint {
	return []faultPoint{
		{name: "early-write", calls: straceWrites, at: 0.35},
		{name: "late-write", calls: straceWrites, at: 0.8},
		{name: "first-sync", calls: straceSyncs},
		{name: "late-sync", calls: straceSyncs, at: 0.9},
		{name: "rename", calls: straceRenames, at: 1},
		{name: "parent-sync", calls: straceSyncs, at: 1, parent: true},
	}
}

// faultTask has many members, so that most of a writer's calls are those that publish.
func faultTask() fixtures.Task {
	weights := map[string]any{}
	for i := range 12 {
		weights[fmt.Sprint("unwired_", i)] = 1
	}
	return fixtures.Episode().Weights(weights).Task()
}

// strike runs the evaluation with a fault at the point. strace counts calls by
// thread, so a rehearsal finds the count, and the trace tells whether the fault
// fell where it was aimed. One that went astray says nothing of the writer.
func (e *evaluation) strike(point faultPoint, fault string) (adapter.EvalResult, error) {
	var only []string
	if point.parent {
		only = []string{"-P", e.request.Output}
	}
	aimed := func(c tracedCall) bool {
		return c.touches(e.request.Output) && point.parent == slices.Contains(c.paths, e.request.Output)
	}
	for range 8 {
		e.emptyOutput()
		calls, result, err := e.traced(point.calls, only...)
		e.blame("a receipt and a published bundle", err)
		e.receipt(result)
		if calls = slices.DeleteFunc(calls, func(c tracedCall) bool { return !aimed(c) }); len(calls) == 0 {
			e.lacks("fault-injection", "the writer makes no such call on the output directory")
		}
		aim := calls[int(point.at*float64(len(calls)-1))]

		e.emptyOutput()
		calls, result, err = e.traced(aim.name, append(only, "-e", fmt.Sprintf("inject=%s:%s:when=%d", aim.name, fault, aim.nth))...)
		struck := slices.DeleteFunc(calls, func(c tracedCall) bool { return c.nth != aim.nth })
		if len(struck) > 0 && !slices.ContainsFunc(struck, func(c tracedCall) bool { return !aimed(c) }) {
			e.covers("fault-injection")
			e.did("injected %s at the writer's %s of %s", fault, aim.name, struck[0].paths[0])
			return result, err
		}
	}
	e.lacks("fault-injection", "the writer's calls move between threads, so no fault could be aimed at this one")
	return adapter.EvalResult{}, nil
}

func (e *evaluation) emptyOutput() {
	e.must(scratch.Remove(e.request.Output))
	e.must(os.Mkdir(e.request.Output, 0o755))
}

// absentOrClosed audits whatever bears an episode's name, and returns it.
func (e *evaluation) absentOrClosed() (targets []string) {
	for _, name := range e.listOutput() {
		if hash, named := strings.CutPrefix(name, "episode-"); named && len(hash) == 64 {
			targets = append(targets, filepath.Join(e.request.Output, name))
			e.audit(targets[len(targets)-1])
		}
	}
	return targets
}

func (e *evaluation) rerunSucceeds() {
	e.did("ran the evaluation again, with no fault")
	e.publishes()
}

func durabilityKilled() Law {
	law := Law{
		ID: "durability.killed", Level: Hardened,
		Rule: "Wherever a writer is killed, the target is absent or closes, and a rerun succeeds.",
		Why:  "Half a bundle under an episode's name is a conflict for every later run, and looks like tampering.",
	}
	task := faultTask()
	for _, point := range faultPoints() {
		law.Cases = append(law.Cases, evaluating(point.name, task, func(e *evaluation) {
			if _, err := e.strike(point, "signal=KILL"); errors.As(err, &hang{}) {
				e.blame("the evaluation ends when its writer is killed", err)
			}
			e.absentOrClosed()
			e.rerunSucceeds()
		}).needing(traceable()...))
	}
	return law
}

// survives judges the answer of a writer that met an I/O error, which it may report or overcome.
func (e *evaluation) survives(result adapter.EvalResult, err error) {
	targets := e.absentOrClosed()
	e.blame("a refusal, or a receipt and a published bundle", err)
	if result.Receipt != nil {
		targets = []string{e.published(result)}
	}
	e.outputHolds(targets...)
	e.rerunSucceeds()
}

func durabilityIOError() Law {
	law := Law{
		ID: "durability.io-error", Level: Hardened,
		Rule: "After an I/O error a writer refuses or has published, leaves nothing else, and a rerun succeeds.",
		Why:  "A full disk must not pass for a published or an invalid episode, nor stay full of staged ones.",
	}
	task := faultTask()
	for _, point := range faultPoints() {
		law.Cases = append(law.Cases, evaluating(point.name, task, func(e *evaluation) {
			e.survives(e.strike(point, "error=EIO"))
		}).needing(traceable()...))
	}
	// A limit on file size needs no strace, and first bites on a record that only the bundle holds.
	for _, record := range []string{"task", "snapshot"} {
		law.Cases = append(law.Cases, try(record+"-too-large", func(t *trial) {
			e := newEvaluation(t, "", fixtures.Episode().With(fixtures.Set(record+".json", "/padding", strings.Repeat(".", 2<<20))).Task())
			e.survives(watch(e.ctx, e.timeout, e.after("trap '' XFSZ; ulimit -f 1024").call))
		}).needing(evaluatorIsProcess()))
	}
	return law
}

func durabilityFailedSync() Law {
	return Law{
		ID: "durability.failed-sync", Level: Hardened,
		Rule: "A bundle whose files could not be synced is not published.",
		Why:  "The staged check reads the page cache, so a failed sync is the only sign that the disk holds something else.",
		Cases: []Case{
			evaluating("every-sync-fails", fixtures.Episode().Task(), func(e *evaluation) {
				e.did("made every sync fail with EIO")
				e.emptyOutput()
				calls, result, err := e.traced(straceSyncs+",syncfs", "-e", "inject="+straceSet(straceSyncs+",syncfs")+":error=EIO")
				if !slices.ContainsFunc(calls, func(c tracedCall) bool {
					return c.touches(e.request.Output) && !slices.Contains(c.paths, e.request.Output)
				}) {
					e.lacks("fault-injection", "the writer syncs nothing that it stages")
				}
				e.covers("fault-injection")
				if targets := e.absentOrClosed(); targets != nil || result.Receipt != nil {
					e.failf("expected: a refusal, and no target\nobserved: it went on as if the syncs had succeeded")
				}
				e.blame("a refusal", err)
			}).needing(traceable()...),
		},
	}
}
