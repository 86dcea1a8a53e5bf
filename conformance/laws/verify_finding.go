package laws

import "github.com/evidencekit/evidencekit/fixtures"

func findingLaws() []Law {
	return []Law{exactCitations(), completeFindings(), findingQuirks(), binaryFiles()}
}

// judging is a bundle in which only this signal is scored, and is declared to be in that state.
func judging(signal, state string) fixtures.Bundle {
	return fixtures.Episode().Weights(jsonObject{signal: 1.0}).Judged(signal, state)
}

func cite(path, start, end, quote any) jsonObject {
	return jsonObject{"path": path, "start_line": start, "end_line": end, "quote": quote}
}

func claim(statement any, citations ...any) jsonObject {
	return jsonObject{"statement": statement, "citations": citations}
}

func without(object jsonObject, key string) jsonObject {
	delete(object, key)
	return object
}

const poem = "red\ngreen\n\nblue\n"

func soundCitation() jsonObject { return cite("poem", 2, 2, "green") }

// malformedClaims fail both verifiers.
func malformedClaims(signal string) []Case {
	fails := func(name string, claims any) Case {
		return closes(name, judging(signal, "fail").File("poem", poem).Claims(claims))
	}
	citing := func(name string, citation any) Case { return fails(name, []any{claim("so", citation)}) }
	return []Case{
		closes("no-finding", judging(signal, "fail").NoFinding()),
		fails("no-claims", []any{}),
		fails("no-citations", []any{claim("so")}),
		fails("second-claim-uncited", []any{claim("so", soundCitation()), claim("and so")}),
		fails("claim-is-text", []any{"so"}),
		citing("citation-is-text", "poem:2"),
		citing("line-zero", cite("poem", 0, 1, "red")),
		citing("end-before-start", cite("poem", 3, 2, "")),
		citing("line-as-float", cite("poem", 2.0, 2, "green")),
		citing("line-as-text", cite("poem", 2, "2", "green")),
		citing("no-end-line", without(soundCitation(), "end_line")),
		citing("no-quote", without(cite("poem", 3, 3, ""), "quote")),
		citing("empty-path", cite("", 2, 2, "green")),
	}
}

func exactCitations() Law {
	in := func(name, state, text string, citations ...any) Case {
		return closes(name, judging("citations", state).File("poem", text).Claims([]any{claim("so", citations...)}))
	}
	return Law{
		ID: "citations.exact", Level: Core,
		Rule: "citations passes only if every claim has citations and each quotes exactly the lines that it names.",
		Why:  "A lenient match rewards invented quotes, and one that counts lines otherwise fails true ones.",
		Cases: allNeeding(hasSignal("citations"), append([]Case{
			in("first-and-last-line", "pass", poem, cite("poem", 1, 1, "red"), cite("poem", 4, 4, "blue")),
			in("several-lines", "pass", poem, cite("poem", 2, 4, "green\n\nblue"), cite("poem", 1, 2, "red\ngreen")),
			in("no-final-line-feed", "pass", "red\nblue", cite("poem", 2, 2, "blue")),
			in("line-of-an-empty-file", "pass", "", cite("poem", 1, 1, "")),
			in("empty-last-line", "pass", "red\n\n", cite("poem", 2, 2, "")),
			in("only-lf-ends-a-line", "pass", "a\fb\u2028c\u0085d\ve\nblue\n", cite("poem", 2, 2, "blue")),
			in("very-long-line", "pass", longText("x")+"\nblue\n", cite("poem", 2, 2, "blue")),
			closes("statement-is-not-its-business", judging("citations", "pass").File("poem", poem).Claims([]any{claim("", soundCitation())})),
			in("past-the-final-line-feed", "fail", poem, cite("poem", 5, 5, "")),
			in("range-past-the-end", "fail", poem, cite("poem", 4, 9, "blue")),
			in("right-quote-wrong-line", "fail", poem, cite("poem", 1, 1, "green")),
			in("part-of-the-line", "fail", poem, cite("poem", 2, 2, "gree")),
			in("quote-with-line-feed", "fail", poem, cite("poem", 2, 2, "green\n")),
			in("quote-without-indent", "fail", "  red\n", cite("poem", 1, 1, "red")),
			in("quote-with-crlf", "fail", "red\r\ngreen\r\n", cite("poem", 1, 2, "red\r\ngreen")),
			in("second-citation-wrong", "fail", poem, soundCitation(), cite("poem", 1, 1, "pink")),
			in("overlapping-citation-wrong", "fail", poem, cite("poem", 1, 2, "red\ngreen"), cite("poem", 2, 2, "pink")),
			closes("second-claim-wrong", judging("citations", "fail").File("poem", poem).
				Claims([]any{claim("so", soundCitation()), claim("and so", cite("docs/limits.md", 1, 1, "# Limit"))})),
			in("unknown-file", "fail", poem, cite("prose", 2, 2, "green")),
			in("path-not-as-written", "fail", poem, cite("./poem", 2, 2, "green")),
			in("path-outside-the-subject", "fail", poem, cite("../"+stderrFile, 1, 1, "one note")),
		}, malformedClaims("citations")...)...),
	}
}

