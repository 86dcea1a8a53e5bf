// Package task reads, checks, starts and seals task directories, the input of an evaluation.
package task

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/launch"
	"github.com/evidencekit/evidencekit/internal/reference/tree"
)

const (
	manifest = "bundle.json"
	version  = "traaviis.eval-bundle.v1"
)

var encode = canon.Encoder(canon.Append)

// Task is an open task directory.
type Task struct {
	Spec, Reward, Snapshot Record
	// Plan, Policy and the subject's files are set by Interpret.
	Plan    *episode.Plan
	Policy  Policy
	Subject episode.Subject

	dir        string
	root       *tree.Root
	subjectDir string
	agentFile  string
	exclusions []string
}

// Record is one of the three documents that have an id.
type Record struct {
	Kind canon.Kind
	// Path is where it lies in the directory.
	Path string
	Doc  canon.Object
}

// ID is what the record's content hashes to.
func (r Record) ID() string { return encode.RecordID(r.Kind, r.Doc) }

// Open reads the documents, and refuses a symlink on any member's path. Close the task afterwards.
func Open(dir string) (*Task, error) {
	root, err := tree.Open(dir)
	if err != nil {
		return nil, fmt.Errorf("no task directory: %w", err)
	}
	t := &Task{dir: dir, root: root, Spec: Record{Kind: canon.Task}, Reward: Record{Kind: canon.Reward}, Snapshot: Record{Kind: canon.Snapshot}}
	if err := t.open(); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Close releases the directory.
func (t *Task) Close() {
	_ = t.root.Close()
	if t.Subject.Root != nil {
		_ = t.Subject.Root.Close()
	}
}

func (t *Task) records() []*Record { return []*Record{&t.Snapshot, &t.Reward, &t.Spec} }

func (t *Task) open() error {
	members, err := t.read(manifest)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s holds no %s, so it is not a task directory; `evidencekit task init` starts one", t.dir, manifest)
	}
	if err != nil {
		return err
	}
	f := episode.Fields{File: manifest}
	if declared := members["eval_bundle_version"]; declared != version {
		f.Failf("eval_bundle_version is %s, and only %q is known here", episode.Show(declared), version)
	}
	locate := func(member, fallback string) string { return readPath(&f, members[member], member, fallback) }
	t.Spec.Path, t.Reward.Path, t.Snapshot.Path = locate("task", "task.json"), locate("reward", "reward.json"), locate("snapshot", "snapshot.json")
	if t.subjectDir, t.agentFile = locate("subject", "subject"), locate("agent", "agent.json"); f.Err != nil {
		return f.Err
	}
	for _, record := range t.records() {
		if record.Doc, err = t.read(record.Path); err != nil {
			return err
		}
	}
	f.File = t.Snapshot.Path
	if t.exclusions = f.Strings(t.Snapshot.Doc["exclusions"], "exclusions"); f.Err != nil {
		return f.Err
	}
	if err := t.require(t.subjectDir, fs.ModeDir); err != nil {
		return err
	}
	t.Subject.Root, err = tree.Open(filepath.Join(t.dir, t.subjectDir))
	return err
}

func readPath(f *episode.Fields, value any, name, fallback string) string {
	if value == nil {
		return fallback
	}
	safe, err := episode.SafePath(f.String(value, name))
	if err != nil {
		f.Failf("%s: %w", name, err)
	}
	return safe
}

// require holds if name is a node of that type, reached without a symlink.
func (t *Task) require(name string, want fs.FileMode) error {
	if parent := path.Dir(name); parent != "." {
		if err := t.require(parent, fs.ModeDir); err != nil {
			return err
		}
	}
	info, err := os.Lstat(filepath.Join(t.dir, name))
	if err != nil {
		return err
	}
	return tree.Nodes{name: info.Mode().Type()}.Require(name, want)
}

func (t *Task) read(name string) (canon.Object, error) {
	if err := t.require(name, 0); err != nil {
		return nil, err
	}
	data, err := t.root.ReadFile(name, episode.MaxJSON)
	if err != nil {
		return nil, err
	}
	return ParseObject(name, data)
}

// ParseObject reads a document that a user wrote, and names it in errors.
func ParseObject(name string, data []byte) (canon.Object, error) {
	value, err := canon.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s is not readable JSON: %w", name, err)
	}
	object, ok := value.(canon.Object)
	if !ok {
		return nil, fmt.Errorf("%s holds %s, not a JSON object", name, episode.Show(value))
	}
	return object, nil
}

// Agent is the argv that the task's agent file gives.
func (t *Task) Agent() ([]string, error) {
	doc, err := t.read(t.agentFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("no agent: give its command after --, or as {\"command\": […]} in %s", t.agentFile)
	}
	if err != nil {
		return nil, err
	}
	f := episode.Fields{File: t.agentFile}
	argv := launch.ReadArguments(&f, doc["command"], "command")
	if len(argv) == 0 {
		f.Failf("command is missing or empty")
	}
	return argv, f.Err
}
