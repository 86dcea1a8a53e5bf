package task

import (
	"cmp"
	"context"
	"fmt"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/tree"
)

// Interpret reads the plan, the policy and the snapshot's files out of the documents.
func (t *Task) Interpret() (err error) {
	if t.Plan, err = episode.ReadPlan(t.Spec.Doc, t.Reward.Doc); err != nil {
		return err
	}
	if t.Policy, err = readPolicy(t.Spec); err != nil {
		return err
	}
	t.Subject.Files, err = episode.ReadSnapshot(t.Snapshot.Doc, episode.SafePath)
	return err
}

// CheckSignals holds if every signal id is legal, and so is safe as a file name.
func (t *Task) CheckSignals() error {
	for _, place := range t.Plan.Places() {
		for _, signal := range place.Signals {
			if !episode.LegalSignal(signal) {
				return episode.IllegalSignal(signal, place.Name)
			}
		}
	}
	return nil
}

// CheckIDs holds if each id that a record declares for itself is right.
func (t *Task) CheckIDs() error {
	for _, record := range t.records() {
		if declared, id := record.Doc[record.Kind.Key], record.ID(); declared != nil && declared != id {
			return t.stale(fmt.Errorf("%s declares the %s %s, but its content hashes to %s", record.Path, record.Kind.Key, episode.Show(declared), id))
		}
	}
	return nil
}

// CheckBindings holds if the task names this reward and this snapshot.
func (t *Task) CheckBindings() error {
	binds := func(record Record, keys ...string) error {
		if named, id := canon.Get(t.Spec.Doc, keys...), record.ID(); named != id {
			return t.stale(fmt.Errorf("%s names the %s %s, but %s is %s", t.Spec.Path, record.Kind.Key, episode.Show(named), record.Path, id))
		}
		return nil
	}
	return cmp.Or(binds(t.Reward, "reward_id"), binds(t.Snapshot, "subject", "snapshot_id"))
}

// CheckSubject holds if the subject, less its exclusions, is exactly what the snapshot seals.
func (t *Task) CheckSubject(ctx context.Context) error {
	paths, err := t.listSubject()
	if err != nil {
		return err
	}
	present := make(map[string]bool, len(paths))
	for _, path := range paths {
		if _, present[path] = t.Subject.Find(path); !present[path] {
			return t.stale(fmt.Errorf("the subject holds %q, which %s does not list", path, t.Snapshot.Path))
		}
	}
	for _, file := range t.Subject.Files {
		if !present[file.Path] {
			return t.stale(fmt.Errorf("%s lists %q, which the subject lacks or the exclusions leave out", t.Snapshot.Path, file.Path))
		}
	}
	if err := t.Subject.Check(ctx); err != nil {
		return cmp.Or(ctx.Err(), t.stale(fmt.Errorf("the subject's %w", err)))
	}
	return nil
}

// listSubject lists, in order, the regular files that no exclusion matches. Any other kind of node is refused, excluded or not.
func (t *Task) listSubject() ([]string, error) {
	nodes, err := t.Subject.Root.Walk()
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, path := range episode.Keys(nodes) {
		switch kind := nodes[path]; {
		case kind.IsDir():
		case !kind.IsRegular():
			return nil, fmt.Errorf("the subject's %q is %s; a subject holds only regular files", path, tree.Describe(kind))
		case !matchAny(t.exclusions, path):
			paths = append(paths, path)
		}
	}
	return paths, nil
}

func (t *Task) stale(err error) error {
	return fmt.Errorf("%w; if you meant the change, run `evidencekit task seal %s`", err, t.dir)
}
