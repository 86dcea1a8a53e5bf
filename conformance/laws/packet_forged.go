package laws

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/fixtures/packets"
	"github.com/evidencekit/evidencekit/internal/proc"
)

// packetToolExit is a code that no negative test is likely to expect.
const packetToolExit = 97

// packetGiven is the capability of a law that needs the user's word on what matters.
func packetGiven(flag string, given func(*trial) []string) capability {
	return capability{name: "packet-" + flag, missing: func(t *trial) string {
		return unless(len(given(t)) > 0, "no --"+flag+" was given")
	}}
}

// resealed regenerates the hash manifest after a tamper, so that only a check of substance can catch it.
func (p packetTrial) resealed(tamper func(packets.Copy) string) packetTamper {
	p.needManifest()
	return func(c packets.Copy) (string, []string) {
		before := p.tree(c, false)
		did := tamper(c)
		after := p.tree(c, false)
		if len(packetDifferences(before, after)) == 0 {
			p.must(fmt.Errorf("the kit %s, and no file of the packet changed", did))
		}
		p.must(c.Write(p.HashManifest, p.manifest.Following(before, after).Bytes(), 0o644))
		return did + ", and regenerated " + p.HashManifest, nil
	}
}

func (p packetTrial) forgeries(claim string) (file string, all []packets.Forgery, err error) {
	file, pointer, ok := strings.Cut(claim, ":/")
	if !ok {
		return "", nil, fmt.Errorf("--authority %q must be FILE:POINTER, such as manifest.json:/authority/tests", claim)
	}
	content, err := p.original.Read(file)
	if err == nil {
		all, err = packets.Forge(content, "/"+pointer)
	}
	if err != nil {
		return "", nil, fmt.Errorf("--authority %q: %w", claim, err)
	}
	return file, all, nil
}

func packetClaims() Law {
	return Law{
		ID: "packet.claimed-value", Level: Core,
		Rule: "A claimed value that is changed fails the rerun, even with the hash manifest regenerated.",
		Why:  "A hash shows that a number was not edited since sealing, not that it was ever true. Recompute it.",
		Cases: []Case{packetCase("each-claim", func(p packetTrial) {
			var all []packetTamper
			for _, claim := range p.Authority {
				file, forgeries, err := p.forgeries(claim)
				p.must(err)
				for _, forged := range forgeries {
					all = append(all, p.resealed(func(c packets.Copy) string {
						p.must(c.Write(file, forged.File, 0o644))
						return fmt.Sprintf("changed %s:%s from %s to %s", file, forged.Pointer, forged.Was, forged.Now)
					}))
				}
			}
			p.refuses(all...)
		}).needing(packetGiven("authority", func(t *trial) []string { return t.impl.Packet.Authority }))},
	}
}

func packetFindTool(name string) (string, error) {
	if name != filepath.Base(name) {
		return "", fmt.Errorf("--tool %q must be a program's name, without a folder", name)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("--tool: %w", err)
	}
	return filepath.Abs(path)
}

// packetToolCase puts a stand-in for each tool first on PATH; body is its script, given the real tool.
func packetToolCase(name, what string, body func(tool string) string) Case {
	return packetCase(name, func(p packetTrial) {
		var all []packetTamper
		var unreachable []string
		for i, tool := range p.Tools {
			path, err := packetFindTool(tool)
			p.must(err)
			if p.namesByPath(tool) {
				unreachable = append(unreachable, tool)
				continue
			}
			script := fmt.Sprintf("#!/bin/sh\n%s\nexit %d\n", body(proc.Quote(path)), packetToolExit)
			folder := filepath.Dir(p.outside(fmt.Sprintf("bin%d/%s", i, tool), []byte(script)))
			all = append(all, func(packets.Copy) (string, []string) {
				did := fmt.Sprintf("put first on PATH a stand-in for %s that %s and exits %d", tool, what, packetToolExit)
				return did, []string{"PATH=" + folder + string(os.PathListSeparator) + os.Getenv("PATH")}
			})
		}
		p.refuses(all...)
		if len(unreachable) > 0 {
			p.lacks("packet-tool", "the packet names "+strings.Join(unreachable, ", ")+" by a full path, so PATH cannot make it fail")
		}
	}).needing(packetGiven("tool", func(t *trial) []string { return t.impl.Packet.Tools }))
}

// namesByPath finds a shell script that calls the tool as /some/bin/TOOL, other than on its #! line.
func (p packetTrial) namesByPath(tool string) bool {
	return slices.ContainsFunc(p.tracked(), func(name string) bool {
		if !strings.HasSuffix(name, ".sh") {
			return false
		}
		script, _ := p.original.Read(name)
		for line := range bytes.Lines(script) {
			words := strings.FieldsFunc(string(line), func(c rune) bool { return strings.ContainsRune(" \t\r\n\"'=()|;&`}", c) })
			if len(words) > 0 && words[0][0] != '#' && slices.ContainsFunc(words, func(word string) bool { return strings.HasSuffix(word, "/bin/"+tool) }) {
				return true
			}
		}
		return false
	})
}

func packetTools() Law {
	return Law{
		ID: "packet.failing-tool", Level: Core,
		Rule: "A required tool that fails, fails the rerun.",
		Why:  "Without `set -e` and `set -o pipefail`, or after `|| true`, a step can fail and the script go on to PASS.",
		Cases: []Case{
			packetToolCase("silent", "prints nothing", func(string) string { return ":" }),
			packetToolCase("after-its-output", "does the work", func(tool string) string { return tool + ` "$@"` }),
		},
	}
}

func (p packetTrial) runTamper(command string) packetTamper {
	return p.resealed(func(c packets.Copy) string {
		stderr := proc.Buffer{Limit: stderrShown}
		result, err := watch(p.ctx, p.timeout, func(ctx context.Context) (proc.Result, error) {
			return proc.Run(ctx, proc.Spec{Argv: []string{"sh", "-c", command}, Dir: c.Dir, Env: proc.Environ(ctx, "PWD="+c.Dir), Stderr: &stderr})
		})
		if err == nil && result.ExitCode != 0 {
			err = fmt.Errorf("it exited %d: %s", result.ExitCode, bytes.TrimSpace(stderr.Bytes))
		}
		if err != nil {
			p.must(fmt.Errorf("--tamper %q: %w", command, err))
		}
		return "ran the tamper `" + command + "`"
	})
}

func packetTampers() Law {
	each := func(name string, wrap func(packetTrial, packetTamper) packetTamper) Case {
		return packetCase(name, func(p packetTrial) {
			var all []packetTamper
			for _, command := range p.Tampers {
				all = append(all, wrap(p, p.runTamper(command)))
			}
			p.refuses(all...)
		}).needing(packetGiven("tamper", func(t *trial) []string { return t.impl.Packet.Tampers }))
	}
	return Law{
		ID: "packet.broken-program", Level: Core,
		Rule: "A broken program or negative test fails the rerun, even with the hash manifest regenerated.",
		Why:  "A script that reads a pinned log, or whose negative tests cannot fail, passes whatever the program now does.",
		Cases: []Case{
			each("each-tamper", func(_ packetTrial, tamper packetTamper) packetTamper { return tamper }),
			each("after-a-pass", packetTrial.afterPass),
		},
	}
}
