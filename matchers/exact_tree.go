package matchers

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/onsi/gomega/types"
)

// HaveExactTree matches the path of a directory whose regular files are exactly
// these slash-separated paths, and which holds no symlink, FIFO, socket or
// device. Empty directories are ignored.
func HaveExactTree(paths ...string) types.GomegaMatcher {
	return newMatcher("exactly the listed regular files", func(actual any) (string, error) {
		nodes, err := walk(actual)
		if err != nil {
			return "", err
		}
		var wrong []string
		for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
			if mode, ok := nodes[path]; !ok {
				wrong = append(wrong, fmt.Sprintf("%q is missing", path))
			} else if !mode.IsRegular() {
				wrong = append(wrong, fmt.Sprintf("%q is not a regular file (%v)", path, mode))
			}
			delete(nodes, path)
		}
		for _, path := range slices.Sorted(maps.Keys(nodes)) {
			wrong = append(wrong, fmt.Sprintf("%q is extra", path))
		}
		return strings.Join(wrong, "\n  "), nil
	})
}

// walk gives the mode of everything but directories, and follows no symlink below the root.
func walk(actual any) (map[string]fs.FileMode, error) {
	dir, ok := actual.(string)
	if !ok {
		return nil, fmt.Errorf("a tree is given by its directory's path, not by a %T", actual)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%q is not a directory", dir)
	}
	nodes := map[string]fs.FileMode{}
	return nodes, filepath.Walk(dir+string(filepath.Separator), func(path string, info fs.FileInfo, err error) error {
		if err != nil || info.IsDir() {
			return err
		}
		name, err := filepath.Rel(dir, path)
		nodes[filepath.ToSlash(name)] = info.Mode()
		return err
	})
}
