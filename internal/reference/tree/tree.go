// Package tree reads a directory that a stranger made: it never follows a
// symlink inside it, and never opens anything but a regular file.
package tree

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
)

// MaxFiles bounds the nodes of a tree, its directories aside.
const MaxFiles = 1_000_000

// ErrLimit is wrapped by the error of a tree or file that is too large to judge.
var ErrLimit = errors.New("limit exceeded")

// Nodes maps each slash-separated path in a tree to its type, which is 0 for a regular file.
type Nodes map[string]fs.FileMode

// walkBatch is how many directories are listed at a time, on all cores if there are that many.
const walkBatch = 16

// Walk lists everything below the root.
func (r *Root) Walk() (Nodes, error) {
	nodes, files := make(Nodes, 32), 0
	for pending := []string{""}; len(pending) > 0; {
		batch := pending[:min(len(pending), walkBatch)]
		pending = pending[len(batch):]
		listings, err := r.list(batch)
		if err != nil {
			return nil, err
		}
		for i, prefix := range batch {
			for _, entry := range listings[i] {
				name := prefix + entry.Name()
				nodes[name] = entry.Type()
				if entry.IsDir() {
					pending = append(pending, name+"/")
				} else if files++; files > MaxFiles {
					return nil, fmt.Errorf("%w: the tree holds more than %d files", ErrLimit, MaxFiles)
				}
			}
		}
	}
	return nodes, nil
}

func (r *Root) list(prefixes []string) ([][]fs.DirEntry, error) {
	listings, errs := make([][]fs.DirEntry, len(prefixes)), make([]error, len(prefixes))
	var workers sync.WaitGroup
	for i, prefix := range prefixes {
		list := func() { listings[i], errs[i] = os.ReadDir(r.dir + "/" + prefix) }
		if len(prefixes) == walkBatch {
			workers.Go(list)
		} else {
			list()
		}
	}
	workers.Wait()
	return listings, cmp.Or(errs...)
}

// Require says why name is not a node of the wanted type, reached without a symlink.
func (n Nodes) Require(name string, want fs.FileMode) error {
	if kind, ok := n[name]; ok {
		if kind != want {
			return fmt.Errorf("%q is %s, not %s", name, Describe(kind), Describe(want))
		}
		return nil
	}
	// From the front, the search ends with the tree, however long the name is.
	for end := range len(name) {
		if name[end] != '/' {
			continue
		}
		kind, ok := n[name[:end]]
		if !ok {
			break
		}
		if !kind.IsDir() {
			return fmt.Errorf("%.500q lies behind %q, which is %s", name, name[:end], Describe(kind))
		}
	}
	return fmt.Errorf("%.500q is missing", name)
}

// Describe names a type of node, with its article.
func Describe(kind fs.FileMode) string {
	switch {
	case kind.IsRegular():
		return "a regular file"
	case kind.IsDir():
		return "a directory"
	case kind&fs.ModeSymlink != 0:
		return "a symlink"
	case kind&fs.ModeNamedPipe != 0:
		return "a FIFO"
	case kind&fs.ModeSocket != 0:
		return "a socket"
	case kind&fs.ModeDevice != 0:
		return "a device"
	}
	return "a special file"
}

// ReadFile reads a whole regular file of at most limit bytes.
func (r *Root) ReadFile(name string, limit int64) ([]byte, error) {
	file, err := r.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if file.Size > limit {
		return nil, fmt.Errorf("%w: %q is larger than %d MiB", ErrLimit, name, limit>>20)
	}
	data := make([]byte, file.Size)
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, &fs.PathError{Op: "read", Path: name, Err: err}
	}
	return data, nil
}

var errNotRegular = errors.New("not a regular file")
