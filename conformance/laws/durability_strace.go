package laws

import (
	"context"
	"encoding/hex"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/internal/proc"
)

// The system calls that are watched, by what they do.
const (
	straceCreates = "open,openat,openat2,creat,mkdir,mkdirat"
	straceWrites  = "write,pwrite64,writev,pwritev,pwritev2"
	straceSyncs   = "fsync,fdatasync"
	straceRenames = "rename,renameat,renameat2"
)

// traceable are the needs of a case that runs the evaluator under strace.
func traceable() []capability {
	return []capability{evaluatorIsProcess(), {name: "strace", missing: func(t *trial) string {
		if _, err := exec.LookPath("strace"); err != nil {
			return "it needs strace, which is not installed"
		}
		ctx, cancel := context.WithTimeout(t.ctx, DefaultTimeout)
		defer cancel()
		stderr := proc.Buffer{Limit: 200}
		probe := []string{"strace", "-f", "-y", "-o", os.DevNull, "-e", "trace=?fsync", "-e", "inject=?fsync:signal=KILL", "/bin/sh", "-c", ":"}
		result, err := proc.Run(ctx, proc.Spec{Argv: probe, Stderr: &stderr})
		return unless(err == nil && result.ExitCode == 0, "it needs strace, which cannot trace here: "+strings.TrimSpace(string(stderr.Bytes)))
	}}}
}

// straceSet names calls for strace, which is to ignore those that this architecture lacks.
func straceSet(calls string) string { return "?" + strings.ReplaceAll(calls, ",", ",?") }

// tracedCall is one system call of the evaluator or of a process that it started.
type tracedCall struct {
	name string
	// nth counts the calls of this name in its thread, as strace's when= does.
	nth int
	// paths are the files that it names, by descriptor or by name.
	paths []string
	text  string
	ok    bool
	// began and ended are lines of the trace, between which other threads may have run.
	began, ended int
}

func (c tracedCall) is(calls string) bool { return slices.Contains(strings.Split(calls, ","), c.name) }

func (c tracedCall) touches(dir string) bool {
	return slices.ContainsFunc(c.paths, func(path string) bool { return path == dir || strings.HasPrefix(path, dir+"/") })
}

// traced runs the evaluation under strace. The error is the evaluator's.
func (e *evaluation) traced(calls string, options ...string) ([]tracedCall, adapter.EvalResult, error) {
	log := e.path("strace.log")
	wrapper := slices.Concat([]string{"strace", "-f", "-qq", "-y", "-xx", "-s", "0", "-o", log, "-e", "trace=" + straceSet(calls)}, options, []string{"--"})
	// Tracing slows a program down many times over.
	result, err := watch(e.ctx, 3*e.timeout, e.under(wrapper...).call)
	e.heard(result.Message)
	text, unread := os.ReadFile(log)
	e.must(unread)
	return parseStrace(string(text), e.request.Output), result, err
}

// parseStrace reads the output of `strace -f -y -xx`. A relative name with no directory descriptor is taken to start at base.
func parseStrace(log, base string) []tracedCall {
	line := regexp.MustCompile(`^(\d+) +(?:(\w+)\(|<\.\.\. (\w+) resumed>)(.*)`)
	var calls []tracedCall
	counts, unfinished := map[[2]string]int{}, map[string]int{}
	for i, text := range strings.Split(log, "\n") {
		switch m := line.FindStringSubmatch(text); {
		case m == nil:
		case m[2] != "":
			counts[[2]string{m[1], m[2]}]++
			unfinished[m[1]] = len(calls)
			calls = append(calls, tracedCall{name: m[2], nth: counts[[2]string{m[1], m[2]}], text: m[4], began: i, ended: i})
		default:
			if at, ok := unfinished[m[1]]; ok {
				calls[at].text, calls[at].ended = calls[at].text+m[4], i
			}
		}
	}
	succeeded, name := regexp.MustCompile(`\) += \d`), regexp.MustCompile(`([<"])((?:\\x[0-9a-f]{2})+)`)
	for i := range calls {
		c, dir := &calls[i], base
		c.ok = succeeded.MatchString(c.text)
		byName := c.is(straceCreates) || c.is(straceRenames)
		for _, m := range name.FindAllStringSubmatch(c.text, -1) {
			raw, _ := hex.DecodeString(strings.ReplaceAll(m[2], `\x`, ""))
			switch path := string(raw); {
			case m[1] == "<" && byName:
				dir = path
			case filepath.IsAbs(path):
				c.paths = append(c.paths, filepath.Clean(path))
			case byName:
				c.paths = append(c.paths, filepath.Join(dir, path))
			}
		}
	}
	return calls
}
