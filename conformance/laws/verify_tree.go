package laws

import "github.com/evidencekit/evidencekit/fixtures"

func treeLaws(w wired) []Law {
	return []Law{exactTree(w), noSpecialNodes(w), membersAreFiles(w), hardLinks(), exactNames()}
}

func stray(path string) fixtures.Edit { return fixtures.Write(path, "stray\n") }

func exactTree(w wired) Law {
	cases := []Case{
		closes("empty-directories", altered(fixtures.Mkdir("empty"), fixtures.Mkdir("evidence/a/b"), fixtures.Mkdir("subject/build"))),
		closes("sealed-dotfiles", fixtures.Episode().File(".env", "A=1\n").File(".config/tool.json", "{}\n").File("empty", "")),
		closes("subject-file-named-like-a-member", fixtures.Episode().File(manifestFile, "{}\n").File("subject/receipt.json", "{}\n")),
		mismatch("extra-at-root", "tree", altered(stray("notes.txt"))),
		mismatch("extra-in-evidence", "tree", altered(stray("evidence/extra.json"))),
		mismatch("extra-among-verifiers", "tree artifacts", altered(fixtures.Write(evidenceFile("review"), "{}"))),
		mismatch("extra-in-subject", "tree closure", altered(stray("subject/extra.txt"))),
		mismatch("extra-deep", "tree", altered(stray("a/b/c/d/e/f/g/h/i/j/k/l/stray"))),
		mismatch("extra-empty-file", "tree", altered(fixtures.Write("evidence/empty", ""))),
		mismatch("extra-dotfile", "tree", altered(stray(".DS_Store"))),
		mismatch("extra-in-dot-directory", "tree closure", altered(stray("subject/.git/config"))),
		mismatch("extra-in-cache-directory", "tree closure", altered(stray("subject/__pycache__/a.pyc"))),
		mismatch("extra-with-excluded-name", "tree closure", sealedWith(fixtures.Set(snapshotFile, "/exclusions", []string{"*.tmp"})).Alter(stray("subject/scratch.tmp"))),
		mismatch("extra-named-like-the-manifest", "tree", altered(stray("evidence/"+manifestFile))),
		mismatch("extra-beside-subject", "tree", altered(stray("subject2/NOTES"))),
		mismatch("extra-undeclared-patch", "tree artifacts", fixtures.Episode().NoPatch().Alter(stray(patchFile))),
		mismatch("subject-file-missing", "tree closure", altered(fixtures.Remove(notesFile))),
		mismatch("empty-subject-file-missing", "tree closure", fixtures.Episode().File("empty", "").Alter(fixtures.Remove("subject/empty"))),
		mismatch("empty-stderr-missing", "tree artifacts", sealedWith(fixtures.Write(stderrFile, "")).Alter(fixtures.Remove(stderrFile))),
	}
	for _, m := range artifactMembers(w.first)[:5] {
		cases = append(cases, mismatch(m.name+"-missing", anyCheck, altered(fixtures.Remove(m.file))))
	}
	return Law{
		ID: "tree.exact", Level: Core,
		Rule:   "The regular files on disk are exactly the manifest, its members and the snapshot's files. Empty directories are ignored.",
		Why:    "A file that no id covers travels under the bundle's good name, and tools that unpack the bundle will use it.",
		Origin: []string{"test_extra_root_file_rejected", "test_extra_evidence_file_rejected", "test_extra_subject_file_rejected"},
		Cases:  cases,
	}
}

func noSpecialNodes(w wired) Law {
	return Law{
		ID: "tree.special-nodes", Level: Core,
		Rule:   "Any symlink, FIFO, socket or device in a bundle is a mismatch, declared or not.",
		Why:    "A symlink makes the evidence depend on the reader's machine, and opening a FIFO or a device may never return.",
		Origin: []string{"test_unreferenced_symlink_rejected", "test_symlinked_evidence_member_rejected", "test_special_file_rejected"},
		Cases: []Case{
			mismatch("symlink-to-file", "tree", altered(fixtures.Symlink("link", receiptFile))),
			mismatch("symlink-to-empty-directory", "tree", altered(fixtures.Mkdir("../empty"), fixtures.Symlink("evidence/link", "../../empty"))),
			mismatch("symlink-to-nothing", "tree", altered(fixtures.Symlink("evidence/link", "absent"))),
			mismatch("symlink-loop", "tree", altered(fixtures.Symlink("evidence/process/loop", ".."))),
			mismatch("symlink-in-subject", "tree closure", altered(fixtures.Symlink("subject/docs/link", "limits.md"))),
			mismatch("symlinked-evidence", "tree artifacts signals", altered(linkedOut(evidenceFile(w.first))...)),
			mismatch("symlinked-subject-file", "tree closure", altered(linkedOut(notesFile)...)),
			mismatch("symlinked-subject-directory", "tree closure"+replayed, altered(linkedOut("subject/docs")...)),
			mismatch("fifo", "tree", altered(fixtures.FIFO("evidence/pipe"))),
			mismatch("socket", "tree", altered(fixtures.Socket("evidence/socket"))).needing(exercises("sockets")),
			mismatch("device", "tree", altered(fixtures.Device("evidence/null"))).needing(exercises("devices")),
		},
	}
}

