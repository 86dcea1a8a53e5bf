package certificate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/evidencekit/evidencekit/conformance/laws"
	"github.com/evidencekit/evidencekit/internal/certify"
	"github.com/evidencekit/evidencekit/internal/report"
)

// Check derives the verdict, the badge, the page and the chain again from the
// recorded statuses. It runs nothing. Its remarks say what it could not compare.
func Check(ctx context.Context, dir string, appendChain AppendChain) (remarks []string, err error) {
	r, err := read(dir)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(r.checkVerdict(), r.holds(BadgeFile, report.Badge(r.report.Verdict))); err != nil {
		return nil, err
	}
	switch kit := r.report.KitVersion; {
	case kit != certify.KitVersion:
		remarks = append(remarks, fmt.Sprintf("not compared: the catalogue's digest and %s, which are those of evidencekit %s; this is %s", PageFile, kit, certify.KitVersion))
	case r.report.Catalogue.Digest != laws.Digest():
		return nil, fmt.Errorf("the catalogue of evidencekit %s has digest %s, not the recorded %s", kit, laws.Digest(), r.report.Catalogue.Digest)
	default:
		page, err := r.page()
		if err = cmp.Or(err, r.holds(PageFile, page)); err != nil {
			return nil, err
		}
	}
	return remarks, r.checkChain(ctx, appendChain)
}

func (r *record) plan() (certify.Plan, error) {
	return r.settings.Plan(laws.All(), func(suite laws.Suite) bool { return slices.Contains(r.settings.Suites, string(suite)) })
}

func (r *record) checkVerdict() error {
	s, recorded := r.settings, r.report
	if s.Seed != recorded.Seed || s.Catalogue != recorded.Catalogue.Version || !slices.Equal(s.Command, recorded.Implementation.Command) {
		return fmt.Errorf("%s and %s differ in seed, catalogue or command", SettingsFile, ReportFile)
	}
	plan, err := r.plan()
	if err != nil {
		return fmt.Errorf("%s: %w", SettingsFile, err)
	}
	if len(recorded.Cases) == 0 {
		return errors.New(ReportFile + " holds no case")
	}
	unseen := byID(plan.Catalogue)
	for _, c := range recorded.Cases {
		item, ok := unseen[c.ID]
		delete(unseen, c.ID)
		switch {
		case !ok:
			return fmt.Errorf("%s: case %q is repeated, or unknown to evidencekit %s", ReportFile, c.ID, certify.KitVersion)
		case item.Law.ID != c.Law || item.Law.Suite != c.Suite || item.Law.Level != c.Level || !slices.Contains(s.Suites, string(c.Suite)):
			return fmt.Errorf("%s: case %s is filed under another law, suite or level than its own", ReportFile, c.ID)
		case !slices.Contains([]laws.Status{laws.Pass, laws.Fail, laws.Skip, certify.KnownFailure}, c.Status):
			return fmt.Errorf("%s: case %s has the unknown status %q", ReportFile, c.ID, c.Status)
		}
	}
	derived := certify.Judge(plan.Required, recorded.Cases)
	derived.Notes, derived.Stale = recorded.Verdict.Notes, recorded.Verdict.Stale
	want, wantErr := json.Marshal(derived)
	got, gotErr := json.Marshal(recorded.Verdict)
	if !bytes.Equal(want, got) {
		return fmt.Errorf("the verdict in %s does not follow from its cases, which give: %s", ReportFile, derived.Summary)
	}
	return cmp.Or(wantErr, gotErr)
}

func (r *record) holds(name string, derived []byte) error {
	stored, err := os.ReadFile(filepath.Join(r.dir, name))
	if err == nil && !bytes.Equal(stored, derived) {
		return fmt.Errorf("%s is not what the certificate's other files give", name)
	}
	return err
}

func (r *record) checkChain(ctx context.Context, appendChain AppendChain) error {
	tmp, err := os.MkdirTemp("", "evidencekit-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(tmp) }()
	path := filepath.Join(tmp, ChainFile)
	if err := r.writeChain(ctx, path, appendChain); err != nil {
		return err
	}
	derived, err := os.ReadFile(path)
	return cmp.Or(err, r.holds(ChainFile, derived))
}
