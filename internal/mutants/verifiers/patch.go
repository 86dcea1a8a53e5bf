package verifiers

import (
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/internal/reference/diff"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/signals"
)

// tidying is a patch reader that forgives, or misreads, what the pattern matches.
func tidying(pattern, replacement string) Flaw {
	return judging("patch", func(in signals.Input, sound soundJudge) episode.Judgement {
		if in.Patch != nil {
			in.Patch = new(regexp.MustCompile(pattern).ReplaceAllString(*in.Patch, replacement))
		}
		return sound(in)
	})
}

// applying decides by its own rule whether a well-formed diff applies.
func applying(rule func(sections []diff.Section, applies func(diff.Section) bool) bool) Flaw {
	return judging("patch", func(in signals.Input, sound soundJudge) episode.Judgement {
		if in.Patch == nil || episode.Blank(*in.Patch) {
			return sound(in)
		}
		sections, err := diff.Parse(*in.Patch)
		if err == nil && rule(sections, func(s diff.Section) bool { return signals.ApplySection(in.Subject, s, io.Discard) == nil }) {
			return episode.Judgement{State: episode.Pass}
		}
		return episode.Judgement{State: episode.Fail}
	})
}

// eachSection is applying, where every section must apply in one of its variants.
func eachSection(variants func(diff.Section) []diff.Section) Flaw {
	return applying(func(sections []diff.Section, applies func(diff.Section) bool) bool {
		return !slices.ContainsFunc(sections, func(s diff.Section) bool { return !slices.ContainsFunc(variants(s), applies) })
	})
}

func patchMutants() []Mutant {
	return []Mutant{
		mutant("patch.applies", "only parses the diff", applying(func([]diff.Section, func(diff.Section) bool) bool { return true })),
		mutant("patch.applies", "applies the first file only", applying(func(sections []diff.Section, applies func(diff.Section) bool) bool {
			return len(sections) == 0 || applies(sections[0])
		})),
		mutant("patch.applies", "searches nearby lines, as patch(1) does", eachSection(func(s diff.Section) []diff.Section {
			earlier := s
			earlier.Hunks = slices.Clone(s.Hunks)
			earlier.Hunks[0].Start--
			return []diff.Section{s, earlier}
		})),
		mutant("patch.applies", "sorts the hunks", eachSection(func(s diff.Section) []diff.Section {
			slices.SortFunc(s.Hunks, func(a, b diff.Hunk) int { return a.Start - b.Start })
			return []diff.Section{s}
		})),
		mutant("patch.applies", "deletes a file whatever is left", eachSection(func(s diff.Section) []diff.Section {
			s.Deletes = false
			return []diff.Section{s}
		})),
		mutant("patch.applies", "creates over an existing file", eachSection(func(s diff.Section) []diff.Section {
			if s.Creates {
				s.Path += ".new"
			}
			return []diff.Section{s}
		})),
		mutant("patch.applies", "drops timestamps from headers", tidying(`(?m)^((?:---|\+\+\+) [^\t\n]*)\t.*$`, "$1")),
		mutant("patch.applies", "ignores trailing white space", tidying(`(?m)(\S) +$`, "$1")),
		mutant("patch.applies", "takes an empty line for context", tidying(`\n\n`, "\n \n")),
		mutant("patch.applies", "takes any line with three dashes for a header", tidying(`(?m)^--- ([^a/]|a$)`, "\n--- $1")),
		mutant("patch.applies", "passes a blank diff", tidying(`^\s*$`, "nothing to do")),
		mutant("quirks.patch", "claims the original's string and reads git's preambles", tidying(`(?m)^diff --git .*\n`, "")),
		mutant("quirks.patch", "claims the original's string and fails prose", judging("patch", func(in signals.Input, sound soundJudge) episode.Judgement {
			if in.Patch != nil && !strings.Contains(*in.Patch, "@@") {
				return episode.Judgement{State: episode.Fail}
			}
			return sound(in)
		})),
	}
}
