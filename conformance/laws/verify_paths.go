package laws

import "github.com/evidencekit/evidencekit/fixtures"

func pathLaws() []Law { return []Law{relocatedMembers(), safePaths(), nulInPaths(), aliasedPaths()} }

func relocatedMembers() Law {
	var cases []Case
	var all []fixtures.Edit
	for _, m := range append(recordMembers(), artifactMembers("lint")...) {
		moved := m.moveTo("elsewhere/"+m.name+".data", "elsewhere/"+m.name+".data")
		cases, all = append(cases, closes(m.name, fixtures.Episode().NotApplicable("lint").Alter(moved...))), append(all, moved...)
	}
	return Law{
		ID: "paths.followed", Level: Core,
		Rule:  "A member lies where the manifest says, not where it usually does.",
		Why:   "Other writers choose other layouts, and a reader that assumes one checks a file that the manifest does not name.",
		Cases: append(cases, closes("all", fixtures.Episode().NotApplicable("lint").Alter(all...))),
	}
}

// sealedAs has the snapshot list NOTES by another spelling.
func sealedAs(spelling string, edits ...fixtures.Edit) fixtures.Bundle {
	return altered(append(edits, renameKey(snapshotFile, "/files", "NOTES", spelling))...).Reseal(fixtures.Bindings)
}

func safePaths() Law {
	task, stdout := member{"task", taskFile, "/members/task"}, member{"stdout", stdoutFile, "/members/process/stdout"}
	spelled := func(m member, spelling string) fixtures.Bundle {
		return altered(fixtures.Set(manifestFile, m.pointer, spelling))
	}
	return Law{
		ID: "paths.safe", Level: Core,
		Rule: "A path is normalised, and refused if it is empty, absolute, starts with a drive letter or has a .. segment.",
		Why:  "A bundle that can name files outside itself makes the verifier read, and vouch for, the reader's own.",
		Cases: []Case{
			closes("dot-segment", spelled(task, "./task.json")),
			closes("doubled-slash", spelled(stdout, "evidence//process/./stdout.bin")),
			closes("backslashes", spelled(stdout, `evidence\process\stdout.bin`)),
			closes("subject-file-with-dot-segment", sealedAs("./NOTES")),
			closes("dots-in-names", fixtures.Episode().File("..data/a..b", "one\n").File("...", "two\n")),
			closes("colon-later", fixtures.Episode().File("ab:c", "one\n")).needing(posix()),
			refused("task-outside", altered(task.moveTo("../task.json", "../task.json")...)),
			refused("task-outside-by-backslash", altered(task.moveTo("../task.json", `..\task.json`)...)),
			refused("task-up-and-back", spelled(task, "evidence/../task.json")),
			refused("task-absolute", spelled(task, fixtures.Folder+"/bundle/task.json")),
			refused("task-with-drive-letter", altered(task.moveTo("C:task.json", "C:task.json")...)).needing(posix()),
			refused("task-empty", spelled(task, "")),
			refused("subject-is-the-bundle", altered(fixtures.Set(manifestFile, "/members/subject", "."))),
			mismatch("stdout-outside", "tree artifacts", altered(stdout.moveTo("../stdout.bin", "../stdout.bin")...)),
			mismatch("stdout-up-and-back", "tree artifacts", spelled(stdout, "evidence/../"+stdoutFile)),
			mismatch("subject-file-outside", "tree closure", sealedAs("../../NOTES", fixtures.Move(notesFile, "../NOTES"))),
			mismatch("subject-file-up-and-back", "tree closure", sealedAs("docs/../NOTES")),
			mismatch("subject-file-absolute", "tree closure", sealedAs(fixtures.Folder+"/bundle/subject/NOTES")),
		},
	}
}

func nulInPaths() Law {
	return Law{
		ID: "paths.nul", Level: Hardened,
		Rule: "A path that holds NUL is refused.",
		Why:  "C reads such a path up to the NUL and so opens another file; most other runtimes throw.",
		Cases: []Case{
			refused("task", altered(fixtures.Set(manifestFile, "/members/task", "task.json\x00.txt"))),
			mismatch("finding", anyCheck, altered(fixtures.Set(manifestFile, "/members/finding", findingFile+"\x00"))),
			mismatch("subject-file", "tree closure", sealedAs("NOTES\x00")),
		},
	}
}

func aliasedPaths() Law {
	twice := func(alias string, edits ...fixtures.Edit) fixtures.Bundle {
		return altered(copyKey(snapshotFile, "/files", "NOTES", alias)).Alter(edits...).Reseal(fixtures.Bindings)
	}
	return Law{
		ID: "paths.aliases", Level: Hardened,
		Rule: "Two snapshot paths that normalise to one are a mismatch.",
		Why:  "One file then has two digests. The verifier checks one, and a reader may trust the other.",
		Cases: []Case{
			mismatch("false-digest-first", "tree closure", twice("./NOTES", offByOneDigit(snapshotFile, "/files/.~1NOTES"))),
			mismatch("false-digest-last", "tree closure", twice("./NOTES", offByOneDigit(snapshotFile, "/files/NOTES"))),
			mismatch("same-digest", "tree closure", twice("NOTES/")),
			mismatch("backslash", "tree closure", altered(copyKey(snapshotFile, "/files", "docs/limits.md", `docs\limits.md`)).Reseal(fixtures.Bindings)),
		},
	}
}
