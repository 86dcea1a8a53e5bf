package chain

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

const lockRetry = 2 * time.Millisecond

// openRegular refuses a pipe or a device, which could block or never end.
func openRegular(path string, flag int) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	return os.OpenFile(path, flag, 0o666)
}

// lockPath is the log itself, so that all its names share one lock. A Windows
// lock would bar our own reads and writes, so there it is a file beside the log.
func lockPath(log string) string {
	if runtime.GOOS == "windows" {
		return log + ".lock"
	}
	return log
}

// openSettled opens a log for reading, and gives its size between two appends.
// Where there is no lock to take, there is no writer either.
func openSettled(ctx context.Context, path string) (*os.File, int64, error) {
	file, err := openRegular(path, os.O_RDONLY)
	if err != nil {
		return nil, 0, err
	}
	lock := flock.New(lockPath(path), flock.SetFlag(os.O_RDONLY))
	_, _ = lock.TryRLockContext(ctx, lockRetry)
	defer func() { _ = lock.Close() }()
	info, err := file.Stat()
	if err = cmp.Or(err, ctx.Err()); err != nil {
		_ = file.Close()
		return nil, 0, err
	}
	return file, info.Size(), nil
}

// CreateFile writes a new file, whole and durably or not at all. It never replaces one.
func CreateFile(path string, content io.Reader, mode os.FileMode) error {
	temp, err := os.CreateTemp(filepath.Dir(path), ".evidencekit-")
	if err != nil {
		return fmt.Errorf("cannot create %s: %w", path, err)
	}
	defer func() { _ = os.Remove(temp.Name()) }()
	_, err = io.Copy(temp, content)
	if err = cmp.Or(err, temp.Chmod(mode), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	if err := os.Link(temp.Name(), path); err != nil {
		if _, err := os.Lstat(path); err == nil {
			return &os.PathError{Op: "create", Path: path, Err: os.ErrExist}
		}
		// The file system has no hard links.
		if err := os.Rename(temp.Name(), path); err != nil {
			return err
		}
	}
	return SyncEntry(path)
}

// SyncEntry makes the name of a new file or folder durable.
func SyncEntry(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return cmp.Or(dir.Sync(), dir.Close())
}
