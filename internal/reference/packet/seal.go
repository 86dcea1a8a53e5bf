package packet

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// seal is the two files that sealing writes.
type seal struct{ manifest, hashes []byte }

// Seal records the authority and the hash manifest of a packet that keeps its
// plan. One that does not is left exactly as it was: its code runs on copies.
func Seal(ctx context.Context, dir string, options Options) error {
	dir, err := resolve(dir)
	if err != nil {
		return err
	}
	quiet := options
	quiet.Out = nil
	r := &run{ctx: ctx, dir: dir, options: quiet, static: true, recording: true}
	sealed, failed := r.record()
	files, plan := len(r.tree), r.manifest
	if failed == nil && plan.hasOutput() {
		// The first copy is sealed as far as can be, since its code may check the hash manifest.
		sealed, failed = sealed.try(&run{ctx: ctx, dir: dir, options: quiet, recording: true})
	}
	if failed == nil && plan.hasOutput() {
		// The second, at another path, shows that what was recorded comes out again.
		if _, failed = sealed.try(&run{ctx: ctx, dir: dir, options: quiet}); failed != nil {
			failed.cause = fmt.Errorf("a second run did not repeat the first: %w", failed.cause)
		}
	}
	r.options.Out, r.remarks = options.Out, nil
	if failed != nil {
		return r.report("SEAL_RESULT: REFUSED", failed)
	}
	if err := sealed.write(dir); err != nil {
		return err
	}
	return r.conclude(fmt.Sprintf("SEAL_RESULT: SEALED (%d files, %d gates)", files, len(plan.gates)))
}

func (m *manifest) hasOutput() bool {
	return m.executes() || slices.ContainsFunc(m.gates, func(g gate) bool { return g.head().Kind == "fence" })
}

// try makes the run on a copy of its packet that bears this seal.
func (s seal) try(r *run) (next seal, failed *failure) {
	err := onCopy(r.dir, false, func(copied string) error {
		if err := s.write(copied); err != nil {
			return err
		}
		r.dir = copied
		next, failed = r.record()
		return nil
	})
	if err != nil {
		return seal{}, &failure{"complete", err}
	}
	return next, failed
}

// record runs the gates and returns the seal of what they observed.
func (r *run) record() (seal, *failure) {
	if failed := r.gates(); failed != nil {
		return seal{}, failed
	}
	text, err := withAuthority(r.manifest.text, r.observed)
	if err != nil {
		return seal{}, &failure{"authority", err}
	}
	tree := maps.Clone(r.tree)
	tree[ManifestFile] = fmt.Sprintf("%x", sha256.Sum256(text))
	return seal{text, tree.text()}, nil
}

// withAuthority sets that one member of a manifest, and keeps every other byte as its author wrote it.
func withAuthority(text []byte, observed authority) ([]byte, error) {
	value, err := json.Marshal(observed, json.Deterministic(true), jsontext.WithIndentPrefix("  "), jsontext.WithIndent("  "))
	if err != nil {
		return nil, err
	}
	start, end, err := findAuthority(text)
	if start == end {
		value = append([]byte(",\n  \"authority\": "), value...)
	}
	if bytes.Contains(text, []byte("\r\n")) {
		value = bytes.ReplaceAll(value, []byte("\n"), []byte("\r\n"))
	}
	return slices.Concat(text[:start], value, text[end:]), err
}

// findAuthority gives the span of the authority's value, or the empty one after the last member.
func findAuthority(text []byte) (start, end int, err error) {
	body := bytes.TrimPrefix(text, []byte(byteOrderMark))
	decoder := jsontext.NewDecoder(bytes.NewReader(body))
	_, err = decoder.ReadToken()
	for err == nil && decoder.PeekKind() != '}' {
		var value jsontext.Value
		if _, err = decoder.ReadToken(); err == nil {
			value, err = decoder.ReadValue()
		}
		end = len(text) - len(body) + int(decoder.InputOffset())
		if decoder.StackPointer() == "/authority" {
			return end - len(value), end, err
		}
	}
	return end, end, err
}

func (s seal) write(dir string) error {
	if err := replaceFile(filepath.Join(dir, ManifestFile), s.manifest); err != nil {
		return err
	}
	return replaceFile(filepath.Join(dir, HashFile), s.hashes)
}

// replaceFile leaves the old content or the new, never a part of either.
func replaceFile(path string, content []byte) error {
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".seal-")
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = cmp.Or(err, file.Chmod(mode), file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}
