package task

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/proc"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/tree"
	"github.com/evidencekit/evidencekit/internal/scratch"
)

// Starter holds the choices for a new task.
type Starter struct {
	// Subject is the directory to copy.
	Subject    string
	Objective  string
	Exclusions []string
	// Tests holds the argv of each test command.
	Tests [][]string
}

// Init writes a sealed task, with a sample agent, into dir, which must be absent or empty.
func (s Starter) Init(ctx context.Context, dir string) (_ Sealed, err error) {
	entries, err := os.ReadDir(dir)
	existed := !errors.Is(err, fs.ErrNotExist)
	if existed && (err != nil || len(entries) > 0) {
		return Sealed{}, fmt.Errorf("%s exists and is not an empty directory; nothing was written", dir)
	}
	s.Exclusions = append([]string{".git", ".git/*", "*/.git", "*/.git/*"}, s.Exclusions...)
	from, err := tree.Open(s.Subject)
	if err != nil {
		return Sealed{}, fmt.Errorf("the subject must be a directory: %w", err)
	}
	defer func() { _ = from.Close() }()
	paths, err := s.list(from)
	if err != nil {
		return Sealed{}, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return Sealed{}, err
	}
	documents := s.documents()
	defer func() {
		if err == nil {
			return
		}
		for _, name := range append(episode.Keys(documents), "subject") {
			_ = scratch.Remove(filepath.Join(dir, name))
		}
		if !existed {
			_ = os.Remove(dir)
		}
	}()
	to := tree.NewWriter(dir)
	if err := copyFiles(ctx, from, paths, to); err != nil {
		return Sealed{}, err
	}
	documents["agent.json"] = sampleAgent(from, paths)
	for name, doc := range documents {
		if err := to.Copy(name, 0o644, bytes.NewReader(canon.Indent(doc))); err != nil {
			return Sealed{}, err
		}
	}
	return Seal(ctx, dir)
}

func (s Starter) list(from *tree.Root) ([]string, error) {
	nodes, err := from.Walk()
	if err != nil {
		return nil, err
	}
	paths := slices.DeleteFunc(episode.Keys(nodes), func(path string) bool { return nodes[path].IsDir() || matchAny(s.Exclusions, path) })
	for _, path := range paths {
		if !nodes[path].IsRegular() {
			return nil, fmt.Errorf("the subject's %q is %s, which a snapshot cannot hold; leave it out with --exclude", path, tree.Describe(nodes[path]))
		}
		if err := sealable(path); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// copyFiles keeps of each mode only whether the owner may execute the file, as git does.
func copyFiles(ctx context.Context, from *tree.Root, paths []string, to *tree.Writer) error {
	for _, path := range paths {
		file, err := from.Open(path)
		if err != nil {
			return err
		}
		mode := uint32(0o644)
		if file.Mode&0o100 != 0 {
			mode = 0o755
		}
		if err := errors.Join(to.Copy("subject/"+path, mode, file), file.Close(), ctx.Err()); err != nil {
			return err
		}
	}
	return to.Mkdir("subject")
}

func (s Starter) documents() map[string]canon.Object {
	const substrate = "residency.repository.v1"
	scored := func(contract string, weight float64) canon.Object {
		return canon.Object{"verifier": "residency." + contract + ".v1", "weight": canon.Float(weight)}
	}
	weights := canon.Object{"citations": scored("citations", 0.25), "finding_completeness": scored("finding", 0.25), "patch": scored("patch", 0.5)}
	spec := canon.Object{
		"task_spec_version": "traaviis.task.v1", "substrate_profile": substrate,
		"instructions": canon.Object{"objective": s.Objective}, "termination": canon.Object{"mode": "one_shot"},
		"agent_run_policy": canon.Object{
			"policy_version": "traaviis.agent-run-policy.v1", "network": "unrestricted", "environment": canon.Object{},
			"timeout_seconds": canon.Int(3600), "max_output_bytes": canon.Int(defaultMaxOutput), "allowed_exit_codes": []any{canon.Int(0)},
			"writable_paths": canon.List("."), "result_path": "result.json", "patch_path": "candidate.patch",
		},
	}
	var commands []any
	for _, argv := range s.Tests {
		commands = append(commands, canon.Object{"argv": canon.List(argv...), "cwd": ".", "timeout_seconds": canon.Int(600)})
	}
	if commands != nil {
		spec["test_plan"] = canon.Object{"commands": commands, "run_policy": canon.Object{"environment": canon.Object{}}}
		weights["patch"], weights["tests"] = scored("patch", 0.25), scored("tests", 0.25)
	}
	spec["verifier_plan"] = canon.Object{"required": canon.List(episode.Keys(weights)...), "not_applicable": canon.List(episode.PseudoSignals...)}
	return map[string]canon.Object{
		manifest:      {"eval_bundle_version": version},
		"task.json":   spec,
		"reward.json": {"reward_spec_version": "traaviis.reward.v1", "substrate_profile": substrate, "aggregation": "terminal", "signals": weights, "caps": []any{}},
		"snapshot.json": {
			"snapshot_version": "residency.snapshot.v1", "base_revision": nil, "visible_config": canon.Object{},
			"exclusions": canon.List(s.Exclusions...), "binary_paths": []any{}, "file_modes": canon.Object{},
		},
	}
}

// sampleAgent shows what an agent must leave: it cites the first line of a file, and proposes a new file.
func sampleAgent(from *tree.Root, paths []string) canon.Object {
	citations := []any{}
	for _, path := range paths {
		if line, ok := firstLine(from, path); ok {
			citations = append(citations, canon.Object{"path": path, "start_line": canon.Int(1), "end_line": canon.Int(1), "quote": line})
			break
		}
	}
	result := canon.Append(nil, canon.Object{"finding": canon.Object{"summary": "The sample agent read one line.", "citations": citations}})
	patch := []string{"--- /dev/null", "+++ b/sample-agent.txt", "@@ -0,0 +1 @@", "+Replace agent.json with your own agent."}
	script := `printf '%s\n' "$1" > result.json; printf '%s\n' ` + proc.Quote(patch...) + " > candidate.patch"
	return canon.Object{"command": canon.List("/bin/sh", "-c", script, "sample-agent", string(result))}
}

// firstLine is false unless the file is short text.
func firstLine(from *tree.Root, path string) (string, bool) {
	file := episode.File{Path: path}
	var text []byte
	err := (&episode.Subject{Root: from}).Read(file, func(content io.Reader) (err error) {
		text, err = bufio.NewReaderSize(io.TeeReader(content, refuseNUL{}), 1<<16).Peek(1 << 16)
		return err
	})
	line, _, _ := strings.Cut(string(text), "\n")
	return line, errors.Is(err, io.EOF) && len(line) <= 200
}
