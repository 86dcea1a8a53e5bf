package report

import (
	"encoding/xml"
	"fmt"

	"github.com/evidencekit/evidencekit/conformance/laws"
	"github.com/evidencekit/evidencekit/internal/certify"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
}

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	Time    string     `xml:"time,attr"`
	Failure *junitText `xml:"failure"`
	Error   *junitText `xml:"error"`
	Skipped *junitText `xml:"skipped"`
}

type junitText struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit gives a test suite per suite and a test case per case. A known failure is skipped.
func JUnit(r *certify.Report) ([]byte, error) {
	all := junitReport{junitCounts: junitCounts{Name: "evidencekit"}}
	add := func(name string, cases []junitCase) {
		suite := junitSuite{junitCounts{Name: name}, []junitProperty{{"verdict", r.Verdict.Summary}}, cases}
		for _, note := range r.Verdict.Notes {
			suite.Properties = append(suite.Properties, junitProperty{"note", note})
		}
		for _, c := range cases {
			suite.count(c)
			all.count(c)
		}
		all.Suites = append(all.Suites, suite)
	}
	for _, results := range runs(r.Cases, func(c certify.CaseResult) laws.Suite { return c.Suite }) {
		var cases []junitCase
		for _, c := range results {
			cases = append(cases, junitCaseOf(c))
		}
		add(string(results[0].Suite), cases)
	}
	// These fail the run though no case failed, so a dashboard must not show it green.
	var others []junitCase
	for _, stale := range r.Verdict.Stale {
		others = append(others, junitCase{Name: stale, Class: "known-failures", Time: "0", Failure: &junitText{Message: stale}})
	}
	if r.ExitCode() == 2 {
		others = append(others, junitCase{Name: "completed", Class: "run", Time: "0", Error: &junitText{Message: "the run was interrupted, or could run no case"}})
	}
	if len(others) > 0 {
		add("run", others)
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	return fmt.Appendf(nil, "%s%s\n", xml.Header, text), err
}

func junitCaseOf(c certify.CaseResult) junitCase {
	test := junitCase{Name: c.ID, Class: c.Law, Time: fmt.Sprintf("%.3f", c.DurationMS/1000)}
	switch c.Status {
	case laws.Pass:
	case laws.Skip:
		test.Skipped = &junitText{Message: c.Message}
	case certify.KnownFailure:
		test.Skipped = &junitText{"known failure", explain(c)}
	default:
		test.Failure = &junitText{c.Rule, explain(c)}
	}
	return test
}

func (n *junitCounts) count(c junitCase) {
	n.Tests++
	switch {
	case c.Failure != nil:
		n.Failures++
	case c.Error != nil:
		n.Errors++
	case c.Skipped != nil:
		n.Skipped++
	}
}
