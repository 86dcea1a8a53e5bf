package verify

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/onsi/gomega"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/fixtures"
	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/interoptest"
	"github.com/evidencekit/evidencekit/matchers"
)

func reportOn(t *testing.T, dir string) adapter.Report {
	report, err := New().VerifyEpisode(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func build(t *testing.T, bundle fixtures.Bundle) string {
	built, err := bundle.Build(t.TempDir(), fixtures.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return built.Dir
}

// The example is a stored bundle, which every later release must close.
func TestTheExampleCloses(t *testing.T) {
	gomega.NewWithT(t).Expect(reportOn(t, "../../../examples/bundle")).To(gomega.And(
		matchers.BeClosedReport(), matchers.HaveEpisodeID("episode-7dcd0fcb4a12e94665af76b776a1c82e8069d00783b06a09c9ef719e0609dca2")))
}

func TestLimitsAreRefusedByName(t *testing.T) {
	for file, limit := range map[string]int64{"receipt.json": 256, "evidence/finding.json": 256, "evidence/candidate.patch": 64} {
		g, dir := gomega.NewWithT(t), build(t, fixtures.Episode())
		g.Expect(os.Truncate(filepath.Join(dir, file), limit<<20+1)).To(gomega.Succeed())
		report := reportOn(t, dir)
		g.Expect(report).To(matchers.BeUnavailableReport())
		g.Expect(report.Checks).To(gomega.ContainElement(gomega.HaveField("Detail", gomega.ContainSubstring("%q is larger than %d MiB", file, limit))))
	}
}

func TestOddValuesAreNotTakenForOthers(t *testing.T) {
	const exit = "/execution_facts/agent_process/exit_code"
	g, plain := gomega.NewWithT(t), fixtures.Episode()
	g.Expect(reportOn(t, build(t, plain.Cap("absent", "", 0.5).Scores(0.5, "ok")))).To(matchers.BeMismatchReport())
	g.Expect(reportOn(t, build(t, plain.RunFailed().With(
		fixtures.Set("evidence/trace.json", "/events/0/exit_code", fixtures.JSON("99999999999999999999")),
		fixtures.Set("receipt.json", exit, math.MaxInt))))).To(matchers.BeMismatchReport())
	// In time quadratic in the path's length, this would outlast the test's own time limit.
	g.Expect(reportOn(t, build(t, plain.Alter(fixtures.Set("episode-bundle.json", "/members/task", strings.Repeat("a/", 2<<20)+"t"))))).To(matchers.BeUnavailableReport())
}

func TestAMismatchOutweighsDrift(t *testing.T) {
	g, drifted := gomega.NewWithT(t), fixtures.Episode().SealedUnder("patch", "elsewhere.v1")
	g.Expect(reportOn(t, build(t, drifted))).To(gomega.And(matchers.BeUnavailableReport(), matchers.HavePassedCheck("episode_id")))
	g.Expect(reportOn(t, build(t, drifted.Scores(9.0, "ok")))).To(gomega.And(matchers.BeMismatchReport(), matchers.HaveFailedCheck("reward")))
}

func TestTheFirstBadFileIsNamedWhateverTheWorkers(t *testing.T) {
	files := map[string]string{}
	for _, name := range strings.Split("abcdefghijklmnopqrstuvwxyz0123456789", "") {
		files[name+"/f"] = name
	}
	dir := build(t, fixtures.Episode().Subject(files).Alter(fixtures.Write("subject/q/f", ""), fixtures.Write("subject/r/f", "")))
	for range 20 {
		gomega.NewWithT(t).Expect(reportOn(t, dir).Checks["closure"].Detail).To(gomega.HavePrefix(`"subject/q/f" hashes to`))
	}
}

func TestALargeSubjectTakesThePathsForManyFiles(t *testing.T) {
	files := map[string]string{}
	for i := range manyNodes {
		files[fmt.Sprintf("%d/%d", i%20, i)] = fmt.Sprint(i)
	}
	g, dir := gomega.NewWithT(t), build(t, fixtures.Episode().Subject(files).Mode("7/7", 0o600))
	g.Expect(reportOn(t, dir)).To(matchers.BeClosedReport())
	g.Expect(os.WriteFile(filepath.Join(dir, "subject/9/989"), nil, 0o644)).To(gomega.Succeed())
	g.Expect(reportOn(t, dir).Checks["closure"].Detail).To(gomega.HavePrefix(`"subject/9/989" hashes to`))
}

func TestInteropScenarios(t *testing.T) {
	g := gomega.NewWithT(t)
	dirs, _ := filepath.Glob(filepath.Join(interoptest.Unpack(t, "scenarios.tar.gz"), "scenarios/*/episodes/*"))
	outcomes := map[adapter.Outcome]int{}
	for _, dir := range dirs {
		var expected struct {
			ID string `json:"episode_id"`
		}
		data, _ := os.ReadFile(filepath.Join(dir, "../../expected.json"))
		g.Expect(json.Unmarshal(data, &expected)).To(gomega.Succeed())
		want := matchers.BeClosedReport()
		if receipt, _ := os.ReadFile(filepath.Join(dir, "receipt.json")); strings.Contains(string(receipt), "traaviis.tests-impl.v1") {
			want = matchers.BeUnavailableReport()
		}
		report := reportOn(t, dir)
		g.Expect(report).To(gomega.And(want, matchers.HaveEpisodeID(expected.ID), matchers.HavePassedCheck("episode_id")), dir)
		outcomes[report.Outcome]++
	}
	g.Expect(outcomes).To(gomega.Equal(map[adapter.Outcome]int{adapter.Closed: 23, adapter.Unavailable: 5}))
}

func TestInteropOriginalExample(t *testing.T) {
	g := gomega.NewWithT(t)
	dirs, _ := filepath.Glob(filepath.Join(interoptest.Unpack(t, "original-example.tar.gz"), "episodes/*"))
	report := reportOn(t, dirs[0])
	g.Expect(report).To(gomega.And(matchers.BeUnavailableReport(), matchers.HaveFailedCheck("verifier_versions")))
	for _, check := range []string{"tree", "closure", "artifacts", "signal_keys", "signals", "reward", "receipt", "episode_id"} {
		g.Expect(report).To(matchers.HavePassedCheck(check))
	}
}

// FuzzVerify replaces one file. Unsealed, the bundle may close only under its old
// id; resealed, the new value reaches the deepest checks and must get an answer.
func FuzzVerify(f *testing.F) {
	bundle := fixtures.Episode().Binary("logo", "\xff").Mode("NOTES", 0o644).Weight("lint", 1).Cap("lint", "fail", 0.5)
	files, err := bundle.Files(fixtures.Options{})
	if err != nil {
		f.Fatal(err)
	}
	names := slices.Sorted(maps.Keys(files))
	for i, name := range names {
		f.Add(uint8(i), files[name], i%2 == 0)
	}
	f.Fuzz(func(t *testing.T, index uint8, content string, reseal bool) {
		name := names[int(index)%len(names)]
		edit := fixtures.Write(name, content)
		value, err := canon.Parse([]byte(content))
		if err == nil && strings.HasSuffix(name, ".json") {
			edit = fixtures.Set(name, "", value)
		}
		changed := bundle.Alter(edit)
		if reseal {
			changed = changed.Reseal(fixtures.Everything)
		}
		report := reportOn(t, build(t, changed))
		if reseal || report.Outcome != adapter.Closed {
			return
		}
		if !strings.Contains(files["receipt.json"], report.EpisodeID) {
			t.Fatalf("it closed as %s with nothing resealed", report.EpisodeID)
		}
		kind, hashed := map[string]canon.Kind{"task.json": canon.Task, "reward.json": canon.Reward, "snapshot.json": canon.Snapshot, "receipt.json": canon.Episode}[name]
		if hashed && !reflect.DeepEqual(kind.Sealed(value.(canon.Object)), kind.Sealed(fixtures.JSON(files[name]).(canon.Object))) ||
			!strings.HasSuffix(name, ".json") && canon.LF(content) != files[name] {
			t.Fatalf("it closed though %s changed", name)
		}
	})
}
