package laws

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/matchers"
)

// audited is a published bundle as the kit has read it.
type audited struct {
	*evaluation
	dir, subject            string
	members, receipt, event canon.Object
	declared                []string
}

// audit demands that dir closes and is the described bundle. It reads the
// members itself, so a writer is judged even if its own verifier shares its flaw.
func (e *evaluation) audit(dir string) *audited {
	a := &audited{evaluation: e, dir: dir}
	manifest := e.parseObject("episode-bundle.json", a.read("the manifest", "episode-bundle.json"))
	a.members, _ = manifest["members"].(canon.Object)
	described := a.wanted("episode-bundle.json")
	e.agree("the manifest's episode_bundle_version", described["episode_bundle_version"], manifest["episode_bundle_version"])

	a.sameBytes("evidence/process/stdout.bin", "process", "stdout")
	a.sameBytes("evidence/process/stderr.bin", "process", "stderr")
	a.sameJSON("evidence/process/policy-violations.json", "process", "policy_violations")
	for _, flag := range []string{"stdout_truncated", "stderr_truncated"} {
		e.agree("the manifest's "+flag, canon.Get(described, "members", "process", flag), canon.Get(a.members, "process", flag))
	}
	a.sameRecord(canon.Finding, "evidence/finding.json", "finding")
	if _, patched := e.task.Want["evidence/candidate.patch"]; patched {
		a.sameBytes("evidence/candidate.patch", "patch")
	} else {
		e.agree("the manifest's members.patch", nil, a.members["patch"])
	}
	a.sameRecord(canon.Task, "task.json", "task")
	a.sameRecord(canon.Reward, "reward.json", "reward")
	a.sameRecord(canon.Snapshot, "snapshot.json", "snapshot")
	a.sameSubject()
	traceID := a.sameTrace()
	wantSignals, _ := canon.Get(described, "members", "verifiers").(canon.Object)
	for _, signal := range slices.Sorted(maps.Keys(wantSignals)) {
		a.sameJSON(wantSignals[signal].(string), "verifiers", signal)
	}
	gotSignals, _ := a.members["verifiers"].(canon.Object)
	e.agree("the number of members.verifiers", canon.Int(len(wantSignals)), canon.Int(len(gotSignals)))

	id := a.sameReceipt(traceID)
	e.agree("the manifest's episode_id", id, manifest["episode_id"])
	e.agree("the directory's name", id, filepath.Base(dir))
	e.Expect(dir).To(matchers.HaveExactTree(a.declared...))
	e.ownVerifierCloses(dir)
	return a
}

func (e *evaluation) ownVerifierCloses(dir string) {
	if e.impl.Verifier == nil {
		return
	}
	const expected = "the implementation's own verifier closes what it published"
	report := ask(e.trial, expected, func(ctx context.Context) (adapter.Report, error) { return e.impl.Verifier.VerifyEpisode(ctx, dir) })
	if report.Outcome != adapter.Closed {
		e.heard(report.Stderr)
		e.Expect(report).To(matchers.BeClosedReport(), expected)
	}
}

