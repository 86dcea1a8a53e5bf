// Package batch verifies many bundles on all cores and hands their reports over in the order given.
package batch

import (
	"context"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
)

// window bounds the finished reports that wait behind a slow bundle.
const window = 1024

// Expand gives the bundles that a path stands for. A folder without a manifest
// is a parent of bundles if a subfolder has one; then every subfolder is
// verified, so that one which lost its manifest does not go unnoticed. Hidden
// subfolders, where writers stage their work, are left out.
func Expand(path string) (dirs []string, parent bool) {
	if hasManifest(path) {
		return []string{path}, false
	}
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		// A forgery with no manifest must not be vouched for by an honest bundle placed inside it.
		if slices.Contains(memberNames, strings.ToLower(entry.Name())) {
			return []string{path}, false
		}
		if strings.HasPrefix(entry.Name(), ".") || !entry.IsDir() && entry.Type() != os.ModeSymlink {
			continue
		}
		dirs = append(dirs, filepath.Join(path, entry.Name()))
		parent = parent || hasManifest(dirs[len(dirs)-1])
	}
	if !parent {
		return []string{path}, false
	}
	return dirs, true
}

var memberNames = []string{"receipt.json", "task.json", "reward.json", "snapshot.json", "subject", "evidence"}

func hasManifest(dir string) bool {
	_, err := os.Lstat(dir + "/" + episode.Manifest)
	return err == nil
}

// Verify calls each for every directory, in order, until the context ends.
func Verify(ctx context.Context, verifier adapter.Verifier, dirs iter.Seq[string], jobs int, each func(dir string, report adapter.Report)) error {
	type task struct {
		dir    string
		report adapter.Report
		err    error
		done   chan struct{}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	pending, inOrder := make(chan *task, window), make(chan *task, window)
	go func() {
		defer close(pending)
		defer close(inOrder)
		for dir := range dirs {
			t := &task{dir: dir, done: make(chan struct{})}
			select {
			case inOrder <- t:
				pending <- t
			case <-ctx.Done():
				return
			}
		}
	}()
	for range jobs {
		go func() {
			for t := range pending {
				if t.err = ctx.Err(); t.err == nil {
					t.report, t.err = verifier.VerifyEpisode(ctx, t.dir)
				}
				close(t.done)
			}
		}()
	}
	for {
		// The paths may come from a terminal, so the wait for the next must end with the context.
		select {
		case <-ctx.Done():
			return ctx.Err()
		case t, more := <-inOrder:
			if !more {
				return ctx.Err()
			}
			if <-t.done; t.err != nil {
				return t.err
			}
			each(t.dir, t.report)
		}
	}
}
