package tree

import (
	"io/fs"
	"os"
)

// Root is an open directory.
type Root struct {
	dir  string
	root *os.Root
}

// Open opens a directory, which may itself be reached through a symlink.
func Open(dir string) (*Root, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	return &Root{dir: dir, root: root}, nil
}

func (r *Root) sub(name string) (*Root, error) {
	root, err := r.root.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	return &Root{dir: r.dir + "/" + name, root: root}, nil
}

// Close releases the directory.
func (r *Root) Close() error { return r.root.Close() }

// File is an open regular file.
type File struct {
	*os.File
	Size int64
	// Mode is what Windows can tell of the permission bits: 0666 or 0444.
	Mode uint32
}

// Open opens a file that Walk listed as regular.
func (r *Root) Open(name string) (*File, error) {
	file, err := r.root.Open(name)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = &fs.PathError{Op: "open", Path: name, Err: errNotRegular}
	}
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return &File{File: file, Size: info.Size(), Mode: uint32(info.Mode().Perm())}, nil
}
