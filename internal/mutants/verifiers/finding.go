package verifiers

import (
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/signals"
)

type soundJudge = func(signals.Input) episode.Judgement

// misreading shows a verifier a changed copy of each object of the finding that has the key.
func misreading(signal, key string, change func(object canon.Object, in signals.Input)) Flaw {
	return judging(signal, func(in signals.Input, sound soundJudge) episode.Judgement {
		if in.Finding != nil {
			in.Finding = everywhere(in.Finding, func(value any) any {
				if object, ok := value.(canon.Object); ok && object[key] != nil {
					change(object, in)
				}
				return value
			}).(canon.Object)
		}
		return sound(in)
	})
}

func subjectText(in signals.Input, path any) (text string) {
	name, _ := path.(string)
	if file, ok := in.Subject.Find(name); ok {
		_ = in.Subject.Read(file, func(r io.Reader) error {
			data, err := io.ReadAll(r)
			text = string(data)
			return err
		})
	}
	return text
}

func linesOf(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

// quoting judges each well-formed citation by its own rule, in place of the sound one.
func quoting(split func(string) []string, fits func(lines []string, start, end int, quote string) bool) Flaw {
	return misreading("citations", "quote", func(c canon.Object, in signals.Input) {
		first, _ := c["start_line"].(canon.Number)
		last, _ := c["end_line"].(canon.Number)
		start, _ := first.Int()
		end, _ := last.Int()
		quote, _ := c["quote"].(string)
		if text := subjectText(in, c["path"]); start < 1 || end < start {
			return
		} else if c["quote"] = nil; fits(split(text), start, end, quote) {
			c["start_line"], c["end_line"], c["quote"] = canon.Int(1), canon.Int(1), linesOf(text)[0]
		}
	})
}

func exactly(lines []string, start, end int, quote string) bool {
	return end <= len(lines) && strings.Join(lines[start-1:end], "\n") == quote
}

func firstOnly(signal, key string) Flaw {
	return misreading(signal, key, func(object canon.Object, _ signals.Input) {
		if list, _ := object[key].([]any); len(list) > 1 {
			object[key] = list[:1]
		}
	})
}

// blankness has finding_completeness decide what is blank by its own rule.
func blankness(blank func(string) bool) Flaw {
	return misreading("finding_completeness", "statement", func(claim canon.Object, _ signals.Input) {
		if text, ok := claim["statement"].(string); ok {
			if claim["statement"] = "text"; blank(text) {
				claim["statement"] = ""
			}
		}
	})
}

func findingMutants() []Mutant {
	return []Mutant{
		mutant("citations.exact", "looks for the quote anywhere in the file", quoting(linesOf, func(lines []string, _, _ int, quote string) bool {
			return strings.Contains(strings.Join(lines, "\n"), quote)
		})),
		mutant("citations.exact", "trims both sides before it compares", quoting(linesOf, func(lines []string, start, end int, quote string) bool {
			return end <= len(lines) && strings.TrimSpace(strings.Join(lines[start-1:end], "\n")) == strings.TrimSpace(quote)
		})),
		mutant("citations.exact", "slices past the end, as Python allows", quoting(linesOf, func(lines []string, start, end int, quote string) bool {
			return start <= len(lines) && exactly(lines, start, min(end, len(lines)), quote)
		})),
		mutant("citations.exact", "counts a line after the final LF", quoting(func(text string) []string { return strings.Split(text, "\n") }, exactly)),
		mutant("citations.exact", "splits with splitlines()", quoting(func(text string) []string {
			return linesOf(regexp.MustCompile("[\f\v\u0085\u2028]").ReplaceAllString(text, "\n"))
		}, exactly)),
		mutant("citations.exact", "stops at a line longer than bufio.Scanner's buffer", quoting(func(text string) []string {
			if i := slices.IndexFunc(linesOf(text), func(line string) bool { return len(line) > 64<<10 }); i >= 0 {
				return linesOf(text)[:i]
			}
			return linesOf(text)
		}, exactly)),
		mutant("citations.exact", "checks the first citation only", firstOnly("citations", "citations")),
		mutant("citations.exact", "checks the first claim only", firstOnly("citations", "claims")),
		mutant("citations.exact", "reads the quotes of the first claim only", misreading("citations", "claims", func(finding canon.Object, _ signals.Input) {
			if claims, _ := finding["claims"].([]any); len(claims) > 1 && len(canon.Get(claims[1], "citations").([]any)) > 0 {
				finding["claims"] = claims[:1]
			}
		})),
		mutant("citations.exact", "takes 2.0 for an integer, as JavaScript does", misreading("citations", "start_line", func(c canon.Object, _ signals.Input) {
			if number, ok := c["start_line"].(canon.Number); ok {
				c["start_line"] = canon.Number(strings.TrimSuffix(string(number), ".0"))
			}
		})),
		mutant("citations.exact", "normalises the cited path", misreading("citations", "path", func(c canon.Object, _ signals.Input) {
			c["path"], _ = episode.SafePath(c["path"].(string))
		})),
		mutant("citations.exact", "passes no claims, as all([]) does", judging("citations", func(in signals.Input, sound soundJudge) episode.Judgement {
			if claims, ok := in.Finding["claims"].([]any); ok && len(claims) == 0 {
				return episode.Judgement{State: episode.Pass}
			}
			return sound(in)
		})),
		mutant("completeness.structure", "refuses only the empty statement", blankness(func(text string) bool { return text == "" })),
		mutant("completeness.structure", "has Go's and Rust's white space", blankness(func(text string) bool { return strings.TrimSpace(text) == "" })),
		mutant("completeness.structure", "has JavaScript's trim()", blankness(func(text string) bool { return episode.Blank(strings.Trim(text, "\uFEFF")) })),
		mutant("completeness.structure", "demands that the cited file exists", misreading("finding_completeness", "path", func(c canon.Object, in signals.Input) {
			if subjectText(in, c["path"]) == "" {
				c["path"] = ""
			}
		})),
		mutant("quirks.finding", "claims the original's string and refuses true as a line", misreading("citations", "start_line", func(c canon.Object, _ signals.Input) {
			if c["start_line"] == true {
				c["start_line"] = nil
			}
		})),
		mutant("signals.binary-files", "crashes on a citation of a binary file", misreading("citations", "path", func(c canon.Object, in signals.Input) {
			if file, _ := in.Subject.Find(c["path"].(string)); file.Binary {
				panic("a bytes-like object is required, not 'str'")
			}
		})),
	}
}
