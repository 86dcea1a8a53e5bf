package matchers

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	"github.com/onsi/gomega/types"
)

// EqualTree matches the path of a directory with the same files, modes and
// bytes as the directory want. Empty directories are ignored.
//
// Each exception is FILE#POINTER, such as "episode-bundle.json#/created_at": that
// file is compared as JSON, without the object field at that pointer.
func EqualTree(want string, except ...string) types.GomegaMatcher {
	return newMatcher("the same tree as "+want, func(actual any) (string, error) {
		gotNodes, err := walk(actual)
		if err != nil {
			return "", err
		}
		wantNodes, err := walk(want)
		if err != nil {
			return "", err
		}
		ignored := map[string][]string{}
		for _, exception := range except {
			file, pointer, ok := strings.Cut(exception, "#/")
			if !ok {
				return "", fmt.Errorf("the exception %q is not FILE#/FIELD", exception)
			}
			ignored[file] = append(ignored[file], pointer)
		}
		var wrong []string
		for _, name := range slices.Sorted(maps.Keys(wantNodes)) {
			mode, ok := gotNodes[name]
			delete(gotNodes, name)
			switch {
			case !ok:
				wrong = append(wrong, fmt.Sprintf("%q is missing", name))
			case mode != wantNodes[name]:
				wrong = append(wrong, fmt.Sprintf("%q is %v, not %v", name, mode, wantNodes[name]))
			case mode.IsRegular() || mode&os.ModeSymlink != 0:
				diff, err := compareFiles(filepath.Join(want, name), filepath.Join(actual.(string), name), mode, ignored[name])
				if err != nil {
					return "", err
				}
				if diff != "" {
					wrong = append(wrong, fmt.Sprintf("%q differs (-expected +observed):\n%s", name, diff))
				}
			}
		}
		for _, name := range slices.Sorted(maps.Keys(gotNodes)) {
			wrong = append(wrong, fmt.Sprintf("%q is extra", name))
		}
		return strings.Join(wrong, "\n  "), nil
	})
}

func compareFiles(wantPath, gotPath string, mode os.FileMode, ignored []string) (string, error) {
	want, err := content(wantPath, mode, ignored)
	if err != nil {
		return "", err
	}
	got, err := content(gotPath, mode, ignored)
	return cmp.Diff(want, got), err
}

// content is a link's target, a file's text, or its JSON value less the ignored fields.
func content(path string, mode os.FileMode, ignored []string) (any, error) {
	if !mode.IsRegular() {
		return os.Readlink(path)
	}
	data, err := os.ReadFile(path)
	if err != nil || ignored == nil || !json.Valid(data) {
		return string(data), err
	}
	var value any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber() // 1 and 1.0 have different ids.
	err = decoder.Decode(&value)
	for _, pointer := range ignored {
		drop(value, strings.Split(pointer, "/"))
	}
	return value, err
}

func drop(value any, steps []string) {
	object, _ := value.(map[string]any)
	key := strings.NewReplacer("~1", "/", "~0", "~").Replace(steps[0])
	if len(steps) == 1 {
		delete(object, key)
	} else {
		drop(object[key], steps[1:])
	}
}