func membersAreFiles(w wired) Law {
	cases := []Case{
		mismatch("fifo-in-subject", "tree closure", altered(fixtures.FIFO("subject/pipe"))),
		mismatch("fifo-as-subject-file", "tree closure", altered(fixtures.FIFO(notesFile))),
		mismatch("directory-as-subject-file", "tree closure", altered(fixtures.Mkdir(notesFile))),
		mismatch("directory-as-finding", anyCheck, altered(fixtures.Mkdir(findingFile))),
		mismatch("device-as-empty-stderr", "tree artifacts", sealedWith(fixtures.Write(stderrFile, "")).Alter(fixtures.Device(stderrFile))).needing(exercises("devices")),
		mismatch("symlink-as-process-directory", anyCheck, altered(linkedOut("evidence/process")...)),
		refused("symlink-as-evidence-directory", altered(linkedOut("evidence")...)),
		refused("directory-as-task", altered(fixtures.Mkdir(taskFile))),
		refused("directory-as-manifest", altered(fixtures.Mkdir(manifestFile))),
	}
	for _, m := range append(recordMembers(), member{name: "manifest", file: manifestFile}) {
		cases = append(cases, refused("fifo-as-"+m.name, altered(fixtures.FIFO(m.file))), refused("symlink-as-"+m.name, altered(linkedOut(m.file)...)))
	}
	for _, m := range artifactMembers(w.first) {
		cases = append(cases, mismatch("fifo-as-"+m.name, anyCheck, altered(fixtures.FIFO(m.file))), mismatch("symlink-as-"+m.name, anyCheck, altered(linkedOut(m.file)...)))
	}
	return Law{
		ID: "tree.members-are-files", Level: Hardened,
		Rule:  "A FIFO, symlink, device or directory in place of any member is refused without being opened.",
		Why:   "One FIFO in a training set stops the whole pipeline, and a symlink lets the content change after it was verified.",
		Cases: cases,
	}
}

func hardLinks() Law {
	twins := fixtures.Episode().File("a.txt", "same\n").File("b.txt", "same\n")
	return Law{
		ID: "tree.hard-links", Level: Hardened,
		Rule: "A hard link is a regular file.",
		Why:  "Deduplicating stores link equal files, and those bundles are honest. A second name is still a second file.",
		Cases: []Case{
			closes("two-subject-files", twins.Alter(fixtures.HardLink("subject/b.txt", "subject/a.txt"))),
			closes("linked-from-outside", altered(fixtures.HardLink("../store", receiptFile))),
			mismatch("extra-name", "tree", altered(fixtures.HardLink("copy.json", receiptFile))),
		},
	}
}

func exactNames() Law {
	const composed, decomposed = "caf\u00e9", "cafe\u0301"
	renamed := func(from, to string) fixtures.Bundle {
		return fixtures.Episode().File(from, "text\n").Alter(fixtures.Move("subject/"+from, "subject/"+to))
	}
	return Law{
		ID: "names.byte-exact", Level: Hardened,
		Rule: "File names compare byte for byte, with no case folding, Unicode normalisation or decoding.",
		Why:  "Where two names count as one, a second file hides behind the first, or an honest pair is refused.",
		Cases: allNeeding(exercises("exact-names"),
			closes("differ-by-case", fixtures.Episode().File("notes", "lower\n")),
			closes("differ-by-normalisation", fixtures.Episode().File(composed, "one\n").File(decomposed, "two\n")),
			closes("percent", fixtures.Episode().File("a%2Fb%20c", "one\n").File("100%", "two\n")),
			closes("line-ends", fixtures.Episode().File("a\nb", "one\n").File("a\rb", "two\n")),
			closes("spaces-and-glob-characters", fixtures.Episode().File(" a ", "one\n").File("[a]*?", "two\n").File("-rf", "three\n")),
			closes("names-of-builtins", fixtures.Episode().File("__proto__", "one\n").File("constructor", "two\n")),
			mismatch("extra-by-case", "tree", altered(stray("Receipt.json"))),
			mismatch("extra-by-normalisation", "tree closure", fixtures.Episode().File(composed, "stray\n").Alter(stray("subject/"+decomposed))),
			mismatch("extra-with-backslash", "tree", altered(stray(`evidence\trace.json`))),
			mismatch("extra-with-line-feed", "tree", altered(stray(receiptFile+"\n"))),
			mismatch("extra-not-utf8", "tree", altered(stray("evidence/\xff"))),
			mismatch("extra-not-utf8-beside-its-lossy-name", "tree closure", fixtures.Episode().File("a\uFFFD", "stray\n").Alter(stray("subject/a\xff"))),
			mismatch("extra-named-like-a-builtin", "tree closure", altered(stray("subject/constructor"))),
			mismatch("renamed-by-case", "tree closure", renamed("readme", "README")),
			mismatch("renamed-by-normalisation", "tree closure", renamed(composed, decomposed)),
		),
	}
}
