package publish

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/verify"
)

// ConflictError is the error of a target that exists and is not this episode, closed.
type ConflictError struct{ Target, Cause string }

func (e *ConflictError) Error() string {
	return fmt.Sprintf("EpisodeBundleConflict: %s exists and is not this episode (%s); it was left as it is, so move it away and run again", e.Target, e.Cause)
}

func reuse(p *Publication) error {
	if _, err := os.Lstat(p.Target()); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	cause, err := p.verify(p.Target())
	if err == nil && cause != "" {
		err = &ConflictError{p.Target(), cause}
	}
	p.Reused = err == nil
	return err
}

func checkStaged(p *Publication) error {
	cause, err := p.verify(p.Staged)
	if err == nil && cause != "" {
		err = errors.New("the staged bundle does not close, so nothing was published: " + cause)
	}
	return err
}

// verify says why dir is not this episode, closed. It compares the ids before
// the replay, so that a foreign bundle's test commands never run.
func (p *Publication) verify(dir string) (cause string, err error) {
	verifier := *p.Verifier
	replay := slices.IndexFunc(verifier.Steps, func(step verify.Step) bool { return step.Name == "replay" })
	verifier.Steps = slices.Insert(slices.Clone(verifier.Steps), replay, verify.Step{Check: "episode_id", Name: "this-episode", Run: func(b *verify.Bundle) error {
		if id := b.Encode.RecordID(canon.Episode, b.Receipt); id != p.Bundle.ID() {
			return fmt.Errorf("its receipt hashes to %s", id)
		}
		return nil
	}})
	report, err := verifier.VerifyEpisode(p.Ctx, dir)
	if err != nil || report.Outcome == adapter.Closed {
		return "", err
	}
	for _, signal := range episode.Keys(report.Signals) {
		if !report.Signals[signal].OK {
			return fmt.Sprintf("a second run of the %s verifier gave other evidence than the first; "+
				"output is hashed, so a command that prints timings, process ids or temporary paths cannot be replayed", signal), nil
		}
	}
	for _, name := range verify.Checks {
		if check, reached := report.Checks[name]; reached && !check.OK {
			return name + ": " + check.Detail, nil
		}
	}
	return string(report.Outcome), nil
}
