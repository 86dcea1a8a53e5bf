package laws

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/fixtures"
)

// durabilityLaws watch a writer from outside, while it races, dies or meets a failing disk.
func durabilityLaws() []Law {
	return []Law{durabilitySyncOrder(), durabilityKilled(), durabilityIOError(), durabilityFailedSync(), durabilityRace()}
}

func durabilityRace() Law {
	const writers = 8
	// The agents wait for each other, so that the writers reach the target together.
	task := fixtures.Episode().Task().Then(`touch "$here/waiting/$$" 2> /dev/null; while [ -d "$here/waiting" ]; do sleep 0.01; done`)
	return Law{
		ID: "durability.race", Level: Hardened,
		Rule: "Writers that race for one target all succeed, and leave exactly one closed bundle.",
		Why:  "Parallel rollouts of a deterministic agent give the same episode all the time.",
		Cases: []Case{
			evaluating("eight-writers", task, func(e *evaluation) {
				e.did("ran %d writers at once", writers)
				e.must(os.Mkdir(e.path("waiting"), 0o755))
				var (
					results [writers]adapter.EvalResult
					errs    [writers]error
					running sync.WaitGroup
				)
				for i := range writers {
					// They share the cores, so each gets longer than one alone.
					running.Go(func() { results[i], errs[i] = watch(e.ctx, 3*e.timeout, e.call) })
				}
				// An evaluator may take them in turn, so the wait is bounded.
				for deadline := time.Now().Add(3 * time.Second); time.Now().Before(deadline) && e.ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
					if waiting, _ := os.ReadDir(e.path("waiting")); len(waiting) == writers {
						break
					}
				}
				err := os.Rename(e.path("waiting"), e.path("released"))
				running.Wait()
				e.must(err)
				var ids []string
				for i := range writers {
					e.blame("each writer publishes the episode or reuses it", errs[i])
					ids = append(ids, e.receipt(results[i])["episode_id"].(string))
				}
				dir := e.published(results[0])
				if len(slices.Compact(slices.Clone(ids))) > 1 {
					e.failf("expected: every writer gives %s\nobserved: %q", filepath.Base(dir), ids)
				}
				e.outputHolds(dir)
			}),
		},
	}
}
