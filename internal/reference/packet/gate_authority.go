package packet

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// authority is what a packet claims, and what a run observed. Values stay JSON
// text, so that null, "0" and 0.5 never pass for 0.
type authority struct {
	Counts    fields `json:"counts"`
	Digests   fields `json:"digests"`
	ExitCodes fields `json:"exit_codes"`
}

type fields map[string]jsontext.Value

func newAuthority() authority { return authority{fields{}, fields{}, fields{}} }

func (a authority) addCount(name string, n int) { a.Counts[name] = jsontext.Value(strconv.Itoa(n)) }

func (a authority) addExitCode(name string, code int) {
	a.ExitCodes[name] = jsontext.Value(strconv.Itoa(code))
}

func (a authority) addDigest(path, hex string) error {
	if _, err := jsontext.AppendQuote(nil, path); err != nil {
		return fmt.Errorf("the name %q is not UTF-8", path)
	}
	a.Digests[path] = jsontext.Value(`"sha256:` + hex + `"`)
	return nil
}

// authorityGate recomputes every claimed field.
type authorityGate struct {
	heading
	Counts map[string]*lineCount `json:"counts"`
}

// lineCount counts a file's lines: all, or those that match.
type lineCount struct {
	File     string `json:"file"`
	Matching string `json:"matching"`

	pattern *regexp.Regexp
}

func (g *authorityGate) validate() error {
	for _, name := range slices.Sorted(maps.Keys(g.Counts)) {
		count := cmp.Or(g.Counts[name], &lineCount{})
		var err error
		count.pattern, err = regexp.Compile(count.Matching)
		if name == "files" || name == "gates" {
			err = fmt.Errorf("every packet counts its %s; choose another name", name)
		}
		if count.File == ManifestFile || count.File == HashFile {
			err = fmt.Errorf("sealing rewrites %s, so its lines cannot be counted", count.File)
		}
		if err = cmp.Or(validName(name), validPaths("file", count.File), err); err != nil {
			return fmt.Errorf("count %q: %w", name, err)
		}
	}
	return nil
}

func (*authorityGate) static() bool { return true }

func (g *authorityGate) check(r *run) error {
	if err := g.observe(r); err != nil || r.recording {
		return err
	}
	claimed := r.manifest.Authority
	if claimed == nil {
		return fmt.Errorf("%s has no authority; `evidencekit packet seal` writes it", ManifestFile)
	}
	// Without a rerun, only the fields that a rerun alone could observe are let be.
	return firstOf(slices.Concat(
		claimed.Counts.differences("counts", r.observed.Counts, func(name string) bool { return r.static && g.Counts[name] != nil }),
		claimed.Digests.differences("digests", r.observed.Digests, func(path string) bool { return r.static && isOutput(path) }),
		claimed.ExitCodes.differences("exit_codes", r.observed.ExitCodes, func(name string) bool { return r.static && r.manifest.plansExitCode(name) }),
	))
}

func (g *authorityGate) observe(r *run) error {
	r.observed.addCount("files", len(r.tree))
	r.observed.addCount("gates", len(r.manifest.gates))
	for _, name := range slices.Sorted(maps.Keys(g.Counts)) {
		count, n := g.Counts[name], 0
		if r.static && isOutput(count.File) {
			continue
		}
		err := eachLine(r.dir, count.File, func(_ int, line []byte) error {
			if count.pattern.Match(line) {
				n++
			}
			return nil
		})
		if err != nil {
			return fmt.Errorf("count %s: %w", name, err)
		}
		r.observed.addCount(name, n)
	}
	if r.static {
		return nil
	}
	// Claiming every output is what holds it to be the same from run to run.
	output, err := hashOutput(r.ctx, r.dir)
	for _, path := range output.paths() {
		err = cmp.Or(err, r.observed.addDigest(path, output[path]))
	}
	return err
}

func (m *manifest) plansExitCode(name string) bool {
	return slices.ContainsFunc(m.gates, func(g gate) bool {
		switch g := g.(type) {
		case *commandGate:
			return name == g.Name
		case *adversarialGate:
			return name == g.Name+"/"+control || slices.ContainsFunc(g.Tampers, func(t tamper) bool { return name == g.Name+"/"+t.Name })
		}
		return false
	})
}

func (f fields) differences(group string, observed fields, later func(string) bool) []string {
	var found []string
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if value, ok := observed[name]; !ok && !later(name) {
			found = append(found, fmt.Sprintf("authority.%s claims %q, which nothing recomputes", group, name))
		} else if ok && string(value) != string(f[name]) {
			found = append(found, fmt.Sprintf("authority.%s claims %.100s for %q, but it is %s", group, f[name], name, value))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(observed)) {
		if _, ok := f[name]; !ok {
			found = append(found, fmt.Sprintf("authority.%s lacks %q, which is %s", group, name, observed[name]))
		}
	}
	return found
}
