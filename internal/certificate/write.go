package certificate

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/evidencekit/evidencekit/internal/certify"
	"github.com/evidencekit/evidencekit/internal/report"
)

// Write records a finished run in dir. The subject is what Identify gave before the run.
func Write(ctx context.Context, dir string, subject Subject, run *certify.Run, results *certify.Report, appendChain AppendChain) error {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return err
	}
	after, err := Identify(run, subject.artifactPaths(subject.Directory))
	if err != nil {
		return err
	}
	if changed := subject.differences(after); len(changed) > 0 {
		return fmt.Errorf("the implementation changed during the run: %s", strings.Join(changed, "; "))
	}
	if subject.Fixtures, err = writeFixtures(ctx, dir, run, results); err != nil {
		return err
	}
	subjectText, subjectErr := json.Marshal(subject, json.Deterministic(true), jsontext.WithIndent("  "))
	reportText, reportErr := results.JSON()
	settingsText, settingsErr := toml.Marshal(recordedSettings(run))
	put := func(name string, content []byte) error { return os.WriteFile(filepath.Join(dir, name), content, 0o644) }
	err = cmp.Or(subjectErr, reportErr, settingsErr, put(SubjectFile, append(subjectText, '\n')), put(ReportFile, reportText), put(SettingsFile, settingsText))
	if err != nil {
		return err
	}
	// The rest is derived from those files as they read back, just as a rerun will derive it.
	r, err := read(dir)
	if err != nil {
		return err
	}
	page, err := r.page()
	if err = cmp.Or(err, put(PageFile, page), put(BadgeFile, report.Badge(r.report.Verdict))); err != nil {
		return err
	}
	return r.writeChain(ctx, filepath.Join(dir, ChainFile), appendChain)
}

func (s Subject) artifactPaths(dir string) []string {
	var paths []string
	for _, file := range s.Artifacts {
		paths = append(paths, from(dir, filepath.FromSlash(file.Path)))
	}
	return paths
}

// recordedSettings names the suites outright, since a later release may have more by default.
func recordedSettings(run *certify.Run) certify.Settings {
	s := run.Settings
	s.Suites, s.KnownFailures = nil, ""
	for _, item := range run.Plan.Required {
		s.Suites = append(s.Suites, string(item.Law.Suite))
	}
	s.Suites = slices.Compact(s.Suites)
	return s
}
