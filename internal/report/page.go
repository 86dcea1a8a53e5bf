package report

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	_ "embed" // for the page's three sources
	"encoding/base64"
	"html/template"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/conformance/laws"
	"github.com/evidencekit/evidencekit/internal/certify"
	"github.com/evidencekit/evidencekit/internal/proc"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// Page is one self-contained HTML page about a run.
type Page struct {
	*certify.Report
	// Subject names what was judged, where that is not a command.
	Subject string
	// Facts are listed under the kit's version and the seed.
	Facts []Fact
	// Fixtures gives, by case id, the relative path of a failed case's tar.
	Fixtures map[string]string
}

// Fact is a row of the page's table about the run.
type Fact struct{ Name, Value string }

type pageView struct {
	Page
	Overall  certify.Conformance
	Families []family
	// ManySuites says that a family's name alone does not tell its suite.
	ManySuites bool
	// Broken are the laws with a failed or excused case.
	Broken, Others []lawView
	Style          template.CSS
	Script         template.JS
	ScriptHash     string
}

type family struct {
	Suite laws.Suite
	Name  string
	Laws  []lawView
}

type lawView struct {
	certify.CaseResult
	// Worst is the status that the law shows, and Count how many of its cases have it.
	Worst        laws.Status
	Count, Total int
	Failures     []failureView
	Rest         []certify.CaseResult
}

type failureView struct {
	certify.CaseResult
	Expected, Observed, Fixture string
}

// HTML renders the page.
func (p Page) HTML() ([]byte, error) {
	sum := sha256.Sum256([]byte(pageScript))
	view := pageView{
		Page: p, Overall: Overall(p.Verdict),
		Style: template.CSS(pageStyle), Script: template.JS(pageScript), ScriptHash: base64.StdEncoding.EncodeToString(sum[:]),
	}
	view.Subject = cmp.Or(proc.Quote(p.Implementation.Command...), p.Subject)
	for _, cases := range byLaw(p.Cases) {
		law := p.view(cases)
		name, _, _ := strings.Cut(law.Law, ".")
		at := slices.IndexFunc(view.Families, func(f family) bool { return f.Suite == law.Suite && f.Name == name })
		if at < 0 {
			at, view.Families = len(view.Families), append(view.Families, family{Suite: law.Suite, Name: name})
		}
		view.ManySuites = view.ManySuites || law.Suite != p.Cases[0].Suite
		view.Families[at].Laws = append(view.Families[at].Laws, law)
		if len(law.Failures) > 0 {
			view.Broken = append(view.Broken, law)
		} else {
			view.Others = append(view.Others, law)
		}
	}
	slices.SortStableFunc(view.Broken, func(a, b lawView) int { return cmp.Or(cmp.Compare(a.Worst, b.Worst), cmp.Compare(a.Level, b.Level)) })
	marks := map[laws.Status]string{laws.Pass: "✓", laws.Fail: "✕", laws.Skip: "–", certify.KnownFailure: "!"}
	labels := map[laws.Status]string{laws.Pass: "passed", laws.Fail: "failed", laws.Skip: "skipped", certify.KnownFailure: "excused"}
	page, err := template.New("").Funcs(template.FuncMap{
		"words": words, "join": strings.Join,
		"lastLine": func(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] },
		"mark":     func(s laws.Status) string { return marks[s] },
		"label":    func(s laws.Status) string { return labels[s] },
	}).Parse(pageSource)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = page.Execute(&out, view)
	return out.Bytes(), err
}

func (p Page) view(cases []certify.CaseResult) lawView {
	law := lawView{CaseResult: cases[0], Total: len(cases)}
	for _, status := range []laws.Status{laws.Fail, certify.KnownFailure, laws.Skip, laws.Pass} {
		some := having(cases, status)
		if law.Worst == "" && len(some) > 0 {
			law.Worst, law.Count = status, len(some)
		}
		if status == laws.Skip || status == laws.Pass {
			law.Rest = append(law.Rest, some...)
			continue
		}
		for _, c := range some {
			expected, observed, split := strings.Cut(c.Message, "\nobserved: ")
			if !split {
				expected, observed = "", c.Message
			}
			law.Failures = append(law.Failures, failureView{c, strings.TrimPrefix(expected, "expected: "), observed, p.Fixtures[c.ID]})
		}
	}
	return law
}
