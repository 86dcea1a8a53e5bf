package certify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/conformance/laws"
	"github.com/evidencekit/evidencekit/fixtures"
)

// Index is the index.json of an export.
type Index struct {
	Format      string            `json:"format"`
	KitVersion  string            `json:"kit_version"`
	Catalogue   Catalogue         `json:"catalogue"`
	Seed        int64             `json:"seed"`
	Strings     map[string]string `json:"strings"`
	Vectors     []Vector          `json:"vectors"`
	NotExported []NotExported     `json:"not_exported"`
}

// Vector is one exported case.
type Vector struct {
	ID    string     `json:"id"`
	Law   string     `json:"law"`
	Level laws.Level `json:"level"`
	Rule  string     `json:"rule"`
	// File is the tar, and Dir the path inside it to verify.
	File     string            `json:"file"`
	Dir      string            `json:"dir"`
	Done     []string          `json:"fixture"`
	Outcomes []adapter.Outcome `json:"outcomes"`
	// Checks lists those of which a mismatch must report one false.
	Checks    []string `json:"checks"`
	EpisodeID string   `json:"episode_id,omitempty"`
}

// NotExported is a case that no tar can stand for.
type NotExported struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
}

// Export writes every selected case of suite verify into dir, the whole sweep included.
func (s Settings) Export(ctx context.Context, dir string) (Index, error) {
	s.Suites, s.Exhaustive = []string{string(laws.Verify)}, true
	plan, err := s.Plan(laws.All(), func(laws.Suite) bool { return true })
	if err != nil {
		return Index{}, err
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return Index{}, fmt.Errorf("%s is not empty; export into a new folder, so that no old vector is left among the new", dir)
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return Index{}, err
	}
	impl := s.Declare(adapter.Implementation{})
	runner := laws.NewRunner(impl, laws.Options{Seed: s.Seed})
	index := Index{Format: "evidencekit.vectors.v1", KitVersion: KitVersion, Catalogue: Catalogue{s.Catalogue, laws.Digest()}, Seed: s.Seed, Strings: impl.Strings}
	for _, item := range plan.Items {
		var archive bytes.Buffer
		vector, err := runner.Export(item.Case, &archive)
		if unsupported, ok := errors.AsType[*fixtures.Unsupported](err); ok {
			index.NotExported = append(index.NotExported, NotExported{item.Case.ID, unsupported.Reason})
			continue
		}
		_, name, _ := strings.Cut(item.Case.ID, "/")
		file := item.Law.ID + "/" + strings.NewReplacer("/", ".", ":", "+").Replace(name) + ".tar"
		path := filepath.Join(dir, filepath.FromSlash(file))
		if err := errors.Join(err, ctx.Err(), os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, archive.Bytes(), 0o644)); err != nil {
			return index, err
		}
		index.Vectors = append(index.Vectors, Vector{
			item.Case.ID, item.Law.ID, item.Law.Level, item.Law.Rule, file, vector.Dir, vector.Done, vector.Outcomes, vector.Checks, vector.EpisodeID,
		})
	}
	data, err := json.Marshal(index, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return index, err
	}
	return index, os.WriteFile(filepath.Join(dir, "index.json"), append(data, '\n'), 0o644)
}
