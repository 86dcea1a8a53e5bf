package chain

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/gofrs/flock"
)

// Log is a chain in a JSON Lines file. Any number of goroutines and processes may append to one.
type Log struct {
	Path string
	// SetAside, if set, is told the file to which a torn last line was moved.
	SetAside func(file string)
	Parts    Parts
}

// Receipt acknowledges one record.
type Receipt struct {
	ID   string `json:"id"`
	Hash Hash   `json:"content_hash"`
}

// Append seals the drafts onto the log, which it creates if need be, and returns
// once they are on disk. After an error, none of them was added. It reads only the log's end.
func (l Log) Append(ctx context.Context, drafts ...Draft) ([]Receipt, error) {
	file, err := openRegular(l.Path, os.O_RDWR|os.O_CREATE)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	lock := flock.New(lockPath(l.Path), flock.SetFlag(os.O_RDWR|os.O_CREATE))
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return nil, fmt.Errorf("waiting for the lock on %s: %w", l.Path, err)
	}
	defer func() { _ = lock.Close() }()

	end, err := l.readEnd(file)
	if err != nil {
		return nil, fmt.Errorf("cannot append to %s: %w", l.Path, err)
	}
	if end.torn.Length > 0 {
		if err := l.setAside(file, end.torn); err != nil {
			return nil, err
		}
	}
	// Before the first record is written, so that no writer finds records in a log whose name could still vanish.
	if end.head == (Hash{}) {
		if err := SyncEntry(l.Path); err != nil {
			return nil, err
		}
	}
	receipts, err := l.write(ctx, io.NewOffsetWriter(file, end.offset), end, drafts)
	if err = cmp.Or(err, file.Sync()); err != nil {
		return nil, errors.Join(err, file.Truncate(end.offset))
	}
	return receipts, nil
}

func (l Log) write(ctx context.Context, to io.Writer, end logEnd, drafts []Draft) ([]Receipt, error) {
	out := bufio.NewWriterSize(to, readBuffer)
	if end.open {
		_ = out.WriteByte('\n') // Flush reports a failed write.
	}
	receipts := make([]Receipt, len(drafts))
	for i, draft := range drafts {
		line, h, err := l.Parts.seal(draft, end.head)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		_, _ = out.Write(line)
		_ = out.WriteByte('\n')
		receipts[i], end.head = Receipt{draft.id, h}, h
	}
	return receipts, out.Flush()
}

// setAside keeps a torn line in a file of its own before cutting it from the log.
func (l Log) setAside(file *os.File, torn Span) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	for n := 1; ; n++ {
		aside := fmt.Sprintf("%s.torn-%d", l.Path, n)
		err := CreateFile(aside, io.NewSectionReader(file, torn.Offset, torn.Length), info.Mode().Perm())
		if errors.Is(err, os.ErrExist) {
			continue
		}
		if err == nil {
			err = file.Truncate(torn.Offset)
		}
		if err == nil && l.SetAside != nil {
			l.SetAside(aside)
		}
		return err
	}
}

// logEnd is where the next record goes.
type logEnd struct {
	offset int64
	head   Hash
	// open says that the last record lacks its line feed.
	open bool
	torn Span
}

func (l Log) readEnd(file *os.File) (end logEnd, err error) {
	info, err := file.Stat()
	if err != nil {
		return end, err
	}
	start, err := firstRecord(file, info.Size())
	if err != nil {
		return end, err
	}
	last, lastAt, err := lineBefore(file, start.offset, info.Size())
	if err != nil {
		return end, err
	}
	var whole []byte
	for at := lastAt; at > start.offset && len(whole) == 0; {
		if whole, at, err = lineBefore(file, start.offset, at-1); err != nil {
			return end, err
		}
	}
	if len(whole) > 0 {
		var r Record
		if err := l.Parts.parse(whole, &r); err != nil {
			return end, fmt.Errorf("its last record is broken (`evidencekit chain verify` names the line): %w", err)
		}
		end.head = r.Hash
	}
	end.offset = info.Size()
	var r Record
	switch {
	case len(last) == 0:
	case hasBareReturns(last):
		return end, errBareReturns
	case l.Parts.parse(last, &r) == nil && l.Parts.link(&r, end.head) == nil:
		end.head, end.open = r.Hash, true
	default:
		end.offset, end.torn = lastAt, Span{lastAt, info.Size() - lastAt}
	}
	return end, nil
}

// firstRecord finds where a log's records start, and refuses a file that is no log.
func firstRecord(file *os.File, size int64) (position, error) {
	const mark = "\uFEFF"
	r, at := bufio.NewReader(io.NewSectionReader(file, 0, size)), position{line: 1}
	if head, _ := r.Peek(len(mark)); string(head) == mark {
		at.offset = int64(len(mark))
		_, _ = r.Discard(len(mark))
	}
	first, err := at.skipSpace(r)
	switch {
	case errors.Is(err, io.EOF):
		return at, nil
	// A power cut can leave zeros in place of the first write.
	case err == nil && first != '{' && first != 0:
		return at, errors.New("it is not UTF-8 JSON Lines, the only form of chain that can grow")
	}
	return at, err
}

// lineBefore reads back from end to the last line feed, or to floor. It gives
// the line without the white space at its end, and where it starts.
func lineBefore(file io.ReaderAt, floor, end int64) ([]byte, int64, error) {
	for window := int64(4096); ; window *= 4 {
		start := max(floor, end-window)
		buffer := make([]byte, end-start)
		if _, err := file.ReadAt(buffer, start); err != nil {
			return nil, 0, err
		}
		if after := bytes.LastIndexByte(buffer, '\n') + 1; after > 0 || start == floor {
			return bytes.TrimRight(buffer[after:], whitespace), start + int64(after), nil
		}
		if window > MaxRecordBytes {
			return nil, 0, errTooLarge
		}
	}
}
