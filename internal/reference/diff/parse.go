// Package diff applies a unified diff as the episode format does: no fuzz, no
// offset, and with the quirks that the original's implementation string promises.
package diff

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/evidencekit/evidencekit/internal/reference/episode"
)

// ErrRejected is wrapped by the error of a diff that is malformed or does not fit.
var ErrRejected = errors.New("the patch does not apply")

func rejectf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrRejected, fmt.Sprintf(format, args...))
}

// Section is the part of a diff that concerns one file.
type Section struct {
	Path             string
	Creates, Deletes bool
	Hunks            []Hunk
	// NoFinalLF is set by a `\` line after a context or added line.
	NoFinalLF bool
}

// Hunk is one run of changes.
type Hunk struct {
	Start int
	// Body is its part of the diff: lines that start with ' ', '-', '+' or '\'.
	Body string
}

// parser keeps no list of lines, which would take sixteen times the size of a diff of empty ones.
type parser struct{ rest string }

func (p *parser) at(prefix string) bool { return strings.HasPrefix(p.rest, prefix) }

func (p *parser) take() (line string) {
	line, p.rest, _ = strings.Cut(p.rest, "\n")
	return line
}

// Parse splits a diff into its sections. Text with no header is a diff that changes nothing.
func Parse(text string) ([]Section, error) {
	var sections []Section
	seen := map[string]bool{}
	for p := (parser{text}); p.rest != ""; {
		if !p.at("--- ") {
			p.take()
			continue
		}
		section, err := p.section()
		if err != nil {
			return nil, err
		}
		if seen[section.Path] {
			return nil, rejectf("%.200q has two sections", section.Path)
		}
		seen[section.Path] = true
		sections = append(sections, section)
	}
	return sections, nil
}

func (p *parser) section() (Section, error) {
	from, err := headerPath(p.take(), "--- a/")
	if err != nil {
		return Section{}, err
	}
	if !p.at("+++ ") {
		return Section{}, rejectf("no +++ line follows the --- line")
	}
	to, err := headerPath(p.take(), "+++ b/")
	if err != nil {
		return Section{}, err
	}
	s := Section{Path: max(from, to), Creates: from == "", Deletes: to == ""}
	if s.Path == "" || from != to && !s.Creates && !s.Deletes {
		return s, rejectf("the headers name %.200q and %.200q, not one file", from, to)
	}
	for p.at("@@") {
		if err := p.hunk(&s); err != nil {
			return s, err
		}
	}
	if len(s.Hunks) == 0 {
		return s, rejectf("%.200q has no hunk", s.Path)
	}
	if p.rest != "" && !p.at("\n") && !p.at("--- ") {
		return s, rejectf("%.200q follows the last hunk of %.200q", p.take(), s.Path)
	}
	return s, nil
}

// headerPath is empty for /dev/null.
func headerPath(line, prefix string) (string, error) {
	if line[len("--- "):] == "/dev/null" {
		return "", nil
	}
	name, ok := strings.CutPrefix(line, prefix)
	last, _ := utf8.DecodeLastRuneInString(line)
	if !ok || strings.Contains(name, "\t") || episode.Blank(string(last)) {
		return "", rejectf("the header %.200q is not %sPATH", line, prefix)
	}
	path, err := episode.SafePath(name)
	if err != nil {
		return "", rejectf("%v", err)
	}
	return path, nil
}

func (p *parser) hunk(s *Section) error {
	header := p.take()
	ranges, opened := strings.CutPrefix(header, "@@ -")
	ranges, _, closed := strings.Cut(ranges, " @@")
	from, to, _ := strings.Cut(ranges, " +")
	start, before := lineRange(from)
	if newStart, after := lineRange(to); opened && closed && min(start, before, newStart, after) >= 0 {
		return p.body(s, Hunk{Start: start}, before, after)
	}
	return rejectf("%.200q is not a hunk header", header)
}

func (p *parser) body(s *Section, hunk Hunk, before, after int) error {
	body, kept := p.rest, false
	for before > 0 || after > 0 || p.at(`\`) {
		switch {
		case p.at(`\`):
			p.take()
			s.NoFinalLF = s.NoFinalLF || kept
			continue
		case p.at(" ") && before > 0 && after > 0:
			before, after = before-1, after-1
		case p.at("-") && before > 0:
			before--
		case p.at("+") && after > 0:
			after--
		default:
			return rejectf("the hunk at line %d of %.200q does not meet its counts", hunk.Start, s.Path)
		}
		kept = p.take()[0] != '-'
	}
	hunk.Body = body[:len(body)-len(p.rest)]
	s.Hunks = append(s.Hunks, hunk)
	return nil
}

// lineRange reads START[,COUNT]. What is no number comes back as -1.
func lineRange(text string) (start, count int) {
	first, second, counted := strings.Cut(text, ",")
	if !counted {
		second = "1"
	}
	return number(first), number(second)
}

func number(digits string) int {
	// As in the original, the decimal digits of every script count. Each script has its ten in a row.
	digits = strings.Map(func(r rune) rune {
		if !unicode.IsDigit(r) {
			return r
		}
		zero := r
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (r-zero)%10
	}, digits)
	if digits == "" || strings.Trim(digits, "0123456789") != "" {
		return -1
	}
	n, _ := strconv.Atoi(digits) // Clamped, which lies past the end of any file.
	return n
}
