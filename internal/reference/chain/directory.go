package chain

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// recordFile is what a file declares of its place in the chain.
type recordFile struct {
	path         string
	hash, parent Hash
	// linked is false if it declares no hash that can be read.
	linked, used bool
}

// directory reads one .json file per record. It only puts them in order: whatever
// the links do not reach comes last, where the check of the chain refuses it.
func directory(ctx context.Context, dir string) source {
	return func(yield func(entry, error) bool) {
		files, err := listRecordFiles(ctx, dir)
		if err != nil {
			yield(entry{}, err)
			return
		}
		for _, file := range inLinkOrder(files) {
			if e, err := readRecordFile(file.path); !yield(e, err) || err != nil {
				return
			}
		}
	}
}

func listRecordFiles(ctx context.Context, dir string) ([]*recordFile, error) {
	names, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var files []*recordFile
	for _, name := range names {
		// macOS leaves a "._NAME" beside each file that it copies to another file system.
		if !strings.EqualFold(filepath.Ext(name.Name()), ".json") || strings.HasPrefix(name.Name(), "._") {
			continue
		}
		file := &recordFile{path: filepath.Join(dir, name.Name())}
		e, err := readRecordFile(file.path)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if _, f, err := split(e.raw); err == nil {
			file.hash, file.linked = ParseHash(unquote(f.hash.value))
			file.parent, _ = ParseHash(unquote(f.parent.value))
		}
		files = append(files, file)
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s holds no .json file; to read a JSON Lines log, name the file itself", dir)
	}
	return files, nil
}

func inLinkOrder(files []*recordFile) []*recordFile {
	child, present := map[Hash]*recordFile{}, map[Hash]bool{}
	for _, file := range slices.Backward(files) {
		if file.linked {
			child[file.parent], present[file.hash] = file, true
		}
	}
	var ordered, unreadable, orphans, rest []*recordFile
	for file := child[Hash{}]; file != nil && !file.used; file = child[file.hash] {
		ordered, file.used = append(ordered, file), true
	}
	// The file that explains a gap is named before those that merely follow it.
	for _, file := range files {
		switch {
		case file.used:
		case !file.linked:
			unreadable = append(unreadable, file)
		case !present[file.parent]:
			orphans = append(orphans, file)
		default:
			rest = append(rest, file)
		}
	}
	return slices.Concat(ordered, unreadable, orphans, rest)
}

func readRecordFile(path string) (entry, error) {
	file, err := openRegular(path, os.O_RDONLY)
	if err != nil {
		return entry{}, err
	}
	defer func() { _ = file.Close() }()
	r, start := bufio.NewReader(Text(file)), position{line: 1}
	if _, err := start.skipSpace(r); err != nil && !errors.Is(err, io.EOF) {
		return entry{}, err
	}
	raw, err := io.ReadAll(io.LimitReader(r, MaxRecordBytes+1))
	return entry{raw: raw, place: Place{File: path, Line: start.line}}, err
}
