//go:build unix

package certify

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/onsi/gomega"
)

// Ginkgo runs once in a process, so the suite that takes these settings is watched from outside.
func TestTheGinkgoSuite(t *testing.T) {
	suite := filepath.Join(t.TempDir(), "conformance.test")
	if out, err := exec.Command("go", "test", "-c", "-o", suite, "../../conformance").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	const closesAll, bindings = "-command=sh -c 'exit 0' {dir}", "-law=task.bindings"
	for name, c := range map[string]struct {
		known  string
		args   []string
		passes bool
		prints string
	}{
		"a broken law":          {"", []string{closesAll, bindings}, false, `Rerun +evidencekit certify .*--law task.bindings/other-reward .*-- sh -c 'exit 0'`},
		"known failures":        {"\uFEFFtask.*\r\n", []string{closesAll, bindings}, true, `1 Passed \| 0 Failed \| 0 Pending \| 6 Skipped`},
		"an entry that passes":  {"task.bindings/other-reward", []string{bindings}, false, "passes now"},
		"an unknown entry":      {"task.bindigns", []string{bindings}, false, "matches no case"},
		"a failed preflight":    {"*", []string{"-command=false", "-ginkgo.label-filter=law:tree.exact"}, false, `0 Passed \| 1 Failed`},
		"no such command":       {"", []string{"-command=./absent"}, false, `(?s)did not start.*0 Passed \| 1 Failed`},
		"a pipe in the command": {"", []string{"-command=true | false"}, false, "no shell runs it"},
		"an empty filter":       {"", []string{"-ginkgo.label-filter=law:nonsense"}, false, "no specs ran"},
		"a relative command":    {"", []string{"-command=test -f go.mod -a -d {dir}", "-law=honest.closes"}, true, "0 Failed"},
	} {
		t.Run(name, func(t *testing.T) {
			g, known := gomega.NewWithT(t), filepath.Join(t.TempDir(), "known.txt")
			g.Expect(os.WriteFile(known, []byte(c.known), 0o644)).To(gomega.Succeed())
			cmd := exec.Command(suite, append(c.args, "-ginkgo.no-color", "-known-failures", known)...)
			cmd.Dir = "../../conformance"
			out, err := cmd.CombinedOutput()
			g.Expect(string(out)).To(gomega.MatchRegexp(c.prints))
			g.Expect(err == nil).To(gomega.Equal(c.passes), "%v\n%s", err, out)
		})
	}
}
