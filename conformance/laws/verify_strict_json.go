package laws

import (
	"strings"

	"github.com/evidencekit/evidencekit/fixtures"
)

func strictJSONLaws(w wired) []Law {
	return []Law{duplicateKeys(w), finiteNumbers(w), soundUnicode(), strictSyntax(), deepNesting(), exactKeys(w), recordShapes(w)}
}

// saidFirst puts a second copy of a key before the real one, and saidLast one after it.
func saidFirst(file, key, value string) fixtures.Edit {
	return fixtures.Replace(file, `"`+key+`":`, `"`+key+`": `+value+`, "`+key+`":`)
}

func saidLast(file, member string) fixtures.Edit {
	return fixtures.Replace(file, "\n}", ",\n  "+member+"\n}")
}

func duplicateKeys(w wired) Law {
	return Law{
		ID: "json.duplicate-keys", Level: Hardened,
		Rule: "A document with a duplicate key is refused.",
		Why:  "Parsers disagree on which copy wins, so a receipt can show one reward and seal another.",
		Cases: []Case{
			refused("receipt-false-first", altered(saidFirst(receiptFile, "reward", "100.0"))),
			refused("receipt-false-last", altered(saidLast(receiptFile, `"reward": 100.0`))),
			refused("same-value", altered(saidFirst(receiptFile, "status", `"ok"`))),
			refused("spelled-differently", altered(fixtures.Replace(receiptFile, `"reward":`, `"rew\u0061rd": 100.0, "reward":`))),
			refused("nested-in-reward", altered(saidFirst(rewardFile, "weight", "100.0"))),
			refused("inside-a-list-in-finding", altered(saidFirst(findingFile, "statement", `"all is well"`))),
			refused("evidence", altered(saidFirst(evidenceFile(w.first), "state", `"fail"`))),
			refused("manifest", altered(saidFirst(manifestFile, "task", `"other.json"`))),
		},
	}
}

func finiteNumbers(w wired) Law {
	infinite := fixtures.Spelled("Infinity", "Infinity")
	weighing := func(weight any) fixtures.Bundle { return fixtures.Episode().Weights(jsonObject{w.first: weight}) }
	return Law{
		ID: "json.finite-numbers", Level: Hardened,
		Rule: "A document with NaN or an infinity, 1e999 included, is refused.",
		Why:  "They are not JSON, so other readers cannot open the bundle, and one infinite reward ruins every average that it enters.",
		Cases: []Case{
			refused("nan", hashedAs("NaN", "NaN")),
			refused("negative-infinity", hashedAs("-Infinity", "-Infinity")),
			refused("overflow", hashedAs("1e999", "Infinity")),
			refused("overflow-read-as-null", hashedAs("1e999", "null")),
			refused("overflow-in-a-volatile-key", altered(saidLast(receiptFile, `"seconds": 1e999`))),
			refused("infinite-weight", weighing(infinite).Scores(infinite, "ok")),
			refused("overflowing-weight-capped", weighing(fixtures.Spelled("1e999", "Infinity")).Cap(w.first, "pass", 1.0).Scores(1.0, "ok")),
		},
	}
}

func soundUnicode() Law {
	return Law{
		ID: "json.unicode", Level: Hardened,
		Rule: "A document with invalid UTF-8 or a lone surrogate is refused.",
		Why:  "It has no canonical form. A reader that repairs it gives many documents one id, and one that does not may crash.",
		Cases: []Case{
			refused("lone-surrogate-replaced", hashedAs(`"\ud800"`, "\"\uFFFD\"")),
			refused("lone-surrogate-kept", hashedAs(`"\udc00"`, `"\udc00"`)),
			refused("lone-surrogate-in-finding", sealedWith(fixtures.Set(findingFile, "/note", fixtures.Spelled(`"\ud83d"`, "\"\uFFFD\"")))),
			refused("lone-surrogate-in-a-volatile-key", altered(saidLast(receiptFile, `"\ud800": 1`))),
			refused("invalid-byte-replaced", hashedAs("\"\xff\"", "\"\uFFFD\"")),
			refused("invalid-byte-kept", hashedAs("\"\xff\"", "\"\xff\"")),
			refused("utf-16", altered(fixtures.Rewrite(taskFile, func(text string) string {
				return "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"
			}).As("saved task.json as UTF-16"))),
		},
	}
}

