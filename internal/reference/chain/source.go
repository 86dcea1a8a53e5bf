package chain

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	readBuffer = 64 << 10
	whitespace = " \t\r\n"
)

// entry is what should be one record, not yet parsed.
type entry struct {
	raw   []byte
	place Place
	span  Span
	// open marks a last line that has no line feed.
	open bool
	// fault says why there is no record here at all.
	fault error
}

// source yields entries in chain order. An error is a failure to read.
type source = iter.Seq2[entry, error]

// Text reads past a byte order mark.
func Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// entries reads JSON Lines or one JSON array.
func entries(r io.Reader, file string) source {
	return func(yield func(entry, error) bool) {
		buffered := bufio.NewReaderSize(Text(bufio.NewReaderSize(r, readBuffer)), readBuffer)
		start := position{line: 1}
		first, err := start.skipSpace(buffered)
		switch {
		case errors.Is(err, io.EOF):
		case err != nil:
			yield(entry{}, err)
		case first == '[':
			elements(buffered, file, start.line)(yield)
		default:
			lines(buffered, file, start)(yield)
		}
	}
}

type position struct{ offset, line int64 }

// skipSpace moves to the next byte that is not white space, and leaves it unread.
func (p *position) skipSpace(r *bufio.Reader) (byte, error) {
	for ; ; p.offset++ {
		b, err := r.ReadByte()
		switch {
		case err != nil:
			return 0, err
		case b == '\n':
			p.line++
		case b != ' ' && b != '\t' && b != '\r':
			return b, r.UnreadByte()
		}
	}
}

var (
	errIndented    = errors.New("a record must be on one line; put indented records in a JSON array or in a file each")
	errBareReturns = errors.New("its lines end in a carriage return alone; they must end in LF or CRLF")
)

// hasBareReturns keeps a whole log with such line ends from passing for one torn line.
func hasBareReturns(line []byte) bool {
	return bytes.IndexByte(line, '\r') >= 0 && bytes.Contains(line, []byte("}\r{"))
}

func lines(r *bufio.Reader, file string, at position) source {
	return func(yield func(entry, error) bool) {
		for ; ; at.line++ {
			line, length, err := readLine(r)
			if err != nil && !errors.Is(err, io.EOF) {
				yield(entry{}, err)
				return
			}
			raw := bytes.TrimRight(line, whitespace)
			e := entry{raw: raw, place: Place{File: file, Line: at.line}, span: Span{at.offset, int64(len(raw))}, open: err != nil}
			switch {
			case hasBareReturns(raw):
				e.fault, e.open = errBareReturns, false
			case length > int64(len(line)):
				e.fault = errTooLarge
			case string(raw) == "{":
				e.fault = errIndented
			}
			if (len(raw) > 0 || e.fault != nil) && !yield(e, nil) || err != nil {
				return
			}
			at.offset += length
		}
	}
}

// readLine reads a whole line, but keeps little more of it than a record may hold.
func readLine(r *bufio.Reader) (line []byte, length int64, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		part, err = r.ReadSlice('\n')
		if length += int64(len(part)); len(line) <= MaxRecordBytes+len("\r") {
			line = append(line, part...)
		}
	}
	return line, length, err
}

func elements(r io.Reader, file string, line int64) source {
	return func(yield func(entry, error) bool) {
		counter := &lineCounter{r: r, line: line}
		// The record's own parse refuses these two, and can then name it.
		decoder := jsontext.NewDecoder(counter, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		_, err := decoder.ReadToken()
		for err == nil && decoder.PeekKind() != ']' {
			var raw jsontext.Value
			if raw, err = decoder.ReadValue(); err == nil {
				place := Place{File: file, Line: counter.lineAt(decoder.InputOffset() - int64(len(raw)))}
				if !yield(entry{raw: raw.Clone(), place: place}, nil) {
					return
				}
			}
		}
		if err == nil {
			_, _ = decoder.ReadToken()
			if _, err = decoder.ReadToken(); errors.Is(err, io.EOF) {
				return
			}
		}
		broken := entry{fault: errors.New("something follows the array of records")}
		offset := decoder.InputOffset()
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			broken.fault, offset = syntaxError(err), syntax.ByteOffset
			broken.raw = bytes.TrimLeft(decoder.UnreadBuffer(), ","+whitespace)
		} else if errors.Is(err, errTooLarge) {
			broken.fault = errTooLarge
		} else if err != nil {
			yield(entry{}, err)
			return
		}
		broken.place = Place{File: file, Line: counter.lineAt(offset)}
		yield(broken, nil)
	}
}

// lineCounter turns a decoder's offsets into lines, and keeps it from reading on without end.
type lineCounter struct {
	r            io.Reader
	line, passed int64
	ahead        []byte
}

func (c *lineCounter) Read(p []byte) (int, error) {
	// Ahead lie the last record, the present one and what was read beyond it.
	if len(c.ahead) > 2*MaxRecordBytes+2*readBuffer {
		return 0, errTooLarge
	}
	n, err := c.r.Read(p[:min(len(p), readBuffer)])
	c.ahead = append(c.ahead, p[:n]...)
	return n, err
}

// lineAt takes offsets in rising order.
func (c *lineCounter) lineAt(offset int64) int64 {
	step := max(0, min(offset-c.passed, int64(len(c.ahead))))
	c.line += int64(bytes.Count(c.ahead[:step], []byte("\n")))
	c.ahead, c.passed = c.ahead[step:], c.passed+step
	return c.line
}
