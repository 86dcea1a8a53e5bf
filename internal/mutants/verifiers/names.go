package verifiers

import (
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/verify"
)

func grammar(pattern string) Flaw {
	return changing(func(v *verify.Verifier) { v.LegalSignal = regexp.MustCompile(pattern).MatchString })
}

func uncheckedPlace(name string) Flaw {
	return before("signal-ids", func(b *verify.Bundle) {
		b.Places = slices.DeleteFunc(b.Places, func(p episode.Place) bool {
			return p.Name == name || !strings.HasPrefix(p.Name, "task.") && p.Name != "reward.signals"
		})
	})
}

func pathsThrough(change func(string) string) Flaw {
	return changing(func(v *verify.Verifier) {
		v.SafePath = func(name string) (string, error) { return episode.SafePath(change(name)) }
	})
}

// foldingNames takes a file for declared if its folded name is that of a declared one.
func foldingNames(fold func(string) string) Flaw {
	return overlooking(func(b *verify.Bundle, name string, _ fs.FileMode) bool {
		for _, declared := range b.Paths {
			if fold(declared) == fold(name) {
				return true
			}
		}
		return slices.ContainsFunc(b.Subject.Files, func(f episode.File) bool { return fold(b.Subject.Prefix+f.Path) == fold(name) })
	})
}

func nameMutants() []Mutant {
	return []Mutant{
		mutant("signal-ids.grammar", "checks no signal id", ignoring("signal-ids")),
		mutant("signal-ids.grammar", "anchors the grammar at the start only", grammar(`^[a-z][a-z0-9_]{0,63}`)),
		mutant("signal-ids.grammar", "allows 65 characters", grammar(`^[a-z][a-z0-9_]{0,64}$`)),
		mutant("signal-ids.grammar", "allows only 63 characters", grammar(`^[a-z][a-z0-9_]{0,62}$`)),
		mutant("signal-ids.grammar", "writes the grammar with \\w", grammar(`^[a-z]\w{0,63}$`)),
		mutant("signal-ids.grammar", "asks islower and isdigit, which know Unicode", grammar(`^\p{Ll}[\p{Ll}\p{Nd}_]{0,63}$`)),
		mutant("signal-ids.grammar", "checks no id of not_applicable", uncheckedPlace("task.verifier_plan.not_applicable")),
		mutant("signal-ids.grammar", "checks no id of required", uncheckedPlace("task.verifier_plan.required")),
		mutant("signal-ids.whole-string", "has Python's $", grammar(`^[a-z][a-z0-9_]{0,63}\n?$`)),
		mutant("signal-ids.whole-string", "has Ruby's ^ and $", grammar(`(?m)^[a-z][a-z0-9_]{0,63}$`)),
		mutant("paths.safe", "cleans a path before it looks for ..", pathsThrough(path.Clean)),
		mutant("paths.safe", "refuses two dots anywhere", pathsThrough(func(name string) string { return strings.ReplaceAll(name, "..", "/../") })),
		mutant("paths.safe", "takes a backslash for a letter", pathsThrough(func(name string) string { return strings.ReplaceAll(name, `\`, "%5C") })),
		mutant("paths.safe", "knows no drive letters", pathsThrough(func(name string) string {
			if strings.HasPrefix(name, "/") {
				return name
			}
			return "./" + name
		})),
		mutant("paths.safe", "compares the snapshot's paths as they are written", also("shapes", func(b *verify.Bundle) bool {
			return !slices.ContainsFunc(b.Subject.Files, func(f episode.File) bool { return canon.Get(b.Snapshot, "files", f.Path) == nil })
		})),
		mutant("paths.nul", "ends a path at NUL, as C does", pathsThrough(func(name string) string { return strings.Split(name, "\x00")[0] })),
		mutant("paths.aliases", "keeps the last digest of each normalised path", around("shapes", func(b *verify.Bundle, sound func(*verify.Bundle) error) error {
			stored, files := b.Snapshot["files"].(canon.Object), canon.Object{}
			for _, name := range episode.Keys(stored) {
				clean, _ := episode.SafePath(name)
				files[clean] = stored[name]
			}
			b.Snapshot["files"] = files
			defer func() { b.Snapshot["files"] = stored }()
			return sound(b)
		})),
		mutant("names.byte-exact", "compares names in lower case", foldingNames(strings.ToLower)),
		mutant("names.byte-exact", "compares names in NFC", foldingNames(norm.NFC.String)),
		mutant("names.byte-exact", "lists names with to_string_lossy", foldingNames(func(name string) string { return strings.ToValidUTF8(name, "\uFFFD") })),
		mutant("names.byte-exact", "normalises the names on disk too", foldingNames(func(name string) string { return strings.ReplaceAll(name, `\`, "/") })),
		mutant("names.byte-exact", "opens files by URL", pathsThrough(func(name string) string {
			decoded, _ := url.PathUnescape(name)
			return decoded
		})),
	}
}
