//go:build unix

package tree

import (
	"errors"
	"io"
	"io/fs"

	"golang.org/x/sys/unix"
)

// Root is an open directory.
type Root struct {
	dir string
	fd  int
}

// Open opens a directory, which may itself be reached through a symlink.
func Open(dir string) (*Root, error) {
	fd, err := openat(unix.AT_FDCWD, dir, unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	return &Root{dir: dir, fd: fd}, nil
}

func (r *Root) sub(name string) (*Root, error) {
	fd, err := openat(r.fd, name, unix.O_DIRECTORY|unix.O_NOFOLLOW)
	if err != nil {
		return nil, err
	}
	return &Root{dir: r.dir + "/" + name, fd: fd}, nil
}

// Close releases the directory.
func (r *Root) Close() error { return unix.Close(r.fd) }

// File is an open regular file. It bypasses os.File, whose poller costs more
// system calls than reading a small file does.
type File struct {
	Size int64
	// Mode holds the twelve permission bits as chmod counts them.
	Mode uint32

	fd   int
	left int64
}

// Open opens a file that Walk listed as regular. The flags keep a node that was
// swapped since then from being followed or from blocking.
func (r *Root) Open(name string) (*File, error) {
	fd, err := openat(r.fd, name, unix.O_NOFOLLOW|unix.O_NOCTTY)
	if err != nil {
		return nil, err
	}
	var stat unix.Stat_t
	if err = unix.Fstat(fd, &stat); err == nil && stat.Mode&unix.S_IFMT != unix.S_IFREG {
		err = errNotRegular
	}
	if err != nil {
		_ = unix.Close(fd)
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return &File{Size: stat.Size, Mode: uint32(stat.Mode & 0o7777), fd: fd, left: stat.Size}, nil //nolint:unconvert // 16 bits on macOS
}

// Read reads the file up to the size that it had when it was opened.
func (f *File) Read(p []byte) (int, error) {
	for f.left > 0 {
		n, err := unix.Read(f.fd, p[:min(int64(len(p)), f.left)])
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case err != nil:
			return 0, &fs.PathError{Op: "read", Err: err}
		case n == 0 && len(p) > 0:
			return 0, io.EOF
		}
		f.left -= int64(n)
		return n, nil
	}
	return 0, io.EOF
}

// Close releases the file.
func (f *File) Close() error { return unix.Close(f.fd) }

func openat(dir int, name string, flags int) (int, error) {
	for {
		fd, err := unix.Openat(dir, name, flags|unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
		if err == nil {
			return fd, nil
		}
		if !errors.Is(err, unix.EINTR) {
			return 0, &fs.PathError{Op: "open", Path: name, Err: err}
		}
	}
}
