package packet

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/otiai10/copy"
	"golang.org/x/sync/errgroup"

	"github.com/evidencekit/evidencekit/internal/scratch"
)

// readLimit bounds what is held in memory: a manifest, a Markdown source or one line of a file.
const readLimit = 256 << 20

// open refuses what is not a regular file before opening it, since a FIFO would block.
func open(dir, name string) (*os.File, error) {
	path := filepath.Join(dir, name)
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%q is missing", name)
	}
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, notRegular(name, info.Mode())
	}
	return os.Open(path)
}

func notRegular(name string, mode fs.FileMode) error {
	what := "a special file"
	switch {
	case mode.IsDir():
		what = "a folder"
	case mode&fs.ModeSymlink != 0:
		what = "a symbolic link"
	}
	return fmt.Errorf("%q is %s, not a regular file", name, what)
}

func readFile(dir, name string) ([]byte, error) {
	file, err := open(dir, name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, readLimit+1))
	if len(text) > readLimit {
		return nil, fmt.Errorf("%q is larger than %d MiB", name, readLimit>>20)
	}
	return text, err
}

// eachLine streams a file's lines, without their ends, until visit returns an error.
func eachLine(dir, name string, visit func(number int, line []byte) error) error {
	file, err := open(dir, name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, readLimit)
	for number := 1; lines.Scan(); number++ {
		line := lines.Bytes()
		if number == 1 {
			line = bytes.TrimPrefix(line, []byte(byteOrderMark))
		}
		if err := visit(number, line); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("%q has a line longer than %d MiB", name, readLimit>>20)
	}
	return lines.Err()
}

func hashFile(dir, name string) (string, error) {
	file, err := open(dir, name)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}

// hashTree hashes the files that a hash manifest must list.
func hashTree(ctx context.Context, dir string) (hashes, error) {
	return hashFolder(ctx, dir, ".", func(name string, entry fs.DirEntry) bool {
		return name == OutputDir && entry.IsDir() || name == HashFile && entry.Type().IsRegular()
	})
}

// hashOutput hashes what the gates have written so far.
func hashOutput(ctx context.Context, dir string) (hashes, error) {
	return hashFolder(ctx, dir, OutputDir, nil)
}

func hashFolder(ctx context.Context, dir, folder string, leaveOut func(string, fs.DirEntry) bool) (hashes, error) {
	var names []string
	err := filepath.WalkDir(filepath.Join(dir, folder), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name, err := filepath.Rel(dir, path)
		name = filepath.ToSlash(name)
		left := leaveOut != nil && leaveOut(name, entry)
		switch {
		case left && entry.IsDir():
			return fs.SkipDir
		case left || entry.IsDir():
		case !entry.Type().IsRegular():
			return notRegular(name, entry.Type())
		default:
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	digests := make([]string, len(names))
	pool, ctx := errgroup.WithContext(ctx)
	pool.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		pool.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				digests[i], err = hashFile(dir, name)
			}
			return err
		})
	}
	err = pool.Wait()
	found := make(hashes, len(names))
	for i, name := range names {
		found[name] = digests[i]
	}
	return found, err
}

// onCopy hands use a writable temporary copy of the packet.
func onCopy(dir string, withOutput bool, use func(dir string) error) error {
	parent, err := os.MkdirTemp("", "evidencekit-packet-")
	if err != nil {
		return err
	}
	defer func() { _ = scratch.Remove(parent) }()
	if parent, err = resolve(parent); err != nil {
		return err
	}
	if inside, err := filepath.Rel(dir, parent); err == nil && filepath.IsLocal(inside) {
		return errors.New("the folder for temporary files lies inside the packet; set TMPDIR to another")
	}
	copied := filepath.Join(parent, filepath.Base(dir))
	err = copy.Copy(dir, copied, copy.Options{
		PermissionControl: copy.AddPermission(0o200),
		Skip: func(_ os.FileInfo, source, _ string) (bool, error) {
			return !withOutput && source == filepath.Join(dir, OutputDir), nil
		},
	})
	if err != nil {
		return fmt.Errorf("could not copy the packet: %w", err)
	}
	return use(copied)
}

// resolve gives the real, absolute path of a folder.
func resolve(dir string) (string, error) {
	info, err := os.Stat(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s: no such folder", dir)
	}
	if err != nil {
		return "", err
	}
	if !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder", dir)
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}
