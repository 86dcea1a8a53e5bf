package signals

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/lines"
)

type citation struct {
	path, quote string
	start, end  int
}

// readCitations gathers every claim's citations, and is false unless all are well formed.
func readCitations(finding canon.Object) ([]citation, bool) {
	var all []citation
	claims, _ := finding["claims"].([]any)
	for _, claim := range claims {
		cited, _ := canon.Get(claim, "citations").([]any)
		if len(cited) == 0 {
			return nil, false
		}
		for _, item := range cited {
			path, _ := canon.Get(item, "path").(string)
			quote, quoted := canon.Get(item, "quote").(string)
			c := citation{path, quote, lineNumber(canon.Get(item, "start_line")), lineNumber(canon.Get(item, "end_line"))}
			if path == "" || !quoted || c.start < 1 || c.end < c.start {
				return nil, false
			}
			all = append(all, c)
		}
	}
	return all, len(all) > 0
}

// lineNumber is 0 for what is no integer. As in the original, true counts as 1.
func lineNumber(value any) int {
	if value == true {
		return 1
	}
	number, _ := value.(canon.Number)
	n, _ := number.Int()
	return n
}

func judgeCompleteness(_ context.Context, in Input) (episode.Judgement, error) {
	if in.Finding == nil {
		return failBecause("no finding"), nil
	}
	_, ok := readCitations(in.Finding)
	claims, _ := in.Finding["claims"].([]any)
	for _, claim := range claims {
		statement, _ := canon.Get(claim, "statement").(string)
		ok = ok && !episode.Blank(statement)
	}
	return passIf(ok), nil
}

func judgeCitations(_ context.Context, in Input) (episode.Judgement, error) {
	if in.Finding == nil {
		return failBecause("no finding"), nil
	}
	citations, ok := readCitations(in.Finding)
	byFile := map[string][]citation{}
	for _, c := range citations {
		ok = ok && strings.Count(c.quote, "\n") == c.end-c.start
		byFile[c.path] = append(byFile[c.path], c)
	}
	for path, cited := range byFile {
		file, found := in.Subject.Find(path)
		if !ok || !found || file.Binary {
			return passIf(false), nil
		}
		err := in.Subject.Read(file, func(content io.Reader) error {
			reader := lines.NewReader(content)
			ok = quotesHold(reader, cited)
			return reader.Err
		})
		if err != nil {
			return episode.Judgement{}, err
		}
	}
	return passIf(ok), nil
}

// quotesHold checks any number of citations in one pass over their file.
func quotesHold(reader *lines.Reader, waiting []citation) bool {
	slices.SortFunc(waiting, func(a, b citation) int { return cmp.Compare(a.start, b.start) })
	var open []citation
	for number := 1; len(waiting)+len(open) > 0; number++ {
		for ; len(waiting) > 0 && waiting[0].start == number; waiting = waiting[1:] {
			open = append(open, waiting[0])
		}
		if reader.Done {
			return false
		}
		if len(open) == 0 {
			reader.Next(func([]byte) {})
			continue
		}
		want, _, _ := strings.Cut(open[0].quote, "\n")
		for i := range open {
			var line string
			if line, open[i].quote, _ = strings.Cut(open[i].quote, "\n"); line != want {
				return false
			}
		}
		if !reader.Is(want) {
			return false
		}
		open = slices.DeleteFunc(open, func(c citation) bool { return c.end == number })
	}
	return true
}
