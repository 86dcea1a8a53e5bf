package conformance

import (
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/onsi/ginkgo/v2"
	"github.com/spf13/pflag"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/internal/argv"
	"github.com/evidencekit/evidencekit/internal/certify"
	"github.com/evidencekit/evidencekit/internal/reference/builtin"
)

// Ginkgo runs a suite in its own folder, but people type paths from the module's root.
const moduleRoot = ".."

var (
	command = flag.String("command", "", "judge this `COMMAND`, split as a shell would, in place of the built-in reference")
	flags   = certify.NewFlags()
)

func init() {
	flags.Set.VisitAll(func(f *pflag.Flag) { flag.Var(f.Value, f.Name, f.Usage) })
}

func TestConformance(t *testing.T) {
	run, err := prepare(t)
	if err != nil {
		t.Fatal(err)
	}
	describe(func() (*certify.Run, error) { return run, nil })
	suite, reporter := ginkgo.GinkgoConfiguration()
	suite.FailOnEmpty = true
	ginkgo.RunSpecs(t, "evidencekit", suite, reporter)
}

func prepare(t *testing.T) (*certify.Run, error) {
	words, err := argv.Split(*command)
	if err != nil && *command != "" {
		return nil, fmt.Errorf("-command: %w", err)
	}
	settings, err := flags.Settings(moduleRoot, words)
	if err != nil {
		return nil, err
	}
	if len(settings.Suites) == 0 {
		settings.Suites = []string{"verify"}
	}
	target, err := settings.Target(func(suites []string) (adapter.Implementation, func(), error) {
		host := builtin.Host{Dir: t.TempDir()}
		if slices.Contains(suites, "publish") || slices.Contains(suites, "packet") {
			host.Executable = filepath.Join(t.TempDir(), "evidencekit")
			if out, err := exec.Command("go", "build", "-o", host.Executable, "../cmd/evidencekit").CombinedOutput(); err != nil {
				return adapter.Implementation{}, nil, fmt.Errorf("building the reference: %w\n%s", err, out)
			}
		}
		return host.Implementation(suites)
	})
	if err != nil {
		return nil, err
	}
	t.Cleanup(target.Stop)
	return certify.NewRun(settings, target)
}
