package signals

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/evidencekit/evidencekit/internal/reference/diff"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
)

func judgePatch(_ context.Context, in Input) (episode.Judgement, error) {
	if in.Patch == nil {
		return failBecause("no patch"), nil
	}
	if episode.Blank(*in.Patch) {
		return passIf(false), nil
	}
	sections, err := diff.Parse(*in.Patch)
	for i := 0; err == nil && i < len(sections); i++ {
		err = ApplySection(in.Subject, sections[i], io.Discard)
	}
	if errors.Is(err, diff.ErrRejected) {
		return passIf(false), nil
	}
	return passIf(true), err
}

// ApplySection writes to out what one section of a diff makes of its subject file.
func ApplySection(subject *episode.Subject, section diff.Section, out io.Writer) error {
	file, exists := subject.Find(section.Path)
	switch {
	case exists && section.Creates:
		return fmt.Errorf("%w: %.200q exists already", diff.ErrRejected, section.Path)
	case section.Creates:
		return section.Apply(nil, out)
	case !exists || file.Binary:
		return fmt.Errorf("%w: %.200q is not a text file of the subject", diff.ErrRejected, section.Path)
	}
	return subject.Read(file, func(old io.Reader) error { return section.Apply(old, out) })
}
