package laws

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

func packetPasses() Law {
	return Law{
		ID: "packet.passes", Level: Core,
		Rule: "The untouched packet passes, wherever it is copied.",
		Why:  "A packet that passes only in its author's folder proves nothing to anybody else.",
		Cases: []Case{packetCase("untouched", func(p packetTrial) {
			p.must(p.checkOptions())
			p.did("copied the packet and changed nothing")
			run := p.passes(p.copy())
			for _, form := range packetMarkerForms() {
				if form.find(run.Stdout+"\n"+run.Stderr, p.Marker) != "" {
					p.learn(form.fact)
					return
				}
			}
			if p.impl.Packet.Marker != "" {
				p.failf("expected: the line %q\nobserved: exit code 0 without it; its output ends %q", p.Marker, packetLastLine(run.Stdout))
			}
			p.note(fmt.Sprintf("the script does not print %q, so it is judged by exit code alone", p.Marker))
		})},
	}
}

// checkOptions finds the user's own slips before the script is blamed for anything.
func (p packetTrial) checkOptions() error {
	if info, err := os.Stat(p.Dir); err != nil || !info.IsDir() {
		return fmt.Errorf("the packet %s is not a folder", p.Dir)
	}
	source, _ := filepath.Abs(p.Dir)
	source, _ = filepath.EvalSymlinks(source)
	if inside, err := filepath.Rel(source, p.dir); err == nil && filepath.IsLocal(inside) {
		return fmt.Errorf("the copies would be made inside the packet %s; choose another --keep or TMPDIR", p.Dir)
	}
	if !filepath.IsLocal(p.OutputDir) || p.OutputDir == "." {
		return fmt.Errorf("the output folder %q must be a folder inside the packet", p.OutputDir)
	}
	if p.manifest != nil && len(p.entries()) == 0 {
		return fmt.Errorf("%s holds no SHA-256 line about a file of the packet", p.HashManifest)
	}
	if len(p.tracked()) == 0 {
		return fmt.Errorf("the packet %s holds no file", p.Dir)
	}
	for _, claim := range p.Authority {
		if _, _, err := p.forgeries(claim); err != nil {
			return err
		}
	}
	for _, tool := range p.Tools {
		if _, err := packetFindTool(tool); err != nil {
			return err
		}
	}
	return nil
}

func packetRepeats() Law {
	return Law{
		ID: "packet.repeats", Level: Core,
		Rule: "A second rerun passes too, prints the same and leaves the same output folder.",
		Why:  "Output that holds a time or a temporary path cannot be compared with anybody else's.",
		Cases: []Case{packetCase("twice", func(p packetTrial) {
			p.did("ran the untouched packet twice in one folder")
			c := p.copy()
			first, before := p.passes(c), p.tree(c, true)
			// Otherwise a clock that shows whole seconds would be caught only by luck.
			time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second + 20*time.Millisecond)))
			second := p.passes(c)
			if found := packetDifferences(before, p.tree(c, true)); len(found) > 0 {
				p.failf("expected: the same bytes in %s/\nobserved: %s", p.OutputDir, strings.Join(found, ", "))
			}
			a, b := strings.SplitAfter(first.Stdout, "\n"), strings.SplitAfter(second.Stdout, "\n")
			for i := range min(len(a), len(b)) {
				if a[i] != b[i] {
					p.failf("expected: the same standard output\nobserved: line %d was %.200q, then %.200q", i+1, a[i], b[i])
				}
			}
		})},
	}
}

func packetUnmodified() Law {
	return Law{
		ID: "packet.unmodified", Level: Core,
		Rule: "A rerun changes nothing outside its output folder.",
		Why:  "A script that rewrites the packet can replace the very evidence that it is meant to check.",
		Cases: []Case{packetCase("after-a-pass", func(p packetTrial) {
			p.did("ran the untouched packet")
			c := p.copy()
			before := p.tree(c, false)
			p.passes(c)
			if found := packetDifferences(before, p.tree(c, false)); len(found) > 0 {
				p.failf("expected: changes in %s/ alone (--output-dir names another folder)\nobserved: %s", p.OutputDir, strings.Join(found, ", "))
			}
		})},
	}
}

func (p packetTrial) needMarker() {
	if !p.marked() {
		p.lacks("packet-marker", "the script prints no PASS marker; name its own with --marker")
	}
	p.covers("packet-marker")
}

func packetMarkerLast() Law {
	return Law{
		ID: "packet.marker-last", Level: Hardened,
		Rule: "The PASS line is the last line that a rerun prints.",
		Why:  "Whatever runs after it can still fail, when a reader has already seen PASS.",
		Cases: []Case{packetCase("untouched", func(p packetTrial) {
			p.needMarker()
			p.did("ran the untouched packet")
			run := p.passes(p.copy())
			stream := run.Stdout
			if p.passLine(stream) == "" {
				stream = run.Stderr
			}
			if lines := packetLines(stream); p.passLine(lines[len(lines)-1]) == "" {
				p.failf("expected: %q as the last line\nobserved: %q", p.Marker, packetLastLine(stream))
			}
		})},
	}
}

func packetNoStalePass() Law {
	return Law{
		ID: "packet.no-stale-pass", Level: Hardened,
		Rule: "After a failed rerun, the output folder holds no PASS line of an earlier one.",
		Why:  "Readers and CI jobs collect that folder, and would take the old PASS for this run's.",
		Cases: []Case{packetCase("after-a-failure", func(p packetTrial) {
			p.needMarker()
			c := p.copy()
			p.passes(c)
			did, err := c.Change(p.plainestFile())
			p.must(err)
			p.did("ran the packet once, then %s, and ran it again", did)
			_, err = p.rerun(c)
			p.blame(packetRefusal, err)
			for _, name := range slices.Sorted(maps.Keys(p.tree(c, true))) {
				if content, _ := c.Read(name); p.passLine(string(content)) != "" {
					p.failf("expected: no PASS line in %s/\nobserved: %q holds %q", p.OutputDir, name, p.passLine(string(content)))
				}
			}
		})},
	}
}

// plainestFile is a tracked file for the cases that need only one; a script is the last choice.
func (p packetTrial) plainestFile() string {
	names := p.tracked()
	return names[max(0, slices.IndexFunc(names, func(name string) bool { return !strings.HasSuffix(name, ".sh") }))]
}
