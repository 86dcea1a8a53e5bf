package evaluate

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/tree"
	"github.com/evidencekit/evidencekit/internal/scratch"
)

// The bounds of a scan, which keep its memory in check whatever the agent made.
const (
	maxPathBytes = 128 << 20
	// tooManyFiles is recorded as a violation; no real path starts with a slash.
	tooManyFiles = "/too-many-files"
)

// Workspace is the copy of the subject in which the agent runs. It is held
// open, so that an agent that moves or replaces it cannot send us elsewhere.
type Workspace struct {
	Dir string

	root *os.Root
	self *os.File
}

func makeWorkspace(r *Run) (err error) {
	w := &Workspace{}
	if w.Dir, err = os.MkdirTemp("", "evidencekit-run-"); err != nil {
		return err
	}
	r.cleanups = append(r.cleanups, func() { _ = scratch.Remove(w.Dir) })
	if w.root, err = os.OpenRoot(w.Dir); err != nil {
		return err
	}
	r.cleanups = append(r.cleanups, func() { _ = w.root.Close() })
	if w.self, err = w.root.Open("."); err != nil {
		return err
	}
	r.cleanups = append(r.cleanups, func() { _ = w.self.Close() })
	r.Workspace = w
	return r.Task.Subject.Copy(r.Ctx, tree.NewWriter(w.Dir), "")
}

// Scan is what the agent left.
type Scan struct {
	// Files holds the regular files that are reached without a symlink, by path.
	Files map[string]Entry
	// Special lists the symlinks, FIFOs, sockets and devices, none of which is opened.
	Special []string
	// Unseen lists what could not be inspected, and may hide anything.
	Unseen []string
}

// Entry is one regular file.
type Entry struct {
	Digest string
	Mode   uint32
}

type scanner struct {
	Scan
	ctx              context.Context
	nodes, pathBytes int
}

var errTooMany = errors.New("too many files")

func scanWorkspace(r *Run) error {
	s := scanner{ctx: r.Ctx, Scan: Scan{Files: map[string]Entry{}}}
	_ = r.Workspace.self.Chmod(0o700)
	switch err := s.directory(r.Workspace.root, ""); {
	case errors.Is(err, errTooMany):
		// Which part was seen depends on the order of the listing, so none is kept.
		s.Scan = Scan{Unseen: []string{tooManyFiles}}
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		s.Unseen = append(s.Unseen, ".")
	}
	r.Left = s.Scan
	return r.Ctx.Err()
}

func (s *scanner) directory(dir *os.Root, prefix string) error {
	listing, err := dir.Open(".")
	if err != nil {
		return err
	}
	defer func() { _ = listing.Close() }()
	for s.ctx.Err() == nil {
		names, err := listing.Readdirnames(256)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		for _, name := range names {
			path := prefix + name
			if s.nodes, s.pathBytes = s.nodes+1, s.pathBytes+len(path); s.nodes > 2*tree.MaxFiles || s.pathBytes > maxPathBytes {
				return errTooMany
			}
			if err := s.node(dir, name, path); errors.Is(err, errTooMany) {
				return err
			} else if err != nil {
				s.Unseen = append(s.Unseen, path)
			}
		}
	}
	return s.ctx.Err()
}

// node first gives back the permissions that the agent may have taken from the owner.
func (s *scanner) node(dir *os.Root, name, path string) error {
	info, err := dir.Lstat(name)
	switch {
	case err != nil:
		return err
	case len(path) > tree.MaxPath:
		return syscall.ENAMETOOLONG
	case info.IsDir():
		if info.Mode()&0o500 != 0o500 {
			_ = dir.Chmod(name, 0o700)
		}
		inner, err := dir.OpenRoot(name)
		if err != nil {
			return err
		}
		return cmp.Or(s.directory(inner, path+"/"), inner.Close())
	case !info.Mode().IsRegular():
		s.Special = append(s.Special, path)
		return nil
	}
	if info.Mode()&0o400 == 0 {
		_ = dir.Chmod(name, info.Mode()|0o400)
	}
	return readRegular(dir, name, func(content io.Reader, _ int64) error {
		digest, err := episode.Digest(s.ctx, content)
		if err == nil {
			s.Files[path] = Entry{digest, tree.ModeBits(info.Mode())}
		}
		return err
	})
}

// readRegular neither blocks nor reads without end, even if a process that escaped its group is still at work.
func readRegular(dir *os.Root, name string, use func(content io.Reader, size int64) error) error {
	file, err := dir.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errors.New("it is " + tree.Describe(info.Mode()))
	}
	return use(io.LimitReader(file, info.Size()), info.Size())
}
