// Package certificate records a run in a folder, and proves that record again.
// The folder is sealed as a rerun packet by the caller.
package certificate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/evidencekit/evidencekit/conformance/laws"
	"github.com/evidencekit/evidencekit/internal/certify"
	"github.com/evidencekit/evidencekit/internal/report"
)

// Format names the layout of a certificate.
const Format = "evidencekit.certificate.v1"

// The files of a certificate.
const (
	SubjectFile    = "certificate.json"
	ReportFile     = "report.json"
	SettingsFile   = "settings.toml"
	ChainFile      = "results.jsonl"
	CheckpointFile = "checkpoint.txt"
	BadgeFile      = "badge.svg"
	PageFile       = "report.html"

	fixturesDir = "fixtures"
	outputDir   = "rerun-out"
	statusFile  = outputDir + "/statuses.txt"
)

// Required lists the files that every certificate has.
func Required() []string {
	return []string{SubjectFile, ReportFile, SettingsFile, ChainFile, BadgeFile, PageFile}
}

// Subject is certificate.json: what was judged, beyond what the report says of it.
type Subject struct {
	Format   string `json:"format"`
	Created  string `json:"created"`
	Platform string `json:"platform"`
	// Directory is where the command ran and relative paths start.
	Directory string `json:"directory"`
	// Executable is absent for an implementation that is not started by the kit, such as a server.
	Executable *File  `json:"executable,omitzero"`
	Artifacts  []File `json:"artifacts"`
	// Fixtures gives the tar of each failed case that has one.
	Fixtures map[string]string `json:"fixtures"`
}

// File is a file or folder of the implementation, as it was named.
type File struct {
	Path   string `json:"path"`
	Digest string `json:"digest"`
}

// AppendChain seals records, each a JSON object, onto a new evidence chain.
type AppendChain func(ctx context.Context, path string, records [][]byte) error

// record is what a certificate's folder states, and all else in it is derived from.
type record struct {
	dir      string
	subject  Subject
	report   certify.Report
	settings certify.Settings
}

func read(dir string) (*record, error) {
	r := &record{dir: dir}
	err := readJSON(dir, SubjectFile, &r.subject)
	if r.subject.Format != Format && (err == nil || r.subject.Format != "") {
		err = fmt.Errorf("%s: format is %q, and this release reads %q", SubjectFile, r.subject.Format, Format)
	}
	if err == nil {
		err = readJSON(dir, ReportFile, &r.report)
	}
	if err == nil {
		r.settings, err = certify.ReadConfig(filepath.Join(dir, SettingsFile))
	}
	if err != nil {
		return nil, err
	}
	rules := map[string]laws.Law{}
	for _, law := range laws.All() {
		rules[law.ID] = law
	}
	for i, c := range r.report.Cases {
		r.report.Cases[i].Rule, r.report.Cases[i].Why = rules[c.Law].Rule, rules[c.Law].Why
	}
	return r, nil
}

func readJSON[T any](dir, name string, into *T) error {
	text, err := os.ReadFile(filepath.Join(dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is missing", name)
	}
	if err == nil {
		err = json.Unmarshal(text, into, json.RejectUnknownMembers(true))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (r *record) page() ([]byte, error) {
	page := report.Page{Report: &r.report, Subject: "the implementation", Fixtures: r.subject.Fixtures}
	if r.report.Implementation.Builtin {
		page.Subject = "the built-in reference"
	} else if slices.Equal(r.settings.Suites, []string{string(laws.API)}) {
		page.Subject = r.settings.API.URL
	}
	page.Facts = []report.Fact{{Name: "Made", Value: r.subject.Created + " on " + r.subject.Platform}}
	if file := r.subject.Executable; file != nil {
		page.Facts = append(page.Facts, report.Fact{Name: "Executable", Value: file.Path + ", " + file.Digest})
	}
	for _, file := range r.subject.Artifacts {
		page.Facts = append(page.Facts, report.Fact{Name: "Artifact", Value: file.Path + ", " + file.Digest})
	}
	return page.HTML()
}
