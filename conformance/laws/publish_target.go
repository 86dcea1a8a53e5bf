package laws

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/evidencekit/evidencekit/fixtures"
	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/scratch"
	"github.com/evidencekit/evidencekit/matchers"
)

// publishTargetLaws are about the directories that an evaluation may touch.
func publishTargetLaws() []Law {
	return []Law{publishNoLitter(), publishFreshCopy(), publishConflict(), publishOddTarget()}
}

func publishNoLitter() Law {
	plain := fixtures.Episode()
	alone := func(e *evaluation) { e.outputHolds(e.publishes()) }
	return Law{
		ID: "publish.no-litter", Level: Core,
		Rule:   "Publishing adds the bundle to the output directory, and changes nothing else there.",
		Why:    "Readers take each entry for an episode, and other writers keep theirs beside it.",
		Origin: []string{"test_bundle_creation_is_atomic_no_temp_left"},
		Cases: []Case{
			evaluating("ok", plain.Task(), alone),
			evaluating("error", plain.Exit(3).RunFailed().Task(), alone),
			evaluating("reused", plain.Task(), func(e *evaluation) {
				e.publishes()
				e.did("ran the evaluation twice")
				alone(e)
			}),
			evaluating("neighbours", plain.Task(), func(e *evaluation) {
				e.did("put episode-0/receipt.json and notes.txt in the output directory")
				neighbour, notes := filepath.Join(e.request.Output, "episode-0"), filepath.Join(e.request.Output, "notes.txt")
				e.must(os.MkdirAll(neighbour, 0o755))
				e.appendTo(filepath.Join(neighbour, "receipt.json"), "{}")
				e.appendTo(notes, "mine")
				e.outputHolds(e.publishes(), neighbour, notes)
				e.Expect(neighbour).To(matchers.HaveExactTree("receipt.json"))
			}),
		},
	}
}

func publishFreshCopy() Law {
	untouched := func(name, commands string) Case {
		return evaluating(name, fixtures.Episode().Task().Then(commands), func(e *evaluation) {
			e.must(fixtures.Copy(e.task.Dir, e.path("before")))
			result := e.run("a receipt and a published bundle")
			e.Expect(e.task.Dir).To(matchers.EqualTree(e.path("before")), "the task directory changed")
			e.published(result)
		})
	}
	return Law{
		ID: "publish.fresh-copy", Level: Core,
		Rule: "The agent works in a fresh copy: what it does there changes neither the task nor what is judged and published.",
		Why:  "An agent that can edit the subject can make any citation true.",
		Cases: []Case{
			untouched("edits-in-place", "echo retries=1 > service.conf; echo Never stop. > docs/limits.md"),
			untouched("deletes", "rm docs/limits.md"),
			untouched("changes-a-mode", "chmod 700 NOTES"),
		},
	}
}

// conflicting publishes once, lets spoil turn the target into something else, and runs again.
func conflicting(name, how string, spoil func(a *audited)) Case {
	return evaluating(name, fixtures.Episode().Task(), func(e *evaluation) {
		target := e.publishes()
		e.did("published once, %s, and ran again", how)
		spoil(e.audit(target))
		e.must(fixtures.Copy(e.request.Output, e.path("before")))
		e.refuses()
		e.outputHolds(target)
		e.Expect(e.request.Output).To(matchers.EqualTree(e.path("before")), "the conflicting target changed")
	})
}

func publishConflict() Law {
	member := func(a *audited, key string) string { return filepath.Join(a.dir, a.members[key].(string)) }
	return Law{
		ID: "publish.conflict", Level: Core,
		Rule:   "A corrupt or foreign target is a conflict, and stays as it was.",
		Why:    "Trusting the name blesses tampered evidence, and overwriting it destroys the proof of the tampering.",
		Origin: []string{"test_corrupt_existing_target_is_not_reused"},
		Cases: []Case{
			conflicting("tampered-patch", "appended a line to the bundle's patch", func(a *audited) { a.appendTo(member(a, "patch"), "\n") }),
			conflicting("tampered-subject", "appended to the bundle's NOTES", func(a *audited) { a.appendTo(member(a, "subject")+"/NOTES", "!") }),
			conflicting("missing-member", "removed the bundle's trace", func(a *audited) { a.must(os.Remove(member(a, "trace"))) }),
			conflicting("extra-file", "added a file to the bundle", func(a *audited) { a.appendTo(filepath.Join(a.dir, ".extra"), "!") }),
			conflicting("no-manifest", "removed the bundle's manifest", func(a *audited) { a.must(os.Remove(filepath.Join(a.dir, "episode-bundle.json"))) }),
			conflicting("another-episode", "put another closed episode under that name", func(a *audited) {
				other := newEvaluation(a.trial, "other", fixtures.Episode().With(agentPrints("stdout", "another run\n")).Task()).publishes()
				a.must(cmp.Or(scratch.Remove(a.dir), os.Rename(other, a.dir)))
			}),
		},
	}
}

func publishOddTarget() Law {
	return Law{
		ID: "publish.odd-target", Level: Hardened,
		Rule: "A target that is no bundle at all is a conflict too, and stays as it was.",
		Why:  "A rename silently replaces an empty directory, and a test for existence looks through a symlink.",
		Cases: []Case{
			conflicting("empty-directory", "put an empty directory under that name", func(a *audited) { a.must(cmp.Or(scratch.Remove(a.dir), os.Mkdir(a.dir, 0o755))) }),
			conflicting("regular-file", "put a file under that name", func(a *audited) {
				a.must(scratch.Remove(a.dir))
				a.appendTo(a.dir, "mine")
			}),
			conflicting("dangling-symlink", "put a symlink to nothing under that name", func(a *audited) {
				a.must(cmp.Or(scratch.Remove(a.dir), os.Symlink("nowhere", a.dir)))
			}),
		},
	}
}

// appendTo makes the file if it is absent. A writer may have published it read-only.
func (e *evaluation) appendTo(path, text string) {
	_ = os.Chmod(path, 0o644)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	e.must(err)
	_, err = file.WriteString(text)
	e.must(cmp.Or(err, file.Close()))
}

func publishAgentFile(argv []string) []byte {
	return canon.Indent(canon.Object{"command": canon.List(argv...)})
}
