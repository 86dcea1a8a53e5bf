package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/tree"
)

func readMembers(b *Bundle) error {
	f := episode.Fields{File: "the manifest"}
	process := f.Object(b.Members["process"], "members.process")
	b.Episode.Process.StdoutTruncated = f.Bool(process["stdout_truncated"], "members.process.stdout_truncated")
	b.Episode.Process.StderrTruncated = f.Bool(process["stderr_truncated"], "members.process.stderr_truncated")
	verifiers := f.Object(b.Members["verifiers"], "members.verifiers")
	err := f.Err
	for _, member := range []string{"finding", "patch"} {
		if b.Members[member] != nil {
			err = cmp.Or(err, b.locate(member, b.Members[member]))
		}
	}
	for _, member := range []string{"stdout", "stderr", "policy_violations"} {
		err = cmp.Or(err, b.locate("process."+member, process[member]))
	}
	for _, signal := range episode.Keys(verifiers) {
		err = cmp.Or(err, b.locate("verifiers."+signal, verifiers[signal]))
	}
	return err
}

// checkDeclaredFiles takes each declared file out of Nodes, which leaves the undeclared ones.
func checkDeclaredFiles(b *Bundle) error {
	for _, member := range episode.Keys(b.Paths) {
		path := b.Paths[member]
		if err := b.Nodes.Require(path, 0); err != nil {
			return fmt.Errorf("%w (the manifest's members.%s)", err, member)
		}
		if inner, inside := strings.CutPrefix(path, b.Subject.Prefix); inside {
			if _, sealed := b.Subject.Find(inner); !sealed {
				return fmt.Errorf("%q lies in the subject, and the snapshot does not list it", path)
			}
		}
	}
	for _, file := range b.Subject.Files {
		path := b.Subject.Prefix + file.Path
		if err := b.Nodes.Require(path, 0); err != nil {
			return fmt.Errorf("%w (a file of the snapshot)", err)
		}
		delete(b.Nodes, path)
	}
	for _, path := range b.Paths {
		delete(b.Nodes, path)
	}
	delete(b.Nodes, episode.Manifest)
	return nil
}

func checkUndeclaredNodes(b *Bundle) error {
	var extra []string
	for path, kind := range b.Nodes {
		if !kind.IsDir() {
			extra = append(extra, path)
		}
	}
	if len(extra) == 0 {
		return nil
	}
	first, more := slices.Min(extra), ""
	if len(extra) > 1 {
		more = fmt.Sprintf(", like %d more", len(extra)-1)
	}
	return fmt.Errorf("%q is %s that neither the manifest nor the snapshot declares%s", first, tree.Describe(b.Nodes[first]), more)
}

func (b *Bundle) declaredEvidence() []string {
	verifiers, _ := b.Members["verifiers"].(canon.Object)
	return episode.Keys(verifiers)
}
