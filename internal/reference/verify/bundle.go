package verify

import (
	"context"
	"fmt"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/tree"
)

// Bundle is what the steps have learned so far of one directory.
type Bundle struct {
	*Verifier
	Ctx    context.Context
	Dir    string
	Report adapter.Report

	Root  *tree.Root
	Nodes tree.Nodes
	// Paths holds each member's normalised path, by its key in the manifest:
	// "task", "process.stdout", "verifiers.patch". An absent member has none.
	Paths map[string]string

	Manifest, Members                      canon.Object
	Receipt, Task, Reward, Snapshot, Trace canon.Object
	// Event is the trace's first event.
	Event   canon.Object
	Places  []episode.Place
	Subject episode.Subject
	Finding canon.Object
	Patch   *string
	// Evidence holds the stored evidence documents, by signal.
	Evidence map[string]canon.Object

	// Episode gathers what the receipt is derived from.
	Episode episode.Episode
	Derived canon.Object

	snapshotID func() string
}

func (b *Bundle) close() {
	if b.Root != nil {
		_ = b.Root.Close()
	}
}

func (b *Bundle) readJSON(path string) (any, error) {
	data, err := b.Root.ReadFile(path, episode.MaxJSON)
	if err != nil {
		return nil, err
	}
	value, err := b.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%q is not readable JSON: %w", path, err)
	}
	return value, nil
}

func (b *Bundle) readObject(path string) (canon.Object, error) {
	value, err := b.readJSON(path)
	object, ok := value.(canon.Object)
	if err == nil && !ok {
		err = fmt.Errorf("%q holds %s, not a JSON object", path, episode.Show(value))
	}
	return object, err
}

// stored is a part of the stored receipt that ought to be an object.
func (b *Bundle) stored(key string) canon.Object {
	object, _ := b.Receipt[key].(canon.Object)
	return object
}

// locate records where the manifest says that a member is.
func (b *Bundle) locate(member string, value any) error {
	name, ok := value.(string)
	if !ok {
		return fmt.Errorf("the manifest's members.%s is %s, not a path", member, episode.Show(value))
	}
	path, err := b.SafePath(name)
	if err != nil {
		return fmt.Errorf("the manifest's members.%s: %w", member, err)
	}
	b.Paths[member] = path
	return nil
}
