package chain

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

// Cursor is how far a log has been read. The zero Cursor is its start.
type Cursor struct {
	last Span
	line int64
	head Hash
}

// Follow verifies and visits the records after the cursor, and moves it past
// them. It stops before a torn last line, which is no record.
func (l Log) Follow(ctx context.Context, cursor *Cursor, visit func(*Record)) error {
	file, size, err := openSettled(ctx, l.Path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	at := position{cursor.last.Offset + cursor.last.Length, cursor.line}
	if cursor.head == (Hash{}) {
		if at, err = firstRecord(file, size); err != nil {
			return fmt.Errorf("%s: %w", l.Path, err)
		}
	} else if _, err := l.readAt(file, cursor.last, cursor.head); err != nil {
		return err
	}
	rest := bufio.NewReaderSize(io.NewSectionReader(file, at.offset, size-at.offset), int(min(size-at.offset, readBuffer)))
	err = l.Parts.walk(ctx, lines(rest, l.Path, at), cursor.head, func(r *Record) error {
		*cursor = Cursor{r.Span, r.Line, r.Hash}
		visit(r)
		return nil
	})
	if broken, ok := errors.AsType[*brokenRecord](err); ok && broken.torn {
		return nil
	}
	return err
}

// Read gives a record that Follow visited, and fails if it has changed since.
func (l Log) Read(span Span, h Hash) (*Record, error) {
	file, err := openRegular(l.Path, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return l.readAt(file, span, h)
}

func (l Log) readAt(file io.ReaderAt, span Span, h Hash) (*Record, error) {
	raw, r := make([]byte, span.Length), &Record{Span: span}
	_, err := file.ReadAt(raw, span.Offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if err != nil || l.Parts.parse(raw, r) != nil || r.Hash != h {
		return nil, fmt.Errorf("%s was edited or cut: it no longer holds record %s at byte %d", l.Path, h, span.Offset)
	}
	return r, nil
}
