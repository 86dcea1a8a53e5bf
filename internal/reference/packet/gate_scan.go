package packet

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
)

// scanGate forbids patterns in some files.
type scanGate struct {
	heading
	// Files are paths or globs; a folder stands for everything below it.
	Files  []string `json:"files"`
	Forbid []string `json:"forbid"`

	patterns []*regexp.Regexp
}

func (g *scanGate) validate() error {
	if len(g.Files) == 0 || len(g.Forbid) == 0 {
		return errors.New("files and forbid must each hold at least one entry")
	}
	for _, glob := range g.Files {
		if _, err := path.Match(glob, ""); err != nil {
			return fmt.Errorf("files: %q: %w", glob, err)
		}
	}
	for _, source := range g.Forbid {
		pattern, err := regexp.Compile(source)
		if err != nil {
			return fmt.Errorf("forbid: %w", err)
		}
		g.patterns = append(g.patterns, pattern)
	}
	return validPaths("files", g.Files...)
}

func (g *scanGate) static() bool { return !slices.ContainsFunc(g.Files, isOutput) }

func (g *scanGate) check(r *run) error {
	for _, glob := range g.Files {
		names, err := r.matching(glob)
		if err != nil {
			return err
		}
		for _, name := range names {
			err := eachLine(r.dir, name, func(number int, line []byte) error {
				for _, pattern := range g.patterns {
					if pattern.Match(line) {
						return fmt.Errorf("%q line %d matches the forbidden `%s`: %.200q", name, number, pattern, line)
					}
				}
				return nil
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// matching lists the files that a glob names. None is an error, since nothing would be scanned.
func (r *run) matching(glob string) (names []string, err error) {
	among := r.tree
	if isOutput(glob) {
		if among, err = hashOutput(r.ctx, r.dir); err != nil {
			return nil, err
		}
	}
	for _, name := range among.paths() {
		for part := name; part != "."; part = path.Dir(part) {
			if ok, _ := path.Match(glob, part); ok || part == glob {
				names = append(names, name)
				break
			}
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%q matches no file", glob)
	}
	return names, nil
}
