package certify

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/onsi/gomega"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/conformance/laws"
	"github.com/evidencekit/evidencekit/internal/reference/signals"
	"github.com/evidencekit/evidencekit/internal/reference/verify"
)

func execute(t *testing.T, s Settings, verifier adapter.Verifier) *Report {
	run, err := NewRun(s, Target{Implementation: s.Declare(adapter.Implementation{Verifier: verifier})})
	if err != nil {
		t.Fatal(err)
	}
	report, err := run.Execute(t.Context(), func(CaseResult) {})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestTheReferencePassesTheWholeSweep(t *testing.T) {
	s := Defaults()
	s.Exhaustive, s.Seed = true, 7
	gomega.NewWithT(t).Expect(execute(t, s, verify.New()).Verdict.Summary).To(gomega.Equal("verify core: conformant; verify hardened: conformant"))
}

func TestOneVerifierUnderItsOwnStringIsEnough(t *testing.T) {
	for signal, pure := range signals.Pure() {
		s, verifier := Defaults(), verify.New()
		s.Impl = map[string]string{"citations": "none", "finding_completeness": "none", "patch": "none", signal: "own.v1"}
		verifier.Verifiers = map[string]signals.Verifier{signal: {Implementation: "own.v1", Judge: pure.Judge}}
		g, report := gomega.NewWithT(t), execute(t, s, verifier)
		g.Expect(withStatus(report.Cases, laws.Fail)).To(gomega.BeEmpty())
		g.Expect(report.Verdict.Summary).To(gomega.Equal("verify core: conformant; verify hardened: conformant"))
		g.Expect(report.Verdict.Levels[0].Covered).To(gomega.ContainElement("signal:" + signal))
	}
}

func TestAVerifierWithNoSignalIsNotCertified(t *testing.T) {
	s := Defaults()
	s.Impl = map[string]string{"citations": "none", "finding_completeness": "none", "patch": "none"}
	run, err := NewRun(s, Target{Implementation: s.Declare(adapter.Implementation{Verifier: verify.New()})})
	if err == nil {
		_, err = run.Execute(t.Context(), func(CaseResult) {})
	}
	gomega.NewWithT(t).Expect(err).To(gomega.MatchError(gomega.ContainSubstring("at least one of citations")))
}

func TestAMistypedSignalIsRefused(t *testing.T) {
	_, err := NewRun(Defaults(), Target{Implementation: adapter.Implementation{Verifier: verify.New(), Strings: map[string]string{"citation": "x"}}})
	gomega.NewWithT(t).Expect(err).To(gomega.MatchError(gomega.ContainSubstring(`no verifier "citation"`)))
}

func TestASuiteOfWhichNothingRanIsNoPass(t *testing.T) {
	report := Report{Cases: []CaseResult{{Suite: laws.Chain, Status: laws.Pass}, {Suite: laws.Verify, Status: laws.Skip}}}
	gomega.NewWithT(t).Expect(report.ExitCode()).To(gomega.Equal(2))
}

func TestWhatIsGivenInGoGoesOverTheConfig(t *testing.T) {
	g, s, own := gomega.NewWithT(t), Defaults(), verify.New()
	s.Command, s.Suites, s.Impl = []string{"program"}, []string{"verify", "publish"}, map[string]string{"patch": "config.v1"}
	target, err := s.Around(adapter.Implementation{Verifier: own, Strings: map[string]string{"citations": "go.v1"}})
	g.Expect(err).NotTo(gomega.HaveOccurred())
	g.Expect(target.Verifier).To(gomega.BeIdenticalTo(own))
	g.Expect(target.Evaluator).To(gomega.HaveField("Argv", s.Command))
	g.Expect(target.Strings).To(gomega.Equal(map[string]string{"citations": "go.v1", "patch": "config.v1"}))
}

// afterPreflight is the reference for the first call, and misbehaves from then on.
func afterPreflight(misbehave func(context.Context)) adapter.Verifier {
	first := make(chan bool, 1)
	first <- true
	return adapter.VerifierFunc(func(ctx context.Context, dir string) (adapter.Report, error) {
		select {
		case <-first:
		default:
			misbehave(ctx)
		}
		return verify.New().VerifyEpisode(context.WithoutCancel(ctx), dir)
	})
}

func TestAPanicFailsEvenACaseThatExpectsARefusal(t *testing.T) {
	g, s := gomega.NewWithT(t), Defaults()
	s.Laws = []string{"open.records"}
	report := execute(t, s, afterPreflight(func(context.Context) { panic("boom") }))
	g.Expect(report.Cases).To(gomega.HaveEach(gomega.HaveField("Message", gomega.HaveSuffix("it crashed: panic: boom"))))
	g.Expect(report.ExitCode()).To(gomega.Equal(1))
}

func TestEndlessHangsEndTheSuite(t *testing.T) {
	g, s, released := gomega.NewWithT(t), Defaults(), make(chan bool)
	defer close(released)
	s.Timeout, s.Jobs, s.KnownFailures = time.Second, HangLimit, filepath.Join(t.TempDir(), "known")
	g.Expect(os.WriteFile(s.KnownFailures, []byte("*\n"), 0o644)).To(gomega.Succeed())
	report := execute(t, s, afterPreflight(func(context.Context) { <-released }))
	g.Expect(report.Cases[1].Message).To(gomega.HaveSuffix("it hung: no answer within 1s"))
	g.Expect(report.Cases[len(report.Cases)-1].Message).To(gomega.ContainSubstring("cases in a row hung"))
	g.Expect(report.ExitCode()).To(gomega.Equal(1))
}

func TestAFilteredRunIsNeverConformant(t *testing.T) {
	s := Defaults()
	s.Laws = []string{"ids.false-declared"}
	report := execute(t, s, verify.New())
	gomega.NewWithT(t).Expect(report.Verdict.Summary).To(gomega.Equal("verify core: incomplete; verify hardened: not-run"))
}

func planned(t *testing.T, s Settings, catalogue []laws.Law) []string {
	plan, err := s.Plan(catalogue, func(suite laws.Suite) bool { return suite == laws.Verify })
	if err != nil {
		t.Fatal(err)
	}
	var ids []string
	for _, item := range plan.Items {
		ids = append(ids, item.Case.ID)
	}
	return ids
}

func TestAPinLeavesLaterCasesOut(t *testing.T) {
	catalogue := []laws.Law{{ID: "l", Suite: laws.Verify, Level: laws.Core, Cases: []laws.Case{{ID: "l/old", Since: 1}, {ID: "l/new", Since: 2}}}}
	g := gomega.NewWithT(t)
	g.Expect(planned(t, Settings{Catalogue: 1}, catalogue)).To(gomega.Equal([]string{"l/old"}))
	g.Expect(planned(t, Settings{Catalogue: 2}, catalogue)).To(gomega.Equal([]string{"l/old", "l/new"}))
}

func TestTheSeedDrawsTheSample(t *testing.T) {
	g, s := gomega.NewWithT(t), Defaults()
	s.Laws = []string{"sweep.sealed"}
	first := planned(t, s, laws.All())
	g.Expect(first).To(gomega.And(gomega.HaveLen(sampleSize), gomega.Equal(planned(t, s, laws.All()))))
	s.Seed = 1
	second := planned(t, s, laws.All())
	s.Seed, s.Laws = 0, slices.DeleteFunc(second, func(id string) bool { return slices.Contains(first, id) })
	g.Expect(s.Laws).NotTo(gomega.BeEmpty())
	g.Expect(planned(t, s, laws.All())).To(gomega.Equal(s.Laws), "a case is found by its id outside the sample")
}

func TestOtherPeoplesOutputStaysText(t *testing.T) {
	report := Report{Cases: []CaseResult{{
		ID: "l/c", Law: "l", Status: laws.Fail, Message: "expected: closed\nobserved: mismatch\n::error::forged", Stderr: "\x1b[2J##[error]gone\n::warning::forged",
	}}}
	var text strings.Builder
	report.WriteText(&text, false)
	gomega.NewWithT(t).Expect(text.String()).To(gomega.And(gomega.ContainSubstring("| ::error::forged"), gomega.Not(gomega.MatchRegexp(`(?m)^\s*::|\x1b|##\[`))))
}
