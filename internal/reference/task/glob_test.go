package task

import (
	"strings"
	"testing"
)

func TestMatch(t *testing.T) {
	for _, row := range []struct{ glob, matches, misses string }{
		{"*.tmp", ".tmp a.tmp a/b/c.tmp", "a.tmp/x a.TMP a.tmpx"},
		{"docs", "docs", "docs/a a/docs"},
		{"a?c", "abc a/c aéc", "ac abbc"},
		{"a*b*c", "abc abbcbc", "abcb"},
		{"[a-c0]x", "ax cx 0x", "dx -x x"},
		{"[!a-c]", "d ! /", "a c"},
		{"[]a]", "] a", "b"},
		{"[!]]", "a", "]"},
		{"[a-]", "a -", "b"},
		{"[^a]", "^ a", "b"},
		{"[c-a]", "", "a b c -"},
		{"[ab", "[ab", "a"},
		{"[!]", "[!]", "a !"},
		{`a\*`, `a\ a\b`, "a*"},
		{strings.Repeat("*a", 40) + "b", "", strings.Repeat("a", 4000)},
	} {
		for want, paths := range map[bool]string{true: row.matches, false: row.misses} {
			for path := range strings.FieldsSeq(paths) {
				if Match(row.glob, path) != want {
					t.Errorf("Match(%q, %q) is %t", row.glob, path, !want)
				}
			}
		}
	}
}
