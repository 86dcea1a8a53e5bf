package laws

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/fixtures"
	"github.com/evidencekit/evidencekit/internal/proc"
	"github.com/evidencekit/evidencekit/matchers"
)

func honestLaws(w wired) []Law {
	many := map[string]string{}
	for i := range 40 {
		many[fmt.Sprintf("src/%d/part%d.txt", i%7, i)] = fmt.Sprintln("part", i)
	}
	return []Law{{
		ID: "honest.closes", Level: Core,
		Rule:   "An honest bundle closes, every time, and its report gives its id and every signal's state.",
		Why:    "A verifier that refuses honest work throws away good episodes, and nobody can tell those from forgeries.",
		Origin: []string{"test_full_bundle_closes", "test_exact_tree_closes", "test_derived_receipt_equals_stored_receipt"},
		Cases: []Case{
			plainest(w),
			try("twice", func(t *trial) {
				built := t.buildBundle(fixtures.Episode())
				t.did("verified it twice")
				t.expectIdentified(built)
				t.expectIdentified(built)
			}),
			identified("failing-signal", fixtures.Episode().Failing(w.first)),
			identified("unwired-signal", fixtures.Episode().Weight("lint", 0.5)),
			identified("failed-run", fixtures.Episode().Exit(3).RunFailed()),
			identified("no-finding", fixtures.Episode().NoFinding()),
			identified("no-patch", fixtures.Episode().NoPatch()),
			identified("many-files", fixtures.Episode().Subject(many)),
			identified("silent-agent", sealedWith(fixtures.Write(stdoutFile, ""), fixtures.Write(stderrFile, ""))),
			identified("binary-output", sealedWith(fixtures.Write(stdoutFile, "\xff\xfe\x00\r\n"), fixtures.Write(stderrFile, "\r\x80"))),
			identified("bare-task", sealedWith(fixtures.Delete(taskFile, "/substrate_profile"), fixtures.Delete(taskFile, "/agent_run_policy"))),
			identified("bare-reward-and-snapshot", sealedWith(
				fixtures.Delete(rewardFile, "/caps"), fixtures.Delete(snapshotFile, "/file_modes"), fixtures.Delete(snapshotFile, "/binary_paths"))),
			identified("other-substrate", sealedWith(fixtures.Set(taskFile, "/substrate_profile", "acme.v2"), fixtures.Set(receiptFile, "/substrate_profile", "acme.v2"))),
			identified("other-platform", sealedWith(
				fixtures.Set(receiptFile, "/execution_facts/platform", jsonObject{"os": "plan9", "arch": "mips"}),
				fixtures.Set(receiptFile, "/execution_facts/toolchain/profile", "acme.toolchain.v1"))),
		},
	}}
}

// plainest is the preflight. It settles whether the verifier gives reports.
func plainest(w wired) Case {
	c := closes("plainest", fixtures.Episode())
	c.run = func(t *trial) {
		if t.implementationOf(w.first) == "" {
			t.must(errors.New("the laws need a string for at least one of citations, finding_completeness and patch"))
		}
		built := t.buildBundle(fixtures.Episode())
		// A first failure is usually one of wiring, so it shows what the others leave out.
		if command, ok := t.impl.Verifier.(adapter.Command); ok {
			t.did("the kit ran: %s", proc.Quote(command.VerifyArgv(built.Dir)...))
		}
		switch report := t.askVerifier(t.impl.Verifier, built.Dir, "closed"); {
		case report.Outcome == adapter.Unavailable:
			t.failf("%s\nhint: The bundle is sealed under %s. Declare your own strings with --impl SIGNAL=STRING, and each verifier that you lack with --impl SIGNAL=none.",
				matchers.HaveOutcome("closed").FailureMessage(report), sealedStrings(t, built))
		case report.OutcomeOnly() && report.Outcome == adapter.Closed:
			t.note("the verifier gives no reports, so it was judged by its exit code or outcome alone")
		default:
			t.Expect(report).To(matchers.HaveOutcome("closed"))
			t.learn(givesReports)
		}
	}
	return c
}

func sealedStrings(t *trial, built fixtures.Built) string {
	var sealed []string
	for _, signal := range slices.Sorted(maps.Keys(built.States)) {
		if implementation := t.implementationOf(signal); implementation != "" {
			sealed = append(sealed, signal+"="+implementation)
		}
	}
	return strings.Join(sealed, ", ")
}

// identified is closes with a look at the report.
func identified(name string, bundle fixtures.Bundle) Case {
	c := closes(name, bundle)
	c.run = func(t *trial) { t.expectIdentified(t.buildBundle(bundle)) }
	return c
}

func (t *trial) expectIdentified(built fixtures.Built) {
	report := t.expectOutcome(t.impl.Verifier, built.Dir, "closed")
	if !t.knows(givesReports) {
		return
	}
	t.Expect(report).To(matchers.HaveEpisodeID(built.EpisodeID))
	for _, signal := range slices.Sorted(maps.Keys(built.States)) {
		t.Expect(report).To(matchers.HaveSignal(signal, built.States[signal]))
	}
}
