package signals

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"github.com/evidencekit/evidencekit/internal/reference/diff"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/tree"
)

// Verifiers that run code get fresh copies of the subject, never the bundle's own files.

func copySubject(ctx context.Context, subject *episode.Subject, dir string) error {
	return subject.Copy(ctx, tree.NewWriter(dir), "")
}

// copyPatched fills dir with the patched subject. It is false if there is no patch or it does not apply.
func copyPatched(ctx context.Context, subject *episode.Subject, patch *string, dir string) (bool, error) {
	if patch == nil || episode.Blank(*patch) {
		return false, nil
	}
	sections, err := diff.Parse(*patch)
	if err != nil {
		return false, nil
	}
	changed := map[string]bool{}
	for _, section := range sections {
		changed[section.Path] = true
	}
	rest, to := *subject, tree.NewWriter(dir)
	rest.Files = slices.DeleteFunc(slices.Clone(subject.Files), func(file episode.File) bool { return changed[file.Path] })
	if err := rest.Copy(ctx, to, ""); err != nil {
		return false, err
	}
	for i := 0; err == nil && i < len(sections); i++ {
		err = writeSection(subject, sections[i], to)
	}
	// A patch may also ask for what no directory can hold, such as a file below a file.
	for _, unfit := range []error{diff.ErrRejected, fs.ErrExist, fs.ErrInvalid, syscall.ENAMETOOLONG, tree.ErrLimit} {
		if errors.Is(err, unfit) {
			return false, nil
		}
	}
	return err == nil, err
}

func writeSection(subject *episode.Subject, section diff.Section, to *tree.Writer) error {
	if section.Deletes {
		return ApplySection(subject, section, io.Discard)
	}
	mode := uint32(0o644)
	if file, ok := subject.Find(section.Path); ok {
		mode = file.Mode
	}
	return to.Create(section.Path, mode, func(out io.Writer) error { return ApplySection(subject, section, out) })
}

func newCopyDir() (string, error) { return os.MkdirTemp("", "evidencekit-copy-") }
