package laws

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/fixtures/packets"
	"github.com/evidencekit/evidencekit/internal/scratch"
)

const (
	packetDefaultMarker = "RERUN_RESULT: PASS"
	packetRefusal       = "an exit code other than 0, and no PASS line"
	// packetFaultsShown ends a loop over the files once the fault is plain.
	packetFaultsShown = 5
)

// packetTrial is a trial of the user's packet, with the defaults of its options filled in.
type packetTrial struct {
	*trial
	adapter.Packet
	// original is only ever read.
	original packets.Copy
	// manifest is nil for a packet without a hash manifest.
	manifest packets.Manifest
}

func packetCase(name string, run func(packetTrial)) Case {
	return try(name, func(t *trial) {
		p := packetTrial{trial: t, Packet: *t.impl.Packet}
		p.HashManifest = path.Clean(filepath.ToSlash(cmp.Or(p.HashManifest, "HASH_MANIFEST.txt")))
		p.OutputDir = path.Clean(filepath.ToSlash(cmp.Or(p.OutputDir, "rerun-out")))
		p.Marker = strings.TrimSpace(cmp.Or(p.Marker, packetDefaultMarker))
		p.original = packets.Copy{Dir: p.Dir}
		text, err := p.original.Read(p.HashManifest)
		if err == nil {
			p.manifest = append(packets.Manifest{}, packets.ParseManifest(text)...)
		} else if t.impl.Packet.HashManifest != "" || !errors.Is(err, fs.ErrNotExist) {
			t.must(fmt.Errorf("the packet's hash manifest: %w", err))
		}
		run(p)
	})
}

func (p packetTrial) needManifest() {
	if p.manifest == nil {
		p.skip(fmt.Sprintf("the packet has no %s; name its hash manifest with --hash-manifest", p.HashManifest))
	}
}

func (p packetTrial) isOutput(name string) bool {
	return name == p.OutputDir || strings.HasPrefix(name, p.OutputDir+"/")
}

