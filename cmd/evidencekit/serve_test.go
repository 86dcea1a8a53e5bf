package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
)

// startServer runs `evidencekit serve` on a free loopback port, and gives its URL.
func startServer(t *testing.T, dir string, env ...string) (*exec.Cmd, string) {
	if runtime.GOOS == "windows" {
		t.Skip("the server is stopped by a POSIX signal")
	}
	g, server := NewWithT(t), exec.CommandContext(t.Context(), "evidencekit", "serve", "--log", "log.jsonl", "--listen", "127.0.0.1:0")
	server.Dir, server.Env = dir, append(os.Environ(), env...)
	stdout, _ := server.StdoutPipe()
	g.Expect(server.Start()).To(Succeed())
	t.Cleanup(func() { _ = server.Wait() })
	line, err := bufio.NewReader(stdout).ReadString('\n')
	g.Expect(line, err).To(HavePrefix("serving log.jsonl on http://127.0.0.1:"))
	return server, strings.TrimSpace(strings.TrimPrefix(line, "serving log.jsonl on"))
}

func TestServeIsCertifiedByItsURL(t *testing.T) {
	g, dir, keys := NewWithT(t), t.TempDir(), []string{"EVIDENCEKIT_API_KEY=a, \"key\" $1\n", "EVIDENCEKIT_ADMIN_KEY=admin"}
	_, url := startServer(t, dir, keys...)
	certify := func(env []string, args ...string) string {
		cmd := exec.Command("evidencekit", append([]string{"certify", "--suite", "api", "--url", url + "/v1/"}, args...)...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
		output, _ := cmd.CombinedOutput()
		return string(output) + cmd.ProcessState.String()
	}
	g.Expect(certify(keys, "--law", "api.proofs", "--law", "api.verify")).
		To(And(ContainSubstring("will write records to "+url+","), ContainSubstring("takes --allow-anchor"), HaveSuffix("exit status 0")))
	g.Expect(dir + "/log.jsonl.anchors/000001.checkpoint").NotTo(BeAnExistingFile())
	g.Expect(certify(keys, "--allow-anchor", "--api-profile", "evidencekit.chain.v1")).
		To(And(ContainSubstring("api hardened: conformant"), Not(ContainSubstring("skipped")), HaveSuffix("exit status 0")))
	g.Expect(certify([]string{"EVIDENCEKIT_API_KEY="})).To(And(ContainSubstring("set EVIDENCEKIT_API_KEY"), HaveSuffix("exit status 2")))
}

func TestAServersCertificateNamesTheServer(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	_, url := startServer(t, dir, "EVIDENCEKIT_API_KEY=")
	run := func(args ...string) (string, error) {
		cmd := exec.Command("evidencekit", args...)
		cmd.Dir = dir
		output, err := cmd.Output()
		return string(output), err
	}
	g.Expect(run("certify", "--suite", "api", "--law", "api.verify", "--url", url, "--out", "made")).
		To(HaveSuffix("evidencekit certificate rerun made --url " + url + "\n"))
	g.Expect(os.ReadFile(dir + "/made/report.html")).To(ContainSubstring("<title>" + url + ":"))
	g.Expect(run("certificate", "rerun", "made", "--url", url)).NotTo(ContainSubstring("in place of"))
	_, other := startServer(t, t.TempDir(), "EVIDENCEKIT_API_KEY=")
	g.Expect(run("certificate", "rerun", "made", "--url", other)).To(ContainSubstring("asked " + other + " in place of the recorded server, " + url))
}

func TestServeFinishesARequestBeforeItStops(t *testing.T) {
	g := NewWithT(t)
	server, url := startServer(t, t.TempDir(), "EVIDENCEKIT_API_KEY=")
	const body = `{"verifier_id":"vr/database.row.exists","completions":["done"],"ground_truth":{}}`
	address := strings.TrimPrefix(url, "http://")
	client, err := net.Dial("tcp", address)
	g.Expect(err).To(Succeed())
	defer func() { _ = client.Close() }()

	// "100 Continue" shows that the handler is waiting for the body.
	fmt.Fprintf(client, "POST /v1/verify HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", len(body))
	answers := bufio.NewReader(client)
	g.Expect(answers.ReadString('\n')).To(ContainSubstring("100 Continue"))
	g.Expect(server.Process.Signal(syscall.SIGTERM)).To(Succeed())
	g.Eventually(func() error {
		another, err := net.Dial("tcp", address)
		if err == nil {
			_ = another.Close()
		}
		return err
	}, "8s").ShouldNot(Succeed())

	fmt.Fprint(client, body)
	g.Expect(io.ReadAll(answers)).To(And(ContainSubstring("200 OK"), ContainSubstring("artifact_hash")))
	g.Expect(server.Wait()).To(Succeed())
}
