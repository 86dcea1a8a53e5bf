package task

import (
	"slices"
	"strings"
	"time"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/launch"
)

const defaultMaxOutput = 4 << 20

// Policy is the task's agent_run_policy, with the defaults filled in.
type Policy struct {
	// Env holds NAME=VALUE, in name order and without PATH.
	Env []string
	// Timeout is nil for none.
	Timeout               *time.Duration
	MaxOutput             int64
	WritablePaths         []string
	ResultPath, PatchPath string
}

func readPolicy(spec Record) (Policy, error) {
	const name = "agent_run_policy"
	f := &episode.Fields{File: spec.Path}
	source := f.Object(spec.Doc[name], name)
	policy := Policy{
		Env:           launch.ReadPolicy(f, source, name),
		Timeout:       launch.ReadTimeout(f, source["timeout_seconds"], name+".timeout_seconds"),
		MaxOutput:     defaultMaxOutput,
		WritablePaths: []string{"."},
		ResultPath:    readPath(f, source["result_path"], name+".result_path", "result.json"),
		PatchPath:     readPath(f, source["patch_path"], name+".patch_path", "candidate.patch"),
	}
	if policy.Timeout != nil && *policy.Timeout == 0 {
		f.Failf("%s.timeout_seconds must be above 0; leave it out for no limit", name)
	}
	if value := source["max_output_bytes"]; value != nil {
		number, _ := value.(canon.Number)
		limit, whole := number.Int()
		if policy.MaxOutput = int64(limit); number == "" || !whole || limit < 0 {
			f.Failf("%s.max_output_bytes is %s, not a count of bytes", name, episode.Show(value))
		}
	}
	if value := source["writable_paths"]; value != nil {
		policy.WritablePaths = f.Strings(value, name+".writable_paths")
	}
	return policy, f.Err
}

// Writable reports whether the agent may create, change or delete the file at path.
func (p Policy) Writable(path string) bool {
	return slices.ContainsFunc(p.WritablePaths, func(entry string) bool {
		return entry == "." || entry == "./" || strings.HasSuffix(entry, "/") && strings.HasPrefix(path, entry) || Match(entry, path)
	})
}
