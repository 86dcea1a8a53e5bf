package evaluate

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/launch"
)

// Changes are the trace's four maps, from a path to a digest or, in Modes, the new mode.
type Changes struct{ Created, Modified, Deleted, Modes canon.Object }

// findChanges compares the scan with the snapshot, whose digests are those of the bytes that the agent was given.
func findChanges(r *Run) error {
	c := Changes{canon.Object{}, canon.Object{}, canon.Object{}, canon.Object{}}
	touched := func(path string) string {
		if !r.Task.Policy.Writable(path) {
			r.Violations = append(r.Violations, recorded(path))
		}
		return recorded(path)
	}
	for path, now := range r.Left.Files {
		before, existed := r.Task.Subject.Find(path)
		if !existed {
			c.Created[touched(path)] = now.Digest
			continue
		}
		if now.Digest != before.Digest {
			c.Modified[touched(path)] = now.Digest
		}
		if now.Mode != before.Mode {
			c.Modes[path] = fmt.Sprintf("%04o", now.Mode)
		}
	}
	for _, before := range r.Task.Subject.Files {
		if _, remains := r.Left.Files[before.Path]; !remains {
			c.Deleted[touched(before.Path)] = before.Digest
		}
	}
	for _, path := range r.Left.Special {
		touched(path)
	}
	for _, path := range r.Left.Unseen {
		r.Violations = append(r.Violations, recorded(path))
	}
	slices.Sort(r.Violations)
	r.Changes, r.Violations = c, slices.Compact(r.Violations)
	return nil
}

func recorded(path string) string {
	if utf8.ValidString(path) {
		return path
	}
	return "/undecodable-name.v1:" + hex.EncodeToString([]byte(path))
}

func buildTrace(r *Run) error {
	encode := r.Evaluator.Verifier.Encode
	var keys []string
	for _, entry := range r.Task.Policy.Env {
		key, _, _ := strings.Cut(entry, "=")
		keys = append(keys, key)
	}
	var code any
	if exit := r.Episode.Process.ExitCode; exit != nil {
		code = canon.Int(*exit)
	}
	r.Trace = canon.Object{"trace_version": "residency.trace.v1", "events": []any{canon.Object{
		"command":                   canon.List(launch.Shorten(r.Request.Agent)...),
		"cwd":                       ".",
		"environment_keys":          canon.List(keys...),
		"exit_code":                 code,
		"stdout_digest":             r.Stdout.digest(),
		"stderr_digest":             r.Stderr.digest(),
		"result_file_digest":        cmp.Or(r.Left.Files[r.Task.Policy.ResultPath].Digest, canon.Digest(nil)),
		"files_created_digest":      encode.Digest(r.Changes.Created),
		"files_modified_digest":     encode.Digest(r.Changes.Modified),
		"files_deleted_digest":      encode.Digest(r.Changes.Deleted),
		"file_modes_changed_digest": encode.Digest(r.Changes.Modes),
		"policy_violations_digest":  encode.Digest(canon.List(r.Violations...)),
	}}}
	r.Episode.TraceID = encode.RecordID(canon.Trace, r.Trace)
	r.Trace["trace_id"] = r.Episode.TraceID
	return nil
}
