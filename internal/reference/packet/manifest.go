// Package packet makes, seals and proves rerun packets: folders that claim
// results and carry the means to prove them again.
package packet

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The names that the format fixes.
const (
	Format       = "evidencekit.packet.v1"
	ManifestFile = "manifest.json"
	HashFile     = "HASH_MANIFEST.txt"
	ScriptFile   = "RERUN.sh"
	OutputDir    = "rerun-out"
)

const byteOrderMark = "\uFEFF"

// manifest is manifest.json.
type manifest struct {
	Format      string         `json:"manifest_format"`
	Plan        plan           `json:"plan"`
	Authority   *authority     `json:"authority,omitzero"`
	Explanatory jsontext.Value `json:"explanatory,omitzero"`

	text  []byte
	gates []gate
}

type plan struct {
	RequiredFiles []string         `json:"required_files"`
	Gates         []jsontext.Value `json:"gates"`
}

// heading is what every gate declares.
type heading struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
}

func (h heading) head() heading { return h }

type gate interface {
	head() heading
	// validate refuses a declaration that could not run, or could not fail.
	validate() error
	// static says that the gate needs none of the packet's code to have run.
	static() bool
	check(*run) error
}

// kinds gives an empty gate of each kind.
func kinds(extras map[string]Extra) map[string]gate {
	all := map[string]gate{
		"complete": &completeGate{}, "checksum": &checksumGate{}, "fence": &fenceGate{}, "command": &commandGate{},
		"pin": &pinGate{}, "scan": &scanGate{}, "authority": &authorityGate{}, "adversarial": &adversarialGate{},
	}
	for kind, extra := range extras {
		all[kind] = &extraGate{extra: extra}
	}
	return all
}

func readManifest(dir string, extras map[string]Extra) (*manifest, error) {
	text, err := readFile(dir, ManifestFile)
	if err != nil {
		return nil, err
	}
	m, err := parseManifest(text, extras)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", ManifestFile, err)
	}
	return m, nil
}

func parseManifest(text []byte, extras map[string]Extra) (*manifest, error) {
	m := &manifest{text: text}
	body := bytes.TrimPrefix(text, []byte(byteOrderMark))
	// The format is read first, so that a later one is named as such and not by its first new key.
	var declared struct {
		Format string `json:"manifest_format"`
	}
	if err := json.Unmarshal(body, &declared); err != nil {
		return nil, explainJSON(body, err)
	}
	if declared.Format != Format {
		return nil, fmt.Errorf("manifest_format is %q, and this release reads %q", declared.Format, Format)
	}
	if err := json.Unmarshal(body, m, json.RejectUnknownMembers(true)); err != nil {
		return nil, explainJSON(body, err)
	}
	if err := validPaths("required_files", m.Plan.RequiredFiles...); err != nil {
		return nil, err
	}
	names, counts := map[string]bool{}, map[string]int{}
	for i, declaration := range m.Plan.Gates {
		g, err := parseGate(declaration, extras)
		if err != nil {
			return nil, fmt.Errorf("/plan/gates/%d: %w", i, err)
		}
		if names[g.head().Name] {
			return nil, fmt.Errorf("two gates are named %q", g.head().Name)
		}
		names[g.head().Name] = true
		counts[g.head().Kind]++
		m.gates = append(m.gates, g)
	}
	for _, kind := range []string{"complete", "authority"} {
		if counts[kind] != 1 {
			return nil, fmt.Errorf("the plan needs exactly one gate of kind %s, and has %d", kind, counts[kind])
		}
	}
	slices.SortStableFunc(m.gates, func(a, b gate) int { return turn(a) - turn(b) })
	return m, nil
}

// turn orders the gates: nothing runs before the files are known to be the sealed
// ones, and the authority is compared once everything has been observed.
func turn(g gate) int {
	switch g.(type) {
	case *completeGate:
		return 0
	case *authorityGate:
		return 2
	case *extraGate:
		return 3
	}
	return 1
}

func parseGate(declaration jsontext.Value, extras map[string]Extra) (gate, error) {
	var h heading
	if err := json.Unmarshal(declaration, &h); err != nil {
		return nil, explainJSON(nil, err)
	}
	g := kinds(extras)[h.Kind]
	if g == nil {
		return nil, fmt.Errorf("kind %q is none of %s", h.Kind, strings.Join(slices.Sorted(maps.Keys(kinds(nil))), ", "))
	}
	if err := validName(h.Name); err != nil {
		return nil, err
	}
	err := explainJSON(nil, json.Unmarshal(declaration, g, json.RejectUnknownMembers(true)))
	if err == nil {
		err = g.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("gate %s: %w", h.Name, err)
	}
	return g, nil
}

// explainJSON puts a decoder's error in the author's terms, with its line if text is given.
func explainJSON(text []byte, err error) error {
	var offset int64
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, err = syntax.ByteOffset, syntax.Err
	} else if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		offset, err = semantic.ByteOffset, fmt.Errorf("%q has the wrong type", semantic.JSONPointer)
		if errors.Is(semantic, json.ErrUnknownName) {
			err = fmt.Errorf("unknown key %q", semantic.JSONPointer.LastToken())
		}
	}
	if err == nil || text == nil {
		return err
	}
	return fmt.Errorf("line %d: %w", 1+bytes.Count(text[:min(int(offset), len(text))], []byte("\n")), err)
}

// validName keeps names usable as file names, on hosts that ignore letter case too.
func validName(name string) error {
	if ok, _ := regexp.MatchString(`^[a-z0-9][a-z0-9_-]{0,63}$`, name); !ok {
		return fmt.Errorf("name %q must be 1 to 64 of a-z, 0-9, - and _, and start with a letter or digit", name)
	}
	return nil
}

func validPaths(key string, paths ...string) error {
	for _, path := range paths {
		if path == "." || !fs.ValidPath(path) {
			return fmt.Errorf("%s: %q must be a path inside the packet, such as data/input.csv", key, path)
		}
	}
	return nil
}

func isOutput(path string) bool { return path == OutputDir || strings.HasPrefix(path, OutputDir+"/") }
