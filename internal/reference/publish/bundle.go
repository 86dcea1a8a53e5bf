package publish

import (
	"bytes"
	"context"
	"io"
	"strings"
	"time"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/tree"
)

// Bundle is the content of an episode bundle.
type Bundle struct {
	Receipt, Task, Reward, Snapshot, Trace, Finding canon.Object
	Subject                                         *episode.Subject
	// Patch is nil when there is none.
	Patch *string
	// Evidence holds each evidence signal's document.
	Evidence       map[string]canon.Object
	Stdout, Stderr io.Reader
	Violations     []string
}

// ID is the episode's id, and the name of its directory.
func (b Bundle) ID() string { return b.Receipt["episode_id"].(string) }

func (b Bundle) write(ctx context.Context, to *tree.Writer) error {
	err := to.Mkdir("subject")
	if err == nil {
		err = b.Subject.Copy(ctx, to, "subject/")
	}
	put := func(path string, content io.Reader) string {
		if err == nil {
			err = to.Copy(path, 0o644, content)
		}
		return path
	}
	// What an agent or a plug-in wrote may be deep and wide, and indenting it would multiply its size.
	putUnbounded := func(path string, doc any) string {
		if compact := canon.Append(nil, doc); len(compact) > 128<<10 {
			return put(path, bytes.NewReader(compact))
		}
		return put(path, indented(doc))
	}
	verifiers := canon.Object{}
	for _, signal := range episode.Keys(b.Evidence) {
		verifiers[signal] = putUnbounded("evidence/verifiers/"+signal+".json", b.Evidence[signal])
	}
	process := canon.Get(b.Receipt, "execution_facts", "agent_process")
	members := canon.Object{
		"receipt":   put("receipt.json", indented(b.Receipt)),
		"task":      put("task.json", indented(b.Task)),
		"reward":    put("reward.json", indented(b.Reward)),
		"snapshot":  put("snapshot.json", indented(b.Snapshot)),
		"subject":   "subject",
		"trace":     put("evidence/trace.json", indented(b.Trace)),
		"finding":   putUnbounded("evidence/finding.json", b.Finding),
		"patch":     nil,
		"verifiers": verifiers,
		"process": canon.Object{
			"stdout":            put("evidence/process/stdout.bin", b.Stdout),
			"stderr":            put("evidence/process/stderr.bin", b.Stderr),
			"policy_violations": put("evidence/process/policy-violations.json", indented(canon.List(b.Violations...))),
			"stdout_truncated":  canon.Get(process, "stdout_truncated"),
			"stderr_truncated":  canon.Get(process, "stderr_truncated"),
		},
	}
	if b.Patch != nil {
		members["patch"] = put("evidence/candidate.patch", strings.NewReader(*b.Patch))
	}
	put(episode.Manifest, indented(canon.Object{
		"episode_bundle_version": episode.BundleVersion, "episode_id": b.ID(), "created_at": time.Now().UTC().Format(time.RFC3339), "members": members,
	}))
	return err
}

func indented(doc any) io.Reader { return bytes.NewReader(canon.Indent(doc)) }
