package laws

import (
	"strings"

	"github.com/evidencekit/evidencekit/fixtures"
)

func patchLaws() []Law { return []Law{patchBytes(), patchApplies(), patchQuirks()} }

func patchBytes() Law {
	adding := func(line string) fixtures.Bundle {
		return fixtures.Episode().Patch("--- /dev/null\n+++ b/new.txt\n@@ -0,0 +1 @@\n+" + line + "\n")
	}
	misread := func(name, reading, bytes string) Case {
		return mismatch(name, "artifacts"+replayed, adding(reading).Alter(fixtures.Replace(patchFile, reading, bytes)))
	}
	return Law{
		ID: "patch.bytes", Level: Core,
		Rule:   "A patch is strict UTF-8, even when its id fits a lossy reading. It is applied byte for byte, and only its id forgives line ends.",
		Why:    "Under a lossy reading many patches share one id, and the one that was judged is not the one that will be applied.",
		Origin: []string{"test_invalid_utf8_patch_rejected"},
		Cases: []Case{
			closes("real-replacement-character", adding("caf\uFFFD")),
			misread("replaced", "caf\uFFFD", "caf\xff"),
			misread("dropped", "caf", "caf\xff"),
			misread("latin-1", "caf\u00e9", "caf\xe9"),
			misread("encoded-surrogate", "caf\uFFFD\uFFFD\uFFFD", "caf\xed\xa0\x80"),
			closes("crlf-keeps-its-id-and-fails", judging("patch", "fail").Alter(lineEnds(patchFile, "\r\n"))),
			mismatch("crlf-claims-to-apply", replayed, judging("patch", "pass").Alter(lineEnds(patchFile, "\r\n"))),
		},
	}
}

const (
	daysHeader = "--- a/days\n+++ b/days\n"
	daysEdit   = daysHeader + "@@ -2 +2 @@\n-tue\n+TUE\n"
)

func diffCase(name, state, diff string) Case {
	bundle := judging("patch", state)
	for _, file := range [][2]string{{"days", "mon\ntue\nwed\nthu\n"}, {"sql/q", "-- a\n\n++ b"}, {"void", ""}} {
		if strings.Contains(diff, file[0]) {
			bundle = bundle.File(file[0], file[1])
		}
	}
	return closes(name, bundle.Patch(diff))
}

