package diff

import (
	"cmp"
	"io"
	"strings"

	"github.com/evidencekit/evidencekit/internal/reference/lines"
)

// Apply streams the old file, nil for a new one, through the hunks into out.
func (s Section) Apply(old io.Reader, out io.Writer) error {
	in, result := lines.NewReader(old), joiner{out: out}
	keep := func() {
		result.startLine()
		in.Next(result.write)
	}
	position := 0
	for _, hunk := range s.Hunks {
		start := hunk.Start - 1
		if s.Creates {
			start = 0
		}
		if start < position {
			return rejectf("the hunk at line %d of %.200q begins before the one before it ends", hunk.Start, s.Path)
		}
		for ; position < start && !in.Done; position++ {
			keep()
		}
		position = start
		for line := range strings.Lines(hunk.Body) {
			if line = strings.TrimSuffix(line, "\n"); line[0] == '\\' {
				continue
			}
			if line[0] != '+' {
				if position++; !in.Is(line[1:]) {
					return cmp.Or(in.Err, rejectf("line %d of %.200q is not %.200q", position, s.Path, line[1:]))
				}
			}
			if line[0] != '-' {
				result.startLine()
				result.write([]byte(line[1:]))
			}
		}
	}
	for !in.Done {
		keep()
	}
	if s.Deletes && result.started {
		return cmp.Or(in.Err, rejectf("the deletion of %.200q leaves lines", s.Path))
	}
	if in.FinalLF && !s.NoFinalLF {
		result.startLine()
	}
	return cmp.Or(in.Err, result.err)
}

// joiner writes lines with LF between them.
type joiner struct {
	out     io.Writer
	started bool
	err     error
}

var lineFeed = []byte("\n")

func (j *joiner) startLine() {
	if j.started {
		j.write(lineFeed)
	}
	j.started = true
}

func (j *joiner) write(piece []byte) {
	if j.err == nil {
		_, j.err = j.out.Write(piece)
	}
}
