package tree

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"
)

// MaxPath bounds a relative path, in bytes. No system opens a longer one.
const MaxPath = 4096

// Writer fills an empty directory, with explicit modes whatever the umask.
type Writer struct {
	dir  string
	made map[string]bool
	buf  *bufio.Writer
}

// NewWriter starts on dir, which must exist.
func NewWriter(dir string) *Writer {
	return &Writer{dir: dir, made: map[string]bool{".": true}, buf: bufio.NewWriterSize(nil, 64<<10)}
}

// Mkdir makes a directory and its parents.
func (w *Writer) Mkdir(name string) error {
	if w.made[name] {
		return nil
	}
	if len(w.made) > MaxFiles {
		return fmt.Errorf("%w: the tree would hold more than %d directories", ErrLimit, MaxFiles)
	}
	full, err := w.place(name)
	if err == nil {
		err = os.Mkdir(full, 0o700)
	}
	if err != nil {
		return err
	}
	w.made[name] = true
	return os.Chmod(full, 0o755)
}

// Create makes a new file, with the mode as chmod counts it, and lets fill write it.
func (w *Writer) Create(name string, mode uint32, fill func(io.Writer) error) error {
	full, err := w.place(name)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(full, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	w.buf.Reset(struct{ io.Writer }{file})
	// The mode comes last, since a write clears the set-id bits.
	return cmp.Or(fill(w.buf), w.buf.Flush(), file.Chmod(fileMode(mode)), file.Close())
}

// Copy is Create from a reader.
func (w *Writer) Copy(name string, mode uint32, content io.Reader) error {
	return w.Create(name, mode, func(out io.Writer) error {
		_, err := io.Copy(out, content)
		return err
	})
}

// place confines a name to the directory, and makes its parents.
func (w *Writer) place(name string) (string, error) {
	// Checked first, since the parents of a name cost the square of its length.
	if len(name) > MaxPath {
		return "", fmt.Errorf("%.200q: %w", name, syscall.ENAMETOOLONG)
	}
	local, err := filepath.Localize(name)
	if err != nil {
		return "", fmt.Errorf("%q cannot name a file inside a directory: %w", name, fs.ErrInvalid)
	}
	return filepath.Join(w.dir, local), w.Mkdir(path.Dir(name))
}

var specialBits = [...]struct {
	chmod uint32
	mode  fs.FileMode
}{{0o4000, fs.ModeSetuid}, {0o2000, fs.ModeSetgid}, {0o1000, fs.ModeSticky}}

func fileMode(bits uint32) fs.FileMode {
	mode := fs.FileMode(bits).Perm()
	for _, special := range specialBits {
		if bits&special.chmod != 0 {
			mode |= special.mode
		}
	}
	return mode
}

// ModeBits gives a mode's twelve permission bits as chmod counts them.
func ModeBits(mode fs.FileMode) uint32 {
	bits := uint32(mode.Perm())
	for _, special := range specialBits {
		if mode&special.mode != 0 {
			bits |= special.chmod
		}
	}
	return bits
}
