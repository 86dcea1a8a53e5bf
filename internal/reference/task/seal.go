package task

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/lines"
	"github.com/evidencekit/evidencekit/internal/reference/signals"
)

// Sealed tells what Seal did.
type Sealed struct {
	TaskID string
	Files  int
	// Rewritten lists the documents that changed.
	Rewritten []string
}

// Seal lists the subject in the snapshot again, and recomputes every id and
// binding. It writes only the documents that change, and none if the task could not run.
func Seal(ctx context.Context, dir string) (Sealed, error) {
	t, err := Open(dir)
	if err != nil {
		return Sealed{}, err
	}
	defer t.Close()
	before := map[*Record]string{}
	for _, record := range t.records() {
		before[record] = encode.Digest(record.Doc)
	}
	if err := t.reseal(ctx); err != nil {
		return Sealed{}, err
	}
	sealed := Sealed{TaskID: t.Spec.ID(), Files: len(t.Subject.Files)}
	for _, record := range t.records() {
		if before[record] == encode.Digest(record.Doc) {
			continue
		}
		if err := replace(filepath.Join(dir, record.Path), canon.Indent(record.Doc)); err != nil {
			return sealed, err
		}
		sealed.Rewritten = append(sealed.Rewritten, record.Path)
	}
	return sealed, nil
}

func (t *Task) reseal(ctx context.Context) error {
	if err := t.listInSnapshot(ctx); err != nil {
		return err
	}
	f := episode.Fields{File: t.Spec.Path}
	subject := f.Object(t.Spec.Doc["subject"], "subject")
	if subject == nil {
		subject = canon.Object{}
	}
	if err := cmp.Or(f.Err, t.Interpret(), signals.CheckTestPlan(t.Spec.Doc)); err != nil {
		return err
	}
	subject["snapshot_id"] = t.Snapshot.ID()
	t.Spec.Doc["subject"], t.Spec.Doc["reward_id"] = subject, t.Reward.ID()
	for _, record := range t.records() {
		record.Doc[record.Kind.Key] = record.ID()
	}
	return t.CheckSignals()
}

// listInSnapshot keeps what the snapshot says of a file's kind. It seals the
// modes that were sealed before and those of executables; others would not survive a git checkout.
func (t *Task) listInSnapshot(ctx context.Context) error {
	paths, err := t.listSubject()
	if err != nil {
		return err
	}
	f, doc := episode.Fields{File: t.Snapshot.Path}, t.Snapshot.Doc
	oldFiles, oldModes := f.Object(doc["files"], "files"), f.Object(doc["file_modes"], "file_modes")
	binaries := f.Strings(doc["binary_paths"], "binary_paths")
	listed := map[string]bool{}
	for _, path := range binaries {
		listed[path] = true
	}
	files, modes := canon.Object{}, canon.Object{}
	for _, path := range paths {
		if err := sealable(path); err != nil {
			return err
		}
		file, err := t.inspect(ctx, episode.File{Path: path, Binary: listed[path]}, oldFiles[path] == nil)
		if err != nil {
			return err
		}
		if files[path] = file.Digest; file.Binary && !listed[path] {
			binaries = append(binaries, path)
		}
		if oldModes[path] != nil || file.Mode&0o111 != 0 {
			modes[path] = fmt.Sprintf("%04o", file.Mode)
		}
	}
	binaries = slices.DeleteFunc(binaries, func(path string) bool { return files[path] == nil })
	if doc["files"] = files; doc["binary_paths"] != nil || len(binaries) > 0 {
		doc["binary_paths"] = canon.List(binaries...)
	}
	if doc["file_modes"] != nil || len(modes) > 0 {
		doc["file_modes"] = modes
	}
	return f.Err
}

func sealable(path string) error {
	if safe, err := episode.SafePath(path); err != nil || safe != path || !utf8.ValidString(path) {
		return fmt.Errorf("a snapshot cannot name the file %q: rename it or exclude it", path)
	}
	return nil
}

// inspect fills in a file's digest and mode. It is binary if it is not UTF-8 or, being new, holds NUL.
func (t *Task) inspect(ctx context.Context, file episode.File, isNew bool) (episode.File, error) {
	opened, err := t.Subject.Root.Open(file.Path)
	if err != nil {
		return file, err
	}
	defer func() { _ = opened.Close() }()
	var content io.Reader = opened
	if !file.Binary {
		content = lines.Text(opened)
		if isNew {
			content = io.TeeReader(content, refuseNUL{})
		}
	}
	file.Mode = opened.Mode
	if file.Digest, err = episode.Digest(ctx, content); errors.Is(err, lines.ErrNotUTF8) {
		file.Binary = true
		return t.inspect(ctx, file, isNew)
	}
	return file, err
}

type refuseNUL struct{}

func (refuseNUL) Write(p []byte) (int, error) {
	if bytes.IndexByte(p, 0) >= 0 {
		return 0, lines.ErrNotUTF8
	}
	return len(p), nil
}

// replace swaps a file's content in one step, so that a failure leaves the old one.
func replace(path string, data []byte) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".tmp-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.Write(data)
	if err := cmp.Or(err, file.Chmod(info.Mode()), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