// read reads a regular file of the bundle, and never blocks on anything else.
func (a *audited) read(what string, name any) []byte {
	text, _ := name.(string)
	clean := path.Clean(strings.ReplaceAll(text, `\`, "/"))
	if text == "" || !filepath.IsLocal(clean) {
		a.failf("expected: the manifest gives a path for %s\nobserved: %s", what, publishShow(name))
	}
	full := filepath.Join(a.dir, clean)
	if info, err := os.Lstat(full); err != nil || !info.Mode().IsRegular() {
		a.failf("expected: %s, in a whole bundle at %s\nobserved: there is no regular file %q", what, a.dir, clean)
	}
	data, err := os.ReadFile(full)
	if err != nil {
		a.failf("expected: %s is readable\nobserved: %v", what, err)
	}
	a.declared = append(a.declared, clean)
	return data
}

// member follows the manifest, since a writer may put a member anywhere.
func (a *audited) member(keys ...string) (what string, data []byte) {
	what = "the published " + strings.Join(keys, ".")
	return what, a.read(what, canon.Get(a.members, keys...))
}

func (a *audited) wanted(name string) canon.Object {
	return a.parseObject("the described "+name, []byte(a.task.Want[name]))
}

func (a *audited) sameBytes(name string, keys ...string) {
	what, data := a.member(keys...)
	a.sameText(what, a.task.Want[name], string(data))
}

func (a *audited) sameText(what, want, got string) {
	if got != want {
		a.failf("expected: %s is the %d bytes %.300q\nobserved: the %d bytes %.300q", what, len(want), want, len(got), got)
	}
}

func (a *audited) sameJSON(name string, keys ...string) {
	what, data := a.member(keys...)
	a.agree(what, a.parse(name, []byte(a.task.Want[name])), a.parse(what, data))
}

func (a *audited) sameRecord(kind canon.Kind, name, member string) {
	what, data := a.member(member)
	record := a.parseObject(what, data)
	a.agree(what, kind.Sealed(a.wanted(name)), kind.Sealed(record))
	a.identify(what, kind, record)
}

// identify returns a record's id, which it may leave undeclared.
func (a *audited) identify(what string, kind canon.Kind, record canon.Object) string {
	id := canon.Encoder(canon.Append).RecordID(kind, record)
	if declared := record[kind.Key]; declared != nil {
		a.agree(what+"."+kind.Key, id, declared)
	}
	return id
}

func (a *audited) sameSubject() {
	a.subject, _ = a.members["subject"].(string)
	snapshot := a.wanted("snapshot.json")
	files, _ := snapshot["files"].(canon.Object)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		what := fmt.Sprintf("the published subject's %q", name)
		a.sameText(what, a.task.Want["subject/"+name], string(a.read(what, a.subject+"/"+name)))
		if sealed, ok := canon.Get(snapshot, "file_modes", name).(string); ok {
			a.hasMode(name, sealed)
		}
	}
}

func (a *audited) hasMode(name, want string) {
	info, err := os.Lstat(filepath.Join(a.dir, a.subject, name))
	a.must(err)
	if got := fmt.Sprintf("%04o", info.Mode().Perm()); got != want {
		a.failf("expected: the published subject's %q has mode %s\nobserved: %s", name, want, got)
	}
}

// sameTrace leaves the digests of the agent's files to publish.trace.
func (a *audited) sameTrace() (id string) {
	what, data := a.member("trace")
	trace, described := a.parseObject(what, data), a.wanted("evidence/trace.json")
	a.agree(what+".trace_version", described["trace_version"], trace["trace_version"])
	events, _ := trace["events"].([]any)
	a.agree("the number of events in "+what, canon.Int(1), canon.Int(len(events)))
	a.event, _ = events[0].(canon.Object)
	for _, key := range []string{"command", "cwd", "environment_keys", "exit_code", "stdout_digest", "stderr_digest", "policy_violations_digest"} {
		a.agree(what+"'s "+key, canon.Get(described["events"].([]any)[0], key), a.event[key])
	}
	return a.identify(what, canon.Trace, trace)
}

func (a *audited) sameReceipt(traceID string) (id string) {
	what, data := a.member("receipt")
	a.receipt = a.parseObject(what, data)
	want := canon.Episode.Sealed(a.wanted("receipt.json"))
	want["trace_id"] = traceID
	if !takesPlatform(a.evaluator) {
		want["execution_facts"].(canon.Object)["platform"] = canon.Get(a.receipt, "execution_facts", "platform")
	}
	a.agree(what, want, canon.Episode.Sealed(a.receipt))
	id = a.identify(what, canon.Episode, a.receipt)
	a.agree(what+".episode_id", id, a.receipt["episode_id"])
	return id
}

func (e *evaluation) parse(what string, data []byte) any {
	value, err := canon.Parse(data)
	if err != nil {
		e.failf("expected: %s is strict JSON\nobserved: %v", what, err)
	}
	return value
}

func (e *evaluation) parseObject(what string, data []byte) canon.Object {
	object, ok := e.parse(what, data).(canon.Object)
	if !ok {
		e.failf("expected: %s is a JSON object\nobserved: %.100q", what, data)
	}
	return object
}

// agree fails the case at the innermost place where two JSON values differ.
func (e *evaluation) agree(what string, want, got any) {
	if reflect.DeepEqual(want, got) {
		return
	}
	wantObject, _ := want.(canon.Object)
	gotObject, _ := got.(canon.Object)
	if wantObject != nil && gotObject != nil {
		for _, key := range slices.Concat(slices.Sorted(maps.Keys(wantObject)), slices.Sorted(maps.Keys(gotObject))) {
			e.agree(what+"."+key, wantObject[key], gotObject[key])
		}
	}
	e.failf("expected: %s is %s\nobserved: %s", what, publishShow(want), publishShow(got))
}

func publishShow(value any) string { return fmt.Sprintf("%.1200s", canon.Append(nil, value)) }
