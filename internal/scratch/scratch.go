// Package scratch makes and removes the temporary folders that other people's code works in.
package scratch

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/evidencekit/evidencekit/internal/proc"
)

// Remove removes a tree, also one whose folders were made unreadable or read-only.
func Remove(dir string) error {
	if removeQuickly(dir) || os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// Shared is the root of a run's folders, made when the first is asked for.
type Shared struct {
	parent    string
	mu        sync.Mutex
	root, tmp string
}

// NewShared places the root under parent, or in the system's temporary folder if that is empty.
func NewShared(parent string) *Shared { return &Shared{parent: parent} }

// Folder returns a new empty folder.
func (s *Shared) Folder() (string, error) {
	root, err := s.open()
	if err != nil {
		return "", err
	}
	return os.MkdirTemp(root, "")
}

// Tmp is the folder that the run's programs get as TMPDIR. It follows a call of Folder.
func (s *Shared) Tmp() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tmp == "" && s.root != "" {
		s.tmp = filepath.Join(s.root, "tmp")
		_ = os.Mkdir(s.tmp, 0o700) // Where this fails, so did Folder.
	}
	return s.tmp
}

func (s *Shared) open() (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.root != "" {
		return s.root, nil
	}
	if s.parent != "" {
		if err := os.MkdirAll(s.parent, 0o755); err != nil {
			return "", err
		}
	}
	root, err := os.MkdirTemp(s.parent, "evidencekit-")
	if err != nil {
		return "", err
	}
	// Commands run in other working directories, and traces name real paths.
	if root, err = filepath.Abs(root); err != nil {
		return "", err
	}
	s.root, err = filepath.EvalSymlinks(root)
	return s.root, err
}

// Remove kills the programs that still use the root, and removes it.
func (s *Shared) Remove() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	root := s.root
	if root == "" {
		return nil
	}
	if s.tmp != "" {
		proc.KillStrays(s.tmp)
	}
	s.root, s.tmp = "", ""
	return Remove(root)
}
