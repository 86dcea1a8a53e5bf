package report

import (
	"encoding/xml"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/evidencekit/evidencekit/conformance/laws"
	"github.com/evidencekit/evidencekit/internal/certify"
)

const hostile = "</pre></title><script>alert(1)</script><img src=x onerror=alert(1)>]]>&amp;\x00\x1b[2J\xff\uFFFF\r\n::error::forged 100%0A"

func sample() *certify.Report {
	result := func(id string, status laws.Status) certify.CaseResult {
		law, _, _ := strings.Cut(id, "/")
		c := certify.CaseResult{ID: id, Law: law, Suite: laws.Verify, Level: laws.Core, Status: status, Rule: "The rule of " + law}
		if status != laws.Pass {
			c.Message, c.Stderr, c.Done, c.Rerun = "expected: mismatch\nobserved: "+hostile, hostile, []string{hostile}, "evidencekit certify --law "+id
		}
		return c
	}
	r := &certify.Report{Cases: []certify.CaseResult{
		result("ids.kept/a", laws.Pass), result("ids.broken/a", laws.Pass), result("ids.broken/b", laws.Fail), result("ids.broken/c", laws.Fail),
		result("tree.excused/a", certify.KnownFailure), result("tree.skipped/a", laws.Skip),
	}}
	r.Implementation.Command, r.Implementation.Strings = []string{hostile}, map[string]string{"patch": hostile}
	r.Verdict = certify.Judge(nil, r.Cases)
	r.Verdict.Notes = []string{hostile}
	return r
}

// elements names every element of an XML document, which must be well formed.
func elements(g *WithT, document []byte) (names []string) {
	for decoder := xml.NewDecoder(strings.NewReader(string(document))); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return names
		}
		g.Expect(err).NotTo(HaveOccurred())
		if start, ok := token.(xml.StartElement); ok {
			names = append(names, start.Name.Local)
		}
	}
}

func TestJUnitCountsWhatFailsTheRun(t *testing.T) {
	g, r := NewWithT(t), sample()
	r.Verdict.Stale, r.Verdict.Interrupted = []string{"known.txt:1: passes now"}, true
	document, err := JUnit(r)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(elements(g, document)).NotTo(ContainElement("script"))
	var parsed junitReport
	g.Expect(xml.Unmarshal(document, &parsed)).To(Succeed())
	g.Expect(parsed.junitCounts).To(Equal(junitCounts{Name: "evidencekit", Tests: 8, Failures: 3, Errors: 1, Skipped: 2}))
	g.Expect(parsed.Suites[0].Cases[2].Failure.Text).To(And(ContainSubstring("<script>alert(1)</script>"), ContainSubstring("--law ids.broken/b")))
}

func TestAnnotationsAreOneLinePerBrokenLaw(t *testing.T) {
	var out strings.Builder
	Annotate(&out, sample())
	NewWithT(t).Expect(out.String()).To(And(
		MatchRegexp(`^::error title=ids.broken%3A 2 of 3 cases failed::[^\r\n\x1b]*\n::warning title=evidencekit%3A not conformant::[^\r\n\x1b]*\n$`),
		ContainSubstring("100%250A"),
	))
}

func TestOnlyAFullPassReadsAsConformant(t *testing.T) {
	g := NewWithT(t)
	for hardened, want := range map[certify.Conformance]certify.Conformance{
		certify.Conformant: certify.Conformant, certify.NotRun: certify.Incomplete,
		certify.Incomplete: certify.Incomplete, certify.NotConformant: certify.NotConformant,
	} {
		v := certify.Verdict{Notes: []string{hostile}, Levels: []certify.Level{
			{Suite: laws.Verify, Level: laws.Core, Result: certify.Conformant}, {Suite: laws.Verify, Level: laws.Hardened, Result: hardened},
		}}
		g.Expect(Overall(v)).To(Equal(want))
		g.Expect(string(Badge(v))).To(And(ContainSubstring(">hardened: "+words(hardened)+"<"), ContainSubstring(">see notes<")))
		g.Expect(elements(g, Badge(v))).To(HaveEach(BeElementOf("svg", "title", "g", "rect", "text")))
	}
	g.Expect(Overall(certify.Verdict{})).To(Equal(certify.Incomplete))
}

func TestPagePutsFailuresFirstAndKeepsOutputAsText(t *testing.T) {
	g := NewWithT(t)
	page, err := Page{Report: sample(), Facts: []Fact{{"Artifact", hostile}}, Fixtures: map[string]string{"ids.broken/b": "javascript:alert(1)"}}.HTML()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(string(page)).To(MatchRegexp(`(?s)id="ids.broken".*--law ids.broken/b.*id="tree.excused".*id="ids.kept"`))
	g.Expect(strings.Count(string(page), "<script")).To(Equal(1))
	g.Expect(string(page)).NotTo(MatchRegexp(`<img|href="(javascript|http)|<link`))
	g.Expect(string(page)).To(ContainSubstring("&lt;script&gt;alert(1)"))
}

func TestFilterInABrowser(t *testing.T) {
	browser, err := exec.LookPath("chromium")
	if err != nil || os.Getenv("EVIDENCEKIT_BROWSER_TEST") == "" {
		t.Skip("needs chromium, and EVIDENCEKIT_BROWSER_TEST=1")
	}
	g, dir := NewWithT(t), t.TempDir()
	page, err := Page{Report: sample()}.HTML()
	g.Expect(errors.Join(err, os.WriteFile(filepath.Join(dir, "report.html"), page, 0o644))).To(Succeed())
	args := []string{"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + filepath.Join(dir, "profile"), "--dump-dom"}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	dom, err := exec.CommandContext(t.Context(), browser, append(args, "file://"+dir+"/report.html?filter=TREE+excused")...).Output()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(string(dom)).To(ContainSubstring(">1 of 4 laws<"))
	g.Expect(regexp.MustCompile(`<details class="law"[^>]*>`).FindAllString(string(dom), -1)).To(HaveExactElements(
		ContainSubstring("hidden"), And(ContainSubstring("tree.excused"), Not(ContainSubstring("hidden"))), ContainSubstring("hidden"), ContainSubstring("hidden"),
	))
}
