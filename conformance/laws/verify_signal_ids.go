package laws

import (
	"strings"

	"github.com/evidencekit/evidencekit/fixtures"
)

func signalIDLaws() []Law {
	grammar := []Case{
		closes("snake-case", fixtures.Episode().Weight("style_check_2", 0.5)),
		closes("one-letter", fixtures.Episode().NotApplicable("a")),
		closes("trailing-underscore", fixtures.Episode().NotApplicable("z__")),
		closes("64-characters", fixtures.Episode().Weight(strings.Repeat("a", 64), 0.5)),
		closes("name-of-a-builtin", fixtures.Episode().Weight("constructor", 0.5)),
	}
	for _, bad := range []struct{ name, id string }{
		{"traversal", "../../escape"}, {"absolute", fixtures.Folder + "/escape"}, {"slash", "a/b"}, {"backslash", `a\b`},
		{"upper-case", "Upper"}, {"space", "has space"}, {"drive", "C:x"}, {"empty", ""}, {"leading-digit", "2fast"},
		{"65-characters", strings.Repeat("a", 65)},
	} {
		grammar = append(grammar, inEachPlan(bad.name, bad.id)...)
	}
	for _, bad := range []struct{ name, id string }{
		{"dash", "a-b"}, {"dot", "a.b"}, {"leading-underscore", "_a"}, {"upper-case-inside", "camelCase"}, {"accent", "café"}, {"arabic-digit", "a٣"},
	} {
		grammar = append(grammar, mismatch(bad.name+"-in-reward", "closure", fixtures.Episode().Weight(bad.id, 0.5)))
	}
	// An id in one of these places alone breaks the sets of keys too.
	const escape = "/..~1..~1escape"
	grammar = append(grammar,
		mismatch("traversal-in-states", "closure signal_keys signals"+derived, lie(fixtures.Episode(), "/verification"+escape, "not_applicable")),
		mismatch("traversal-in-evidence", "closure artifacts signals"+derived,
			lie(fixtures.Episode(), "/verification_evidence"+escape, jsonObject{"format": "traaviis.verifier-evidence.v1", "digest": "sha256:" + zeroHash})),
		refused("traversal-in-versions", lie(fixtures.Episode(), "/verifier_versions"+escape, jsonObject{"contract": nil, "implementation": nil})),
		mismatch("traversal-in-manifest", "closure artifacts", altered(fixtures.Write("escape.json", "{}"), fixtures.Set(manifestFile, "/members/verifiers"+escape, "escape.json"))),
	)
	return []Law{{
		ID: "signal-ids.grammar", Level: Core,
		Rule:   "A signal id matches [a-z][a-z0-9_]{0,63}, wherever it stands; any other is a mismatch.",
		Why:    "The id becomes a file name, so a loose grammar lets a task read or write outside its bundle.",
		Origin: []string{"test_signal_id_grammar", "test_valid_snake_case_signal_accepted"},
		Cases:  grammar,
	}, {
		ID: "signal-ids.whole-string", Level: Hardened,
		Rule: "The grammar covers the whole id: one with a line feed does not match.",
		Why:  "In Python, PCRE and Ruby, $ also matches before a line feed. Two signals then print alike, and one names a file with a line feed in it.",
		Cases: append(inEachPlan("trailing-line-feed", "lint\n"),
			mismatch("second-line", "closure", fixtures.Episode().Weight("lint\n../x", 0.5))),
	}}
}

// inEachPlan seals the id coherently from each place that can bring a signal in, so that only the grammar is against it.
func inEachPlan(name, id string) []Case {
	return []Case{
		mismatch(name+"-in-reward", "closure", fixtures.Episode().Weight(id, 0.5)),
		mismatch(name+"-in-required", "closure", fixtures.Episode().Require(id).Scores(nil, "invalid")),
		mismatch(name+"-in-not-applicable", "closure", fixtures.Episode().NotApplicable(id)),
	}
}
