package episode

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/lines"
	"github.com/evidencekit/evidencekit/internal/reference/tree"
)

// Subject is the files that a snapshot seals, and where they lie.
type Subject struct {
	// Root and Prefix locate a file: it is Prefix+Path below Root.
	Root   *tree.Root
	Prefix string
	// Files is in path order.
	Files []File
}

// File is one entry of a snapshot.
type File struct {
	// Path is normalised.
	Path, Digest string
	Binary       bool
	// Mode is 0644 unless ModeSealed.
	Mode       uint32
	ModeSealed bool
}

// ReadSnapshot lists a snapshot's files, with their paths normalised by safe.
func ReadSnapshot(snapshot canon.Object, safe func(string) (string, error)) ([]File, error) {
	f := Fields{File: "the snapshot"}
	clean := func(name string) string {
		path, err := safe(name)
		if err != nil {
			f.Failf("%w", err)
		}
		return path
	}
	digests := f.Object(snapshot["files"], "files")
	files := make([]File, 0, len(digests))
	for name, digest := range digests {
		files = append(files, File{Path: clean(name), Digest: f.String(digest, "a file's digest"), Mode: 0o644})
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	for i := 1; i < len(files); i++ {
		if files[i].Path == files[i-1].Path {
			f.Failf("two entries of files are both %q", files[i].Path)
		}
	}
	for _, name := range f.Strings(snapshot["binary_paths"], "binary_paths") {
		if file := find(files, clean(name)); file != nil {
			file.Binary = true
		}
	}
	for name, value := range f.Object(snapshot["file_modes"], "file_modes") {
		text := f.String(value, "a file's mode")
		mode, err := strconv.ParseUint(text, 8, 12)
		switch file := find(files, clean(name)); {
		case err != nil || len(text) != 4:
			f.Failf("the mode of %q is %q, not four octal digits", name, text)
		case file == nil:
			f.Failf("file_modes lists %q, which files does not", name)
		case file.ModeSealed:
			f.Failf("two entries of file_modes are both %q", file.Path)
		default:
			file.Mode, file.ModeSealed = uint32(mode), true
		}
	}
	return files, f.Err
}

// Find looks a file up by its normalised path.
func (s *Subject) Find(path string) (File, bool) {
	if file := find(s.Files, path); file != nil {
		return *file, true
	}
	return File{}, false
}

func find(files []File, path string) *File {
	if i, ok := slices.BinarySearchFunc(files, path, func(f File, path string) int { return strings.Compare(f.Path, path) }); ok {
		return &files[i]
	}
	return nil
}

// Read hands use the file's sealed content: as it is if binary, else as UTF-8 with LF line ends.
func (s *Subject) Read(file File, use func(io.Reader) error) error {
	return s.read(s.Root.Open, file, func(_ *tree.File, content io.Reader) error { return use(content) })
}

func (s *Subject) read(open func(string) (*tree.File, error), file File, use func(*tree.File, io.Reader) error) error {
	opened, err := open(s.Prefix + file.Path)
	if err != nil {
		return err
	}
	defer func() { _ = opened.Close() }()
	if file.Binary {
		return use(opened, opened)
	}
	return use(opened, lines.Text(opened))
}
