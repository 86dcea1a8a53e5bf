package lines

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
)

// Reader steps through a file's lines: its text, less one final LF, split at LF.
// An empty file has one empty line.
type Reader struct {
	r *bufio.Reader
	// Done is set once the last line has been read.
	Done bool
	// FinalLF tells, once Done, whether the text ended with a line feed.
	FinalLF bool
	// Err is the read error that ended the lines early.
	Err error
}

// NewReader starts at the first line of r. A nil r is a file that does not exist, and has no line.
func NewReader(r io.Reader) *Reader {
	if r == nil {
		return &Reader{Done: true, FinalLF: true}
	}
	return &Reader{r: bufio.NewReader(r)}
}

// Next hands the next line to each, in pieces, without its line feed.
func (l *Reader) Next(each func(piece []byte)) {
	piece, err := l.r.ReadSlice('\n')
	for errors.Is(err, bufio.ErrBufferFull) {
		each(piece)
		piece, err = l.r.ReadSlice('\n')
	}
	each(bytes.TrimSuffix(piece, []byte("\n")))
	if err == nil {
		_, err = l.r.Peek(1)
		l.FinalLF = err != nil
	}
	if l.Done = err != nil; !errors.Is(err, io.EOF) {
		l.Err = err
	}
}

// Is reads the next line and reports whether there was one and it was want.
func (l *Reader) Is(want string) bool {
	if l.Done {
		return false
	}
	same := true
	l.Next(func(piece []byte) {
		var found bool
		want, found = strings.CutPrefix(want, string(piece))
		same = same && found
	})
	return same && want == ""
}
