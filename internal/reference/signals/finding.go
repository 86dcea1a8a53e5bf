package signals

import (
	"context"
	"io"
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
	// Gathered by file and line, any number of citations costs one pass over each file.
	quoted := map[string]map[int]string{}
	for _, c := range citations {
		if quoted[c.path] == nil {
			quoted[c.path] = map[int]string{}
		}
		quote := strings.Split(c.quote, "\n")
		ok = ok && len(quote)-1 == c.end-c.start
		for i, line := range quote {
			earlier, seen := quoted[c.path][c.start+i]
			ok = ok && (!seen || earlier == line)
			quoted[c.path][c.start+i] = line
		}
	}
	for path, want := range quoted {
		file, found := in.Subject.Find(path)
		if !ok || !found || file.Binary {
			return passIf(false), nil
		}
		err := in.Subject.Read(file, func(content io.Reader) error {
			reader := lines.NewReader(content)
			ok = hasLines(reader, want)
			return reader.Err
		})
		if err != nil {
			return episode.Judgement{}, err
		}
	}
	return passIf(ok), nil
}

func hasLines(reader *lines.Reader, want map[int]string) bool {
	left := len(want)
	for number := 1; left > 0 && !reader.Done; number++ {
		line, cited := want[number]
		if !cited {
			reader.Next(func([]byte) {})
			continue
		}
		if !reader.Is(line) {
			return false
		}
		left--
	}
	return left == 0
}