func strictSyntax() Law {
	return Law{
		ID: "json.syntax", Level: Hardened,
		Rule: "A document is one JSON value and nothing else.",
		Why:  "What a streaming or lenient parser skips is covered by no id, and the next reader may not skip it.",
		Cases: []Case{
			refused("second-document", altered(appendText(receiptFile, `{"reward": 100.0}`))),
			refused("trailing-text", altered(appendText(findingFile, "approved\n"))),
			refused("trailing-bracket", altered(appendText(violationsFile, "]"))),
			refused("trailing-nul", altered(appendText(manifestFile, "\x00"))),
			refused("comment", altered(fixtures.Replace(taskFile, "{", "{ /* approved */"))),
			refused("trailing-comma", altered(saidLast(rewardFile, ""))),
			refused("raw-tab-in-a-string", hashedAs("\"a\tb\"", `"a\tb"`)),
			refused("leading-zero", hashedAs("01", "1")),
		},
	}
}

func deepNesting() Law {
	const depth = 100_000
	lists, objects := strings.Repeat("[", depth)+strings.Repeat("]", depth), strings.Repeat(`{"a":`, depth)+"1"+strings.Repeat("}", depth)
	deep := func(file, value string) fixtures.Edit {
		return fixtures.Rewrite(file, func(text string) string { return `{"deep": ` + value + "," + text[1:] }).As("added a key nested 100,000 levels deep to " + file)
	}
	return Law{
		ID: "json.deep-nesting", Level: Hardened,
		Rule: "Very deep nesting gets an answer, not a stack overflow.",
		Why:  "Two hundred kilobytes of brackets, which an agent can put into its finding, must not take the verifier down.",
		Cases: []Case{
			refused("lists-in-task", altered(deep(taskFile, lists))),
			refused("objects-in-finding", altered(deep(findingFile, objects))),
			answered("in-a-volatile-key", altered(deep(manifestFile, lists))),
		},
	}
}

func exactKeys(w wired) Law {
	half := fixtures.Episode().Weights(jsonObject{w.first: 0.5})
	decoy := fixtures.Set(rewardFile, "/signals/"+w.first+"/Weight", 100.0)
	return Law{
		ID: "json.key-case", Level: Hardened,
		Rule: "Keys are case-sensitive.",
		Why:  "Go's encoding/json and some other decoders match keys in any letter case, so a look-alike key overrides the real one.",
		Cases: []Case{
			closes("look-alike-is-not-read", half.Scores(0.5, "ok").With(decoy).Alter(reverseKeys(rewardFile))),
			closes("look-alike-is-volatile", altered(saidLast(receiptFile, `"Reward": 100.0`))),
			mismatch("look-alike-is-scored", "reward"+derived, half.Scores(100.0, "ok").With(decoy).Alter(reverseKeys(rewardFile))),
			mismatch("receipt-key", "reward"+derived, altered(fixtures.Replace(receiptFile, `"status":`, `"Status":`))),
			refused("manifest-key", altered(fixtures.Replace(manifestFile, `"members":`, `"Members":`))),
		},
	}
}

func recordShapes(w wired) Law {
	retyped := func(name, file, pointer string, value any) Case {
		return refused(name, sealedWith(fixtures.Set(file, pointer, value)))
	}
	return Law{
		ID: "json.shapes", Level: Hardened,
		Rule: "A record, or a part that the verifier reads, of the wrong JSON type is refused.",
		Why:  "A traceback exits 1 like a mismatch and a panic 2 like unavailable, and in a batch either takes every other bundle with it.",
		Cases: []Case{
			retyped("manifest-is-a-list", manifestFile, "", []any{}),
			retyped("receipt-is-null", receiptFile, "", nil),
			retyped("task-is-a-list", taskFile, "", []any{}),
			retyped("reward-is-a-number", rewardFile, "", 7),
			retyped("snapshot-is-text", snapshotFile, "", "snapshot"),
			retyped("trace-is-a-list", traceFile, "", []any{}),
			retyped("finding-is-a-list", findingFile, "", []any{}),
			retyped("evidence-is-true", evidenceFile(w.first), "", true),
			retyped("members-is-a-list", manifestFile, "/members", []any{"task.json"}),
			retyped("member-path-is-a-number", manifestFile, "/members/task", 7),
			retyped("signals-is-a-list", rewardFile, "/signals", []any{w.first}),
			retyped("required-holds-a-list", taskFile, "/verifier_plan/required/-", []any{}),
			retyped("files-is-a-list", snapshotFile, "/files", []any{"NOTES"}),
			retyped("no-events", traceFile, "/events", []any{}),
			retyped("event-is-text", traceFile, "/events/0", "ran"),
			retyped("states-is-a-list", receiptFile, "/verification", []any{"pass"}),
		},
	}
}