func completeFindings() Law {
	const signal = "finding_completeness"
	stating := func(name, state string, claims ...any) Case {
		return closes(name, judging(signal, state).Claims(claims))
	}
	return Law{
		ID: "completeness.structure", Level: Core,
		Rule: "finding_completeness passes only if every claim has a statement that is not blank and well-formed citations. It reads no file.",
		Why:  "It pays for the form of an answer and citations for its truth; mixing them moves the reward.",
		Cases: allNeeding(hasSignal(signal), append([]Case{
			stating("untrue-but-well-formed", "pass", claim("so", cite("absent", 90, 99, ""))),
			stating("zero-width-is-not-blank", "pass", claim("\u200b", soundCitation()), claim("\uFEFF", soundCitation())),
			stating("empty-statement", "fail", claim("", soundCitation())),
			stating("unicode-blank-statement", "fail", claim(" \t\u00a0\u0085\u2003\u3000", soundCitation())),
			stating("separator-blank-statement", "fail", claim("\x1c\x1f", soundCitation())),
			stating("statement-is-a-number", "fail", claim(7, soundCitation())),
			stating("second-statement-blank", "fail", claim("so", soundCitation()), claim(" ", soundCitation())),
			stating("quote-is-a-number", "fail", claim("so", soundCitation(), cite("poem", 2, 2, 7))),
		}, malformedClaims(signal)...)...),
	}
}

func findingQuirks() Law {
	var cases []Case
	for _, signal := range []struct{ name, id string }{{"citations", "citations"}, {"completeness", "finding_completeness"}} {
		citing := func(state string, start, end any) fixtures.Bundle {
			return judging(signal.id, state).File("poem", poem).Claims([]any{claim("so", cite("poem", start, end, "red"))})
		}
		cases = append(cases, allNeeding(keepsQuirks(signal.id),
			closes(signal.name+"-true-is-one", citing("pass", true, true)), closes(signal.name+"-false-is-zero", citing("fail", false, 1)))...)
	}
	return Law{
		ID: "quirks.finding", Level: Hardened,
		Rule:  "Under the original's strings, true and false count as the line numbers 1 and 0.",
		Why:   "An implementation string promises the same state on the same input. A string of your own frees you from these cases, and from no others.",
		Cases: cases,
	}
}

func binaryFiles() Law {
	return Law{
		ID: "signals.binary-files", Level: Hardened,
		Rule: "Citing or patching a binary file is fail, not a crash.",
		Why:  "The agent chooses what to cite. If that can crash the verifier, it can erase its own bad score.",
		Cases: []Case{
			closes("cited", judging("citations", "fail").Binary("logo", "\x89PNG\n").Claims([]any{claim("so", cite("logo", 1, 1, "PNG"))})),
			closes("cited-as-if-text", judging("citations", "fail").Binary("logo", "red\n").Claims([]any{claim("so", cite("logo", 1, 1, "red"))})),
			closes("patched", judging("patch", "fail").Binary("logo", "\x89PNG\n").Patch("--- a/logo\n+++ b/logo\n@@ -1 +1 @@\n-PNG\n+GIF\n")),
			closes("patched-as-if-text", judging("patch", "fail").Binary("logo", "red\n").Patch("--- a/logo\n+++ b/logo\n@@ -1 +1 @@\n-red\n+blue\n")),
		},
	}
}
