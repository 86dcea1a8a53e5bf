package certificate

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/conformance/laws"
	"github.com/evidencekit/evidencekit/internal/certify"
	"github.com/evidencekit/evidencekit/internal/reference/chain"
)

func appendChain(ctx context.Context, path string, records [][]byte) error {
	var drafts []chain.Draft
	for _, record := range records {
		draft, err := chain.NewDraft(record)
		if err != nil {
			return err
		}
		drafts = append(drafts, draft)
	}
	_, err := chain.Log{Path: path}.Append(ctx, drafts...)
	return err
}

// lenient closes every bundle, and so breaks the law that these tests run.
func lenient([]string) (adapter.Implementation, func(), error) {
	return adapter.Implementation{Verifier: adapter.VerifierFunc(func(context.Context, string) (adapter.Report, error) {
		return adapter.Report{Outcome: adapter.Closed}, nil
	})}, func() {}, nil
}

// made writes a certificate whose every file agrees with the results as lie leaves them.
func made(t *testing.T, lie func(*certify.Report)) string {
	g, dir, settings := NewWithT(t), t.TempDir(), certify.Defaults()
	settings.Laws = []string{"ids.false-declared"}
	target, err := settings.Target(lenient)
	g.Expect(err).NotTo(HaveOccurred())
	run, err := certify.NewRun(settings, target)
	g.Expect(err).NotTo(HaveOccurred())
	subject, err := Identify(run, nil)
	g.Expect(err).NotTo(HaveOccurred())
	results, err := run.Execute(t.Context(), func(certify.CaseResult) {})
	g.Expect(err).NotTo(HaveOccurred())
	notes := results.Verdict.Notes
	results.Verdict = certify.Verdict{Notes: notes}
	lie(results)
	if notes = results.Verdict.Notes; results.Verdict.Summary == "" {
		results.Verdict = certify.Judge(run.Plan.Required, results.Cases)
		results.Verdict.Notes = notes
	}
	g.Expect(Write(t.Context(), dir, subject, run, results, appendChain)).To(Succeed())
	g.Expect(os.Mkdir(filepath.Join(dir, outputDir), 0o755)).To(Succeed())
	return dir
}

func prove(t *testing.T, dir string) ([]string, error) {
	remarks, err := Check(t.Context(), dir, appendChain)
	if err != nil {
		return nil, err
	}
	more, err := Rerun{Flags: certify.NewFlags(), Reference: lenient, Progress: func(int) (func(certify.CaseResult), func()) {
		return func(certify.CaseResult) {}, func() {}
	}}.Prove(t.Context(), dir)
	return append(remarks, more...), err
}

func TestAThoroughForgeryFailsItsRerun(t *testing.T) {
	for cause, lie := range map[string]func(*certify.Report){
		"recorded as pass, and gives fail": func(r *certify.Report) { r.Cases[0].Status = laws.Pass },
		"recorded as skip, and gives fail": func(r *certify.Report) { r.Cases[0].Status, r.Cases[0].Capabilities = laws.Skip, []string{"devices"} },
		"recorded with the capabilities":   func(r *certify.Report) { r.Cases[0].Capabilities = []string{"devices"} },
		"unknown status":                   func(r *certify.Report) { r.Cases[0].Status = "fine" },
		"another law, suite or level":      func(r *certify.Report) { r.Cases[0].Level = laws.Hardened },
		"is repeated":                      func(r *certify.Report) { r.Cases = append(r.Cases, r.Cases[0]) },
		"does not follow from its cases":   func(r *certify.Report) { r.Verdict.Summary = "verify core: conformant" },
		"the notes or the declared":        func(r *certify.Report) { r.Verdict.Notes = nil },
		"the catalogue of evidencekit":     func(r *certify.Report) { r.Catalogue.Digest = "sha256:0" },
		"differ in seed":                   func(r *certify.Report) { r.Seed++ },
	} {
		NewWithT(t).Expect(prove(t, made(t, lie))).Error().To(MatchError(ContainSubstring(cause)))
	}
}

func TestAPassCannotBeClaimedForWhatTheImplementationLacks(t *testing.T) {
	all := laws.All()
	law := all[slices.IndexFunc(all, func(l laws.Law) bool { return l.Suite == laws.Verify && strings.HasPrefix(l.ID, "tests.") })]
	with := func(status laws.Status, capability string) string {
		return made(t, func(r *certify.Report) {
			r.Cases = append(r.Cases, certify.CaseResult{ID: law.Cases[0].ID, Law: law.ID, Suite: law.Suite, Level: law.Level, Status: status, Capabilities: []string{capability}})
		})
	}
	g := NewWithT(t)
	g.Expect(prove(t, with(laws.Pass, "tests"))).Error().To(MatchError(ContainSubstring("recorded as pass, and gives skip")))
	g.Expect(prove(t, with(laws.Skip, "trifles"))).Error().To(MatchError(ContainSubstring("recorded with the capabilities")))
	g.Expect(prove(t, with(laws.Skip, "tests"))).To(ContainElement("not covered by the verdict: tests"))
}