func patchApplies() Law {
	applies := func(name, diff string) Case { return diffCase(name, "pass", diff) }
	fails := func(name, diff string) Case { return diffCase(name, "fail", diff) }
	return Law{
		ID: "patch.applies", Level: Core,
		Rule: "patch passes only if the whole diff applies exactly: no fuzz, no offset, no rename, safe paths, true counts.",
		Why:  "The patch tools differ in what they forgive. A reward must not depend on which one the verifier calls.",
		Cases: allNeeding(hasSignal("patch"),
			applies("counts-left-out", daysEdit),
			applies("text-after-the-header", daysHeader+"@@ -2,1 +2,1 @@ week\n-tue\n+TUE\n"),
			applies("no-final-line-feed", daysHeader+"@@ -2 +2 @@\n-tue\n+TUE"),
			applies("second-hunk-by-old-numbers", daysHeader+"@@ -1 +1,2 @@\n mon\n+noon\n@@ -2,2 +3 @@\n-tue\n wed\n"),
			applies("two-files", daysEdit+"--- a/sql/q\n+++ b/sql/q\n@@ -1,2 +1,2 @@\n--- a\n+++ c\n \n"),
			applies("dot-segment", "--- a/./days\n+++ b/days\n@@ -2 +2 @@\n-tue\n+TUE\n"),
			applies("creates", "--- /dev/null\n+++ b/new/file\n@@ -0,0 +1,2 @@\n+a\n+b\n"),
			applies("deletes", "--- a/days\n+++ /dev/null\n@@ -1,4 +0,0 @@\n-mon\n-tue\n-wed\n-thu\n"),
			applies("no-newline-marker", daysHeader+"@@ -4 +4 @@\n-thu\n+THU\n\\ No newline at end of file\n"),
			closes("no-patch", judging("patch", "fail").NoPatch()),
			fails("blank", " \n\t\n"),
			fails("offset-by-one", daysHeader+"@@ -3 +3 @@\n-tue\n+TUE\n"),
			fails("context-differs", daysHeader+"@@ -1,2 +1,2 @@\n sun\n-tue\n+TUE\n"),
			fails("last-context-line-differs", daysHeader+"@@ -2,2 +2,2 @@\n-tue\n+TUE\n wed \n"),
			fails("context-past-the-end", daysHeader+"@@ -4,2 +4,2 @@\n-thu\n+THU\n \n"),
			fails("hunks-out-of-order", daysHeader+"@@ -3 +3 @@\n-wed\n+WED\n@@ -1 +1 @@\n-mon\n+MON\n"),
			fails("hunks-overlap", daysHeader+"@@ -1,2 +1,2 @@\n-mon\n+MON\n tue\n@@ -2 +2 @@\n-tue\n+TUE\n"),
			fails("body-too-short", daysHeader+"@@ -2,2 +2,2 @@\n-tue\n+TUE\n"),
			fails("body-too-long", daysEdit+"+more\n"),
			fails("empty-line-as-context", "--- a/sql/q\n+++ b/sql/q\n@@ -1,2 +1,2 @@\n--- a\n+a\n\n"),
			fails("malformed-hunk-header", daysHeader+"@@ tue @@\n-tue\n+TUE\n"),
			fails("no-hunk", daysHeader),
			fails("no-plus-header", "--- a/days\n@@ -2 +2 @@\n-tue\n+TUE\n"),
			fails("timestamp-in-header", "--- a/days\t2026-01-01\n+++ b/days\t2026-01-01\n@@ -2 +2 @@\n-tue\n+TUE\n"),
			fails("no-a-b-prefix", "--- days\n+++ days\n@@ -2 +2 @@\n-tue\n+TUE\n"),
			fails("renames", "--- a/days\n+++ b/week\n@@ -2 +2 @@\n-tue\n+TUE\n"),
			fails("creates-outside", "--- /dev/null\n+++ b/../escape\n@@ -0,0 +1 @@\n+a\n"),
			fails("creates-over-a-file", "--- /dev/null\n+++ b/void\n@@ -0,0 +1 @@\n+a\n"),
			fails("both-sides-null", "--- /dev/null\n+++ /dev/null\n@@ -0,0 +1 @@\n+a\n"),
			fails("deletes-in-part", "--- a/days\n+++ /dev/null\n@@ -1,3 +0,0 @@\n-mon\n-tue\n-wed\n"),
			fails("same-file-twice", daysEdit+daysHeader+"@@ -1 +1 @@\n-mon\n+MON\n"),
			fails("second-file-unknown", daysEdit+"--- a/nights\n+++ b/nights\n@@ -1 +1 @@\n-mon\n+MON\n"),
		),
	}
}

func patchQuirks() Law {
	const preamble = "diff --git a/days b/days\nindex 1a2b3c4..5d6e7f8 100644\n"
	return Law{
		ID: "quirks.patch", Level: Hardened,
		Rule: "Under the original's string, a diff is read as the original reads it, oddities included.",
		Why:  "An implementation string promises the same state on the same input. A string of your own frees you from these cases, and from no others.",
		Cases: allNeeding(keepsQuirks("patch"),
			diffCase("prose-alone-applies", "pass", "All fixed.\n"),
			diffCase("preamble-is-skipped", "pass", preamble+daysEdit),
			diffCase("second-preamble-fails", "fail", daysEdit+"diff --git a/new b/new\n--- /dev/null\n+++ b/new\n@@ -0,0 +1 @@\n+a\n"),
			diffCase("prose-after-an-empty-line", "pass", daysEdit+"\nBest wishes\n"),
			diffCase("new-start-is-ignored", "pass", daysHeader+"@@ -2 +70 @@\n-tue\n+TUE\n"),
			diffCase("digits-of-any-script", "pass", daysHeader+"@@ -٢ +𝟚 @@\n-tue\n+TUE\n"),
			diffCase("insertion-at-line-zero-fails", "fail", daysHeader+"@@ -0,0 +1 @@\n+sun\n"),
			diffCase("insertion-past-the-end", "pass", daysHeader+"@@ -70,0 +71 @@\n+fri\n"),
			diffCase("empty-file-cannot-be-filled", "fail", "--- a/void\n+++ b/void\n@@ -0,0 +1 @@\n+a\n"),
			diffCase("empty-file-has-a-line", "pass", "--- a/void\n+++ b/void\n@@ -1 +1 @@\n-\n+a\n"),
		),
	}
}
