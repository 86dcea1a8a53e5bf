package laws

import (
	"fmt"
	"strings"

	"github.com/evidencekit/evidencekit/fixtures"
)

func canonicalLaws() []Law { return []Law{canonicalNumbers(), canonicalStrings(), otherSpellings()} }

// hashedAs puts JSON text into the task and declares its canonical form, without asking our own encoder.
func hashedAs(text, canonical string) fixtures.Bundle {
	return sealedWith(fixtures.Set(taskFile, "/note", fixtures.Spelled(text, canonical)).
		As(strings.ToValidUTF8(fmt.Sprintf("wrote %s as /note of task.json, and sealed it in the canonical form %s", text, canonical), "<byte FF>")))
}

func canonicalNumbers() Law {
	same := func(name, text string) Case { return closes(name, hashedAs(text, text)) }
	return Law{
		ID: "canonical.numbers", Level: Core,
		Rule: "An integer keeps its digits. Any other number is a float in its shortest digits, with a point or a two-digit exponent.",
		Why:  "Each language prints numbers in its own way, and one other character gives another id.",
		Cases: []Case{
			same("whole-float", "[1.0,100.0]"),
			same("big-integers", "[9007199254740993,-123456789012345678901234567890]"),
			same("small-threshold", "[0.0001,1e-05,1.5e-07]"),
			same("large-threshold", "[1000000000000000.0,1e+16,1.2345678901234568e+17,1e+21]"),
			same("extremes", "[5e-324,1.7976931348623157e+308]"),
			same("negative-zero-float", "-0.0"),
			closes("negative-zero-integer", hashedAs("-0", "0")),
			closes("respelled-floats", hashedAs("[1.00e0,1E2,0.50,0.00001,10000000000000000.0]", "[1.0,100.0,0.5,1e-05,1e+16]")),
			closes("shortest-digits", hashedAs("[0.10000000000000001,1e-400]", "[0.1,0.0]")),
			mismatch("integer-became-float", "closure"+derived, hashedAs("1.0", "1")),
			mismatch("float-became-integer", "closure"+derived, hashedAs("1", "1.0")),
			mismatch("big-integer-last-digit", "closure"+derived, hashedAs("9007199254740993", "9007199254740992")),
		},
	}
}

func canonicalStrings() Law {
	same := func(name, text string) Case { return closes(name, hashedAs(text, text)) }
	return Law{
		ID: "canonical.strings", Level: Core,
		Rule: `Strings escape only ", \ and the controls below U+0020, and keys sort by code point.`,
		Why:  "Encoders escape HTML or all that is not ASCII by default, and JavaScript, Java and RFC 8785 sort by UTF-16 unit.",
		Cases: []Case{
			same("html-characters", `"<a href='/x'>&</a>"`),
			same("not-ascii", "\"é 日本 😀\""),
			same("line-separators-and-delete", "\"\u2028\u2029\x7f\u0085\""),
			same("short-escapes", `"\"\\\b\f\n\r\t"`),
			closes("control-characters", hashedAs(`"\u0000\u001F\u000B\u000a"`, `"\u0000\u001f\u000b\n"`)),
			closes("needless-escapes", hashedAs(`"\u00e9\/\u0041\ud83d\ude00"`, `"é/A😀"`)),
			same("not-normalised", "[\"e\u0301\",\"\u00e9\"]"),
			closes("keys-beyond-the-basic-plane", hashedAs("{\"😀\":1,\"\uFF5E\":2}", "{\"\uFF5E\":2,\"😀\":1}")),
			closes("keys-like-numbers", hashedAs(`{"9":1,"10":2,"-1":3}`, `{"-1":3,"10":2,"9":1}`)),
			closes("keys-by-case-and-length", hashedAs(`{"b":1,"B":2,"a_":3,"a":4,"a ":5,"":6,"\n":7}`, `{"":6,"\n":7,"B":2,"a":4,"a ":5,"a_":3,"b":1}`)),
			same("keys-of-builtins", `{"__proto__":{"a":1},"constructor":2,"toJSON":3}`),
			closes("keys-inside-lists", hashedAs(`[[{"b":{},"a":[]}],"z","y"]`, `[[{"a":[],"b":{}}],"z","y"]`)),
			same("forty-levels", strings.Repeat("[", 40)+strings.Repeat("]", 40)),
			mismatch("normalisation-changed", "closure"+derived, hashedAs("\"e\u0301\"", "\"\u00e9\"")),
			mismatch("list-reordered", "closure"+derived, hashedAs(`["b","a"]`, `["a","b"]`)),
		},
	}
}

func otherSpellings() Law {
	each := func(words string, respell func(file string) fixtures.Edit) fixtures.Bundle {
		bundle := fixtures.Episode().NotApplicable("lint")
		for _, file := range []string{manifestFile, receiptFile, taskFile, rewardFile, snapshotFile, traceFile, findingFile, evidenceFile("lint")} {
			bundle = bundle.Alter(respell(file).As(words + ": " + file))
		}
		return bundle
	}
	replacing := func(words, old, replacement string) fixtures.Bundle {
		return each(words, func(file string) fixtures.Edit {
			return fixtures.Rewrite(file, func(text string) string { return strings.ReplaceAll(text, old, replacement) })
		})
	}
	return Law{
		ID: "canonical.spellings", Level: Core,
		Rule: "Ids hash values, not bytes: indentation, key order, line ends and escapes in a JSON file change nothing.",
		Why:  "Formatters, editors and checkouts rewrite JSON files all the time, and those bundles are honest.",
		Cases: []Case{
			closes("one-line", replacing("took the line feeds out", "\n", "")),
			closes("crlf-and-tabs", replacing("ended lines with CRLF, an empty line and a tab", "\n", "\r\n\r\n\t")),
			closes("escapes-in-keys-and-values", replacing(`wrote each _ as \u005f`, "_", `\u005f`)),
			closes("keys-reversed", each("reversed the keys", reverseKeys)),
			answered("byte-order-mark", each("put a byte order mark first", func(file string) fixtures.Edit { return fixtures.Replace(file, "{", "\uFEFF{") })),
		},
	}
}