func TestDroppingOrExcusingFailuresNeverGivesConformance(t *testing.T) {
	for _, change := range []func(*certify.Report){
		func(r *certify.Report) { r.Cases = r.Cases[:1]; r.Cases[0].Status = certify.KnownFailure },
		func(r *certify.Report) {
			first := laws.All()[0]
			r.Cases = []certify.CaseResult{{ID: first.Cases[0].ID, Law: first.ID, Suite: first.Suite, Level: first.Level, Status: laws.Pass}}
		},
	} {
		NewWithT(t).Expect(prove(t, made(t, change))).To(ContainElement(HavePrefix("CONFORMANCE: incomplete (")))
	}
}

func TestAnEditToAnyFileIsFound(t *testing.T) {
	g, dir := NewWithT(t), made(t, func(*certify.Report) {})
	g.Expect(prove(t, dir)).To(ContainElement(HavePrefix("CONFORMANCE: not-conformant (")))
	for _, name := range append(Required(), "fixtures/ids.false-declared/snapshot.tar") {
		path := filepath.Join(dir, name)
		honest, err := os.ReadFile(path)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(os.WriteFile(path, append(slices.Clip(honest), '\n'), 0o644)).To(Succeed())
		g.Expect(Check(t.Context(), dir, appendChain)).Error().To(MatchError(ContainSubstring("is not what")), name)
		g.Expect(os.WriteFile(path, honest, 0o644)).To(Succeed())
	}
}

func TestWhatOneHostLacksIsReportedApart(t *testing.T) {
	g := NewWithT(t)
	result := func(id string, status laws.Status) certify.CaseResult {
		return certify.CaseResult{ID: id, Status: status, Capabilities: []string{"devices"}, Message: "needs root"}
	}
	apart, disagreements := compare(
		[]certify.CaseResult{result("a", laws.Pass), result("b", laws.Fail), result("c", laws.Skip), {ID: "d", Status: laws.Pass}},
		[]certify.CaseResult{result("a", laws.Skip), result("b", laws.Skip), result("c", laws.Pass), {ID: "d", Status: laws.Skip}},
	)
	g.Expect(apart).To(Equal([]string{
		"not rerun, for want of devices (needs root): 2 of the cases",
		"passed here, and recorded as skipped for want of devices: 1 of the cases",
	}))
	g.Expect(disagreements).To(Equal([]string{"d is recorded as pass, and gives skip"}))

	_, disagreements = compare([]certify.CaseResult{result("a", laws.Pass)}, []certify.CaseResult{result("a", laws.Skip)})
	g.Expect(disagreements).To(ConsistOf("no recorded case could run here"))
}

func TestCasesAddedSinceAreReportedApart(t *testing.T) {
	r := record{report: certify.Report{Catalogue: certify.Catalogue{Version: 1}}, settings: certify.Settings{Suites: []string{"verify"}}}
	verify, other := &laws.Law{Suite: laws.Verify}, &laws.Law{Suite: laws.Chain}
	catalogue := []certify.Item{{Law: verify, Case: laws.Case{Since: 1}}, {Law: verify, Case: laws.Case{Since: 2}}, {Law: other, Case: laws.Case{Since: 2}}}
	NewWithT(t).Expect(r.addedSince(catalogue)).To(Equal([]string{"not run, as added since catalogue 1: 1 of the cases"}))
}

func TestAFoldersDigestFollowsNamesAndContentButNotCaches(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	after := func(name, content string) string {
		path := filepath.Join(dir, name)
		g.Expect(os.MkdirAll(filepath.Dir(path), 0o755)).To(Succeed())
		g.Expect(os.WriteFile(path, []byte(content), 0o644)).To(Succeed())
		digest, err := digestPath(dir)
		g.Expect(err).NotTo(HaveOccurred())
		return digest
	}
	first := after("src/a.py", "a")
	g.Expect(first).To(Equal("sha256:d467f94d693b39e65355941c4751641cb7775b8f6092518cc09900a6ad658d84"))
	g.Expect(after("src/__pycache__/a.pyc", "cache")).To(Equal(first))
	g.Expect(after("src/a.py", "b")).NotTo(Equal(first))
}