// tracked lists the files that the hash manifest names or, without one, all that are not output.
func (p packetTrial) tracked() []string {
	var names []string
	for _, i := range p.entries() {
		names = append(names, p.manifest[i].Path)
	}
	if p.manifest == nil {
		for name, node := range p.tree(p.copy(), false) {
			if node.Mode.IsRegular() {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// entries gives the manifest's lines about files of the packet; output is a rerun's own to replace.
func (p packetTrial) entries() []int {
	return slices.DeleteFunc(p.manifest.Entries(), func(i int) bool {
		name := p.manifest[i].Path
		info, err := os.Lstat(filepath.Join(p.Dir, name))
		return !filepath.IsLocal(name) || p.isOutput(name) || err != nil || !info.Mode().IsRegular()
	})
}

// tree describes a copy's output folder, or all the rest.
func (p packetTrial) tree(c packets.Copy, output bool) map[string]packets.Node {
	tree, err := c.Tree()
	p.must(err)
	maps.DeleteFunc(tree, func(name string, _ packets.Node) bool { return p.isOutput(name) != output })
	return tree
}

// copy makes a fresh copy, under the packet's own name in case its script cares.
func (p packetTrial) copy() packets.Copy {
	parent, err := os.MkdirTemp(p.dir, "")
	p.must(err)
	source, err := filepath.Abs(p.Dir)
	p.must(err)
	c, err := packets.New(source, filepath.Join(parent, filepath.Base(source)))
	p.must(err)
	return c
}

func (p packetTrial) rerun(c packets.Copy, env ...string) (adapter.Rerun, error) {
	return watch(p.ctx, p.timeout, func(ctx context.Context) (adapter.Rerun, error) {
		return p.Rerunner.RerunPacket(ctx, c.Dir, env)
	})
}

// passes requires an untouched copy to pass.
func (p packetTrial) passes(c packets.Copy) adapter.Rerun {
	expected := "exit code 0"
	if p.marked() {
		expected += fmt.Sprintf(" and the line %q", p.Marker)
	}
	run, err := p.rerun(c)
	p.blame(expected, err)
	p.heard(run.Stderr)
	if run.ExitCode != 0 || p.marked() && p.passLine(run.Stdout+"\n"+run.Stderr) == "" {
		p.failf("expected: %s\nobserved: exit code %d, and its output ends %q", expected, run.ExitCode, packetLastLine(run.Stdout))
	}
	return run
}

// packetTamper changes a copy, says how, and may give an environment for its rerun.
type packetTamper func(packets.Copy) (did string, env []string)

// refuses requires a rerun to fail after each tamper, each on a copy of its own.
func (p packetTrial) refuses(tampers ...packetTamper) {
	var faults []string
	for _, tamper := range tampers {
		c := p.copy()
		did, env := tamper(c)
		run, err := p.rerun(c, env...)
		// A script that was itself removed cannot start, and so prints no PASS.
		if errors.Is(err, adapter.ErrNotStarted) && errors.Is(err, fs.ErrNotExist) {
			run.ExitCode, err = 127, nil
		}
		if err != nil {
			p.did("%s", did)
			p.blame(packetRefusal, err)
		}
		line := p.passLine(run.Stdout + "\n" + run.Stderr)
		if run.ExitCode != 0 && line == "" {
			p.must(scratch.Remove(filepath.Dir(c.Dir)))
			continue
		}
		fault := fmt.Sprintf("exit code %d", run.ExitCode)
		if line != "" {
			fault += fmt.Sprintf(" and the line %q", line)
		}
		p.did("%s", did)
		p.heard(run.Stderr)
		if faults = append(faults, fault); len(faults) == packetFaultsShown {
			break
		}
	}
	switch {
	case len(faults) == 1:
		p.failf("expected: %s\nobserved: %s", packetRefusal, faults[0])
	case len(faults) > 1:
		p.failf("expected: %s\nobserved: %s, after each of those changes made alone", packetRefusal, strings.Join(slices.Compact(faults), "; "))
	}
}

// packetMarkerForms are the ways in which a line may bear the marker, strictest first.
// The preflight learns the strictest that fits, so that `gate 1: PASS` is not taken for the marker `PASS`.
func packetMarkerForms() []packetMarkerForm {
	return []packetMarkerForm{
		{"marker-is-line", func(line, marker string) bool { return line == marker }},
		{"marker-starts-line", strings.HasPrefix},
		{"marker-in-line", strings.Contains},
	}
}

type packetMarkerForm struct {
	fact  string
	bears func(line, marker string) bool
}

func (f packetMarkerForm) find(output, marker string) string {
	lines := packetLines(output)
	if i := slices.IndexFunc(lines, func(line string) bool { return f.bears(line, marker) }); i >= 0 {
		return lines[i]
	}
	return ""
}

func (p packetTrial) marked() bool {
	return slices.ContainsFunc(packetMarkerForms(), func(f packetMarkerForm) bool { return p.knows(f.fact) })
}

// passLine returns the first line that says PASS, or "".
func (p packetTrial) passLine(output string) string {
	forms := packetMarkerForms()
	form := forms[max(0, slices.IndexFunc(forms, func(f packetMarkerForm) bool { return p.knows(f.fact) }))]
	return form.find(output, p.Marker)
}

// packetLines gives the lines that are not blank, without colours or the spaces around them.
func packetLines(output string) []string {
	if strings.Contains(output, "\x1b") {
		output = regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(output, "")
	}
	var lines []string
	for line := range strings.Lines(output) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

func packetLastLine(output string) string {
	lines := append([]string{""}, packetLines(output)...)
	return fmt.Sprintf("%.300s", lines[len(lines)-1])
}

// packetDifferences names the paths at which two trees differ.
func packetDifferences(before, after map[string]packets.Node) []string {
	var found []string
	for name, node := range after {
		if was, ok := before[name]; !ok {
			found = append(found, fmt.Sprintf("%q was added", name))
		} else if was != node {
			found = append(found, fmt.Sprintf("%q changed", name))
		}
	}
	for name := range before {
		if _, ok := after[name]; !ok {
			found = append(found, fmt.Sprintf("%q was removed", name))
		}
	}
	slices.Sort(found)
	return found[:min(len(found), packetFaultsShown)]
}
