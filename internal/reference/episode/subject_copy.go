package episode

import (
	"context"
	"io"

	"github.com/evidencekit/evidencekit/internal/reference/tree"
)

// Copy writes each file's sealed content, with its mode, at prefix and its path.
func (s *Subject) Copy(ctx context.Context, to *tree.Writer, prefix string) error {
	for _, file := range s.Files {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.Read(file, func(content io.Reader) error { return to.Copy(prefix+file.Path, file.Mode, content) }); err != nil {
			return err
		}
	}
	return nil
}
