//go:build unix

package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/onsi/gomega"
)

// misbehaviour is a run of certify on a script, watched from outside.
type misbehaviour struct {
	*gomega.WithT
	cmd         *exec.Cmd
	dir, tmp    string
	out         strings.Builder
	processes   *os.File
	endOfParent func() error
}

// startMisbehaving has every process of the script hold a FIFO open, which reads to its end only once all are gone.
func startMisbehaving(t *testing.T, script string, flags ...string) *misbehaviour {
	m := &misbehaviour{WithT: gomega.NewWithT(t), dir: t.TempDir(), tmp: t.TempDir()}
	fifo := filepath.Join(m.dir, "alive")
	m.Expect(syscall.Mkfifo(fifo, 0o600)).To(gomega.Succeed())
	held, err := os.OpenFile(fifo, os.O_RDWR, 0)
	m.Expect(err).NotTo(gomega.HaveOccurred())
	m.processes, err = os.Open(fifo)
	m.Expect(err).NotTo(gomega.HaveOccurred())
	m.endOfParent = held.Close

	args := append([]string{"certify", "--json", "report.json", "--law", "conduct.read-only", "--law", "task.bindings"}, flags...)
	m.cmd = exec.Command("evidencekit", append(args, "--", "sh", "-c", `exec 9>alive; : > "$TMPDIR/litter"; `+script, "sh")...)
	m.cmd.Dir, m.cmd.Env, m.cmd.Stdout, m.cmd.Stderr = m.dir, append(os.Environ(), "TMPDIR="+m.tmp), &m.out, &m.out
	m.Expect(m.cmd.Start()).To(gomega.Succeed())
	return m
}

func (m *misbehaviour) expectCleanEnd(code int, message, inReport string) {
	_ = m.cmd.Wait()
	m.Expect(fmt.Sprint("exit ", m.cmd.ProcessState.ExitCode(), "\n", m.out.String())).To(gomega.And(
		gomega.HavePrefix("exit %d\n", code), gomega.ContainSubstring(message)))
	m.Expect(os.ReadFile(filepath.Join(m.dir, "report.json"))).To(gomega.ContainSubstring(inReport))
	m.Expect(os.ReadDir(m.tmp)).To(gomega.BeEmpty())
	gone := make(chan error, 1)
	go func() {
		err := m.endOfParent()
		_, readErr := io.Copy(io.Discard, m.processes)
		gone <- errors.Join(err, readErr, m.processes.Close())
	}()
	m.Eventually(gone, "20s").Should(gomega.Receive(gomega.Succeed()), "a process was left running")
}

func TestMisbehavingVerifiers(t *testing.T) {
	for name, c := range map[string]struct{ script, message, timeout string }{
		"always closed":          {`exit 0`, "Expected  mismatch\n  Observed  closed", ""},
		"always mismatch":        {`exit 1`, "Expected  closed\n  Observed  mismatch", ""},
		"hangs":                  {`sleep 600 & wait`, "it hung: no answer within 300ms", "300ms"},
		"floods":                 {`yes`, "it printed more than 16 MiB", ""},
		"leaves children":        {`sleep 600 >/dev/null 2>&1 & evidencekit "$@"`, "left processes running", ""},
		"prints a banner":        {`echo Verifier 2.0; evidencekit "$@"`, `one JSON report and nothing else, but it starts "Verifier 2.0`, ""},
		"contradicts its code":   {`evidencekit "$@"; exit 0`, "its report says mismatch, but its exit code 0 says closed", ""},
		"drops its report":       {`evidencekit "$@" >/dev/null && exec evidencekit "$@"`, "with no report, though it gave one", ""},
		"deletes the bundle":     {`evidencekit "$@"; code=$?; rm -rf "$2"; exit $code`, "Expected  the bundle is left as it was", ""},
		"locks the bundle's dir": {`chmod 0 "$2/evidence" "$2"; exit 1`, "Observed  mismatch", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var flags []string
			if c.timeout != "" {
				flags = []string{"--timeout", c.timeout}
			}
			startMisbehaving(t, c.script, flags...).expectCleanEnd(1, c.message, `"not-conformant"`)
		})
	}
}

func TestADaemonIsEndedWithTheRun(t *testing.T) {
	if _, err := exec.LookPath("setsid"); err != nil || runtime.GOOS != "linux" {
		t.Skip("a process that leaves its group is found only on Linux, and setsid starts one")
	}
	startMisbehaving(t, `setsid sleep 600 >/dev/null 2>&1 & exit 1`).expectCleanEnd(1, "FAIL honest.closes", `"not-conformant"`)
}

func TestInterrupt(t *testing.T) {
	m := startMisbehaving(t, `sleep 600 & echo >&9; wait`)
	m.Expect(m.processes.Read(make([]byte, 1))).To(gomega.Equal(1))
	m.Expect(m.cmd.Process.Signal(os.Interrupt)).To(gomega.Succeed())
	m.expectCleanEnd(2, "INTERRUPTED", `"interrupted": true`)
}
