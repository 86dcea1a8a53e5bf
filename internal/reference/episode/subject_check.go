package episode

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/lines"
	"github.com/evidencekit/evidencekit/internal/reference/tree"
)

// A subject this small is hashed on one goroutine, which is quicker than waking others.
const (
	fewFiles  = 32
	smallFile = 256 << 10
)

// Check hashes every file on all cores and compares digests and sealed modes.
// The error is that of the first file, in path order, that differs.
func (s *Subject) Check(ctx context.Context) error {
	var (
		next    atomic.Int64
		workers sync.WaitGroup
		spread  sync.Once
		work    func()

		mu      sync.Mutex
		firstAt = len(s.Files)
		first   error
	)
	addWorkers := func() {
		for range runtime.GOMAXPROCS(0) - 1 {
			workers.Go(work)
		}
	}
	work = func() {
		cursor := tree.Cursor{Root: s.Root}
		defer cursor.Close()
		for i := int(next.Add(1)) - 1; i < len(s.Files); i = int(next.Add(1)) - 1 {
			err := s.read(cursor.Open, s.Files[i], func(opened *tree.File, content io.Reader) error {
				if opened.Size > smallFile || len(s.Files) > fewFiles {
					spread.Do(addWorkers)
				}
				return s.compare(ctx, s.Files[i], opened.Mode, content)
			})
			if err != nil {
				next.Store(int64(len(s.Files)))
				mu.Lock()
				if i < firstAt {
					firstAt, first = i, err
				}
				mu.Unlock()
			}
		}
	}
	work()
	workers.Wait()
	return first
}

func (s *Subject) compare(ctx context.Context, file File, mode uint32, content io.Reader) error {
	digest, err := Digest(ctx, content)
	switch {
	case errors.Is(err, lines.ErrNotUTF8):
		return fmt.Errorf("%q is not UTF-8, and the snapshot's binary_paths does not list it", s.Prefix+file.Path)
	case err != nil:
		return fmt.Errorf("%q: %w", s.Prefix+file.Path, err)
	case digest != file.Digest:
		return fmt.Errorf("%q hashes to %s, but the snapshot seals %q", s.Prefix+file.Path, digest, file.Digest)
	case file.ModeSealed && mode != file.Mode:
		return fmt.Errorf("%q has mode %04o, but the snapshot seals %04o (a git checkout or a umask changes modes; `tar -p` and `cp -a` keep them)",
			s.Prefix+file.Path, mode, file.Mode)
	}
	return nil
}

// The buffer fits the processor's cache, so checking and hashing read it from there.
var hashBuffers = sync.Pool{New: func() any { return new([128 << 10]byte) }}

// Digest streams content into its digest.
func Digest(ctx context.Context, content io.Reader) (string, error) {
	buf := hashBuffers.Get().(*[128 << 10]byte)
	defer hashBuffers.Put(buf)
	sum := sha256.New()
	for ctx.Err() == nil {
		n, err := content.Read(buf[:])
		sum.Write(buf[:n])
		if errors.Is(err, io.EOF) {
			return canon.DigestOf(sum.Sum(buf[:0])), nil
		}
		if err != nil {
			return "", err
		}
	}
	return "", ctx.Err()
}
