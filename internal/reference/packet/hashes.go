package packet

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// hashes maps paths to the hex SHA-256 of their files.
type hashes map[string]string

func (h hashes) paths() []string { return slices.Sorted(maps.Keys(h)) }

// text writes the lines that `sha256sum` and `shasum` both check.
func (h hashes) text() []byte {
	var out bytes.Buffer
	escape := strings.NewReplacer(`\`, `\\`, "\n", `\n`)
	for _, name := range h.paths() {
		written := escape.Replace(name)
		if written != name {
			out.WriteByte('\\')
		}
		if name == "-" { // Both tools would read their standard input.
			written = "./-"
		}
		fmt.Fprintf(&out, "%s  %s\n", h[name], written)
	}
	return out.Bytes()
}

// parseHashes reads a hash manifest as the common tools and editors write it.
func parseHashes(text []byte) (hashes, error) {
	plain, tagged := regexp.MustCompile(`^([[:xdigit:]]+) [ *](.+)$`), regexp.MustCompile(`^SHA256 ?\((.+)\) ?= ([[:xdigit:]]+)$`)
	listed, first := hashes{}, map[string]int{}
	for i, line := range strings.Split(strings.TrimPrefix(string(text), byteOrderMark), "\n") {
		line = strings.TrimLeft(strings.TrimSuffix(line, "\r"), " \t")
		if line == "" || line[0] == '#' {
			continue
		}
		refuse := func(format string, args ...any) (hashes, error) {
			return nil, fmt.Errorf("%s line %d: %s", HashFile, i+1, fmt.Sprintf(format, args...))
		}
		line, escaped := strings.CutPrefix(line, `\`)
		var digest, name string
		if parts := plain.FindStringSubmatch(line); parts != nil {
			digest, name = parts[1], parts[2]
		} else if parts := tagged.FindStringSubmatch(line); parts != nil {
			digest, name = parts[2], parts[1]
		} else {
			return refuse("%.80q is not a digest, two spaces and a path", line)
		}
		if escaped {
			if strings.Contains(strings.NewReplacer(`\\`, "", `\n`, "", `\r`, "").Replace(name), `\`) {
				return refuse("%q holds an unknown escape", name)
			}
			name = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r").Replace(name)
		}
		clean := path.Clean(name)
		switch {
		case len(digest) != 64:
			return refuse("the digest has %d digits, and SHA-256 has 64", len(digest))
		case path.IsAbs(name):
			return refuse("%q is an absolute path", name)
		case slices.Contains(strings.Split(name, "/"), ".."):
			return refuse("%q holds ..", name)
		case first[clean] != 0:
			return refuse("%q is already on line %d", clean, first[clean])
		case clean == HashFile || isOutput(clean):
			return refuse("%q cannot be listed: the hash manifest leaves out itself and %s/", clean, OutputDir)
		}
		listed[clean], first[clean] = strings.ToLower(digest), i+1
	}
	if len(listed) == 0 {
		return nil, fmt.Errorf("%s lists no file", HashFile)
	}
	return listed, nil
}

// differences says how the tree departs from what was listed, or returns nil.
func (h hashes) differences(tree hashes) error {
	var found []string
	for _, name := range h.paths() {
		if actual, ok := tree[name]; !ok {
			found = append(found, fmt.Sprintf("%q is listed in %s but missing", name, HashFile))
		} else if actual != h[name] {
			found = append(found, fmt.Sprintf("%q has SHA-256 %s, but %s lists %s", name, actual, HashFile, h[name]))
		}
	}
	for _, name := range tree.paths() {
		if _, ok := h[name]; !ok {
			found = append(found, fmt.Sprintf("%q is not listed in %s", name, HashFile))
		}
	}
	return firstOf(found)
}

// firstOf is an error whose first line is the first problem; a few more follow it.
func firstOf(problems []string) error {
	const shown = 10
	if len(problems) == 0 {
		return nil
	}
	if more := len(problems) - shown; more > 0 {
		problems = append(problems[:shown], fmt.Sprintf("and %d more", more))
	}
	return fmt.Errorf("%s", strings.Join(problems, "\n"))
}
