// Package lines streams text as the episode format reads it, in constant memory
// however long a line is.
package lines

import (
	"bytes"
	"errors"
	"io"
	"unicode/utf8"
)

// ErrNotUTF8 ends the reading of a file that is not text.
var ErrNotUTF8 = errors.New("it is not UTF-8")

// Text reads strict UTF-8 from r, with CRLF and lone CR turned into LF.
func Text(r io.Reader) io.Reader { return &text{r: r} }

type text struct {
	r       io.Reader
	afterCR bool
	// split holds the start of a character that the last read cut in two.
	split []byte
}

func (t *text) Read(p []byte) (int, error) {
	for {
		n, err := t.r.Read(p)
		if !t.valid(p[:n]) || err == io.EOF && len(t.split) > 0 {
			return 0, ErrNotUTF8
		}
		if kept := t.toLF(p[:n]); kept > 0 || n == 0 || err != nil {
			return kept, err
		}
	}
}

func (t *text) valid(p []byte) bool {
	for len(t.split) > 0 && len(p) > 0 {
		t.split, p = append(t.split, p[0]), p[1:]
		if utf8.FullRune(t.split) {
			if !utf8.Valid(t.split) {
				return false
			}
			t.split = t.split[:0]
		}
	}
	for i := len(p) - 1; i >= 0 && i > len(p)-utf8.UTFMax; i-- {
		if utf8.RuneStart(p[i]) {
			if !utf8.FullRune(p[i:]) {
				t.split, p = append(t.split, p[i:]...), p[:i]
			}
			break
		}
	}
	return utf8.Valid(p)
}

// toLF rewrites p in place and returns its new length.
func (t *text) toLF(p []byte) int {
	kept := 0
	for from := 0; from < len(p); {
		if t.afterCR && p[from] == '\n' {
			from++
		}
		run := bytes.IndexByte(p[from:], '\r')
		if t.afterCR = run >= 0; !t.afterCR {
			if from == 0 {
				return len(p)
			}
			return kept + copy(p[kept:], p[from:])
		}
		kept += copy(p[kept:], p[from:from+run])
		p[kept] = '\n'
		kept, from = kept+1, from+run+1
	}
	return kept
}
