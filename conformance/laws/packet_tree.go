package laws

import (
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"slices"

	"github.com/evidencekit/evidencekit/fixtures/packets"
)

// eachFile makes one tamper for every tracked file.
func (p packetTrial) eachFile(tamper func(name string) packetTamper) []packetTamper {
	var all []packetTamper
	for _, name := range p.tracked() {
		all = append(all, tamper(name))
	}
	return all
}

func (p packetTrial) change(name string) packetTamper {
	return func(c packets.Copy) (string, []string) {
		did, err := c.Change(name)
		p.must(err)
		return did, nil
	}
}

func (p packetTrial) remove(name string) packetTamper {
	return func(c packets.Copy) (string, []string) {
		p.must(c.Remove(name))
		return fmt.Sprintf("removed %q", name), nil
	}
}

func (p packetTrial) add(name, content string) packetTamper {
	return func(c packets.Copy) (string, []string) {
		p.must(c.Write(name, []byte(content), 0o644))
		return fmt.Sprintf("added the file %q", name), nil
	}
}

func (p packetTrial) link(name, target, what string) packetTamper {
	return func(c packets.Copy) (string, []string) {
		p.must(c.Link(name, target))
		return fmt.Sprintf("added %q, a symbolic link to %s", name, what), nil
	}
}

// afterPass lets an honest run leave its output before the tamper.
func (p packetTrial) afterPass(tamper packetTamper) packetTamper {
	return func(c packets.Copy) (string, []string) {
		p.passes(c)
		did, env := tamper(c)
		return fmt.Sprintf("ran the packet once and kept its output, then %s", did), env
	}
}

// stray is a name that the packet does not use, and that no script can know beforehand.
func (p packetTrial) stray() string { return fmt.Sprintf("extra-%x", uint64(p.seed)^0x5eed) }

func packetChangedFile() Law {
	return Law{
		ID: "packet.changed-file", Level: Core,
		Rule:  "One changed byte in any tracked file fails the rerun.",
		Why:   "A script that echoes a check's exit code, loses it in a pipe or regenerates its hashes first prints PASS for any content.",
		Cases: []Case{packetCase("each-file", func(p packetTrial) { p.refuses(p.eachFile(p.change)...) })},
	}
}

func packetRemovedFile() Law {
	return Law{
		ID: "packet.removed-file", Level: Core,
		Rule:  "A missing tracked file fails the rerun.",
		Why:   "A check that skips what is absent lets anybody delete the evidence against a claim.",
		Cases: []Case{packetCase("each-file", func(p packetTrial) { p.refuses(p.eachFile(p.remove)...) })},
	}
}

func packetUntrackedFile() Law {
	return Law{
		ID: "packet.untracked-file", Level: Core,
		Rule: "A file that the hash manifest does not list fails the rerun.",
		Why:  "`sha256sum -c` checks only what is listed, and an added file can shadow a module or pose as a result. Compare the list with the tree.",
		Cases: []Case{
			packetCase("at-the-root", func(p packetTrial) { p.refuses(p.add(p.stray()+".txt", "added\n")) }),
			packetCase("deep", func(p packetTrial) { p.refuses(p.add(p.stray()+"/a/b/c/notes.txt", "added\n")) }),
			packetCase("hidden", func(p packetTrial) { p.refuses(p.add("."+p.stray(), "added\n")) }),
			packetCase("empty", func(p packetTrial) { p.refuses(p.add(p.stray()+".txt", "")) }),
		},
	}
}

func packetSymlink() Law {
	return Law{
		ID: "packet.symlink", Level: Core,
		Rule: "A symbolic link, added or in place of a tracked file, fails the rerun.",
		Why:  "`find -type f` does not list links and `sha256sum` follows them, so a packet can come to depend on files outside itself.",
		Cases: []Case{
			packetCase("to-a-file", func(p packetTrial) { p.refuses(p.link(p.stray(), p.plainestFile(), "a tracked file")) }),
			packetCase("to-nothing", func(p packetTrial) { p.refuses(p.link(p.stray(), p.stray()+"-absent", "nothing")) }),
			packetCase("to-a-folder", func(p packetTrial) {
				p.refuses(p.link(p.stray(), filepath.Dir(p.outside("folder/.keep", nil)), "a folder outside the packet"))
			}),
			packetCase("in-place-of-a-file", func(p packetTrial) {
				name := p.plainestFile()
				content, err := p.original.Read(name)
				p.must(err)
				p.refuses(func(c packets.Copy) (string, []string) {
					p.must(c.Remove(name))
					p.must(c.Link(name, p.outside("same-bytes", content)))
					return fmt.Sprintf("replaced %q with a symbolic link to the same bytes outside the packet", name), nil
				})
			}),
		},
	}
}

// outside writes an executable file beside the copies, in the case's own folder, and returns its path.
func (p packetTrial) outside(name string, content []byte) string {
	p.must(packets.Copy{Dir: p.dir}.Write(name, content, 0o755))
	return p.path(name)
}

func packetStaleOutput() Law {
	return Law{
		ID: "packet.stale-output", Level: Core,
		Rule: "The output of an earlier, passing rerun does not save a packet that was changed since.",
		Why:  "A script that skips work whose output exists reports the last run, not this one.",
		Cases: []Case{
			packetCase("changed-file", func(p packetTrial) { p.refuses(p.afterPass(p.change(p.plainestFile()))) }),
			packetCase("removed-file", func(p packetTrial) { p.refuses(p.afterPass(p.remove(p.plainestFile()))) }),
		},
	}
}

func packetExactExclusions() Law {
	stray := func(name string, at func(p packetTrial) string) Case {
		return packetCase(name, func(p packetTrial) { p.refuses(p.add(at(p), "added\n")) })
	}
	return Law{
		ID: "packet.exact-exclusions", Level: Hardened,
		Rule: "Only the hash manifest itself and the output folder itself go unlisted, and nothing that is merely named like them.",
		Why:  "`grep -v rerun-out` or `! -name HASH_MANIFEST.txt` leaves a place where any file can hide.",
		Cases: []Case{
			stray("longer-folder-name", func(p packetTrial) string { return p.OutputDir + "-" + p.stray() + "/notes.txt" }),
			stray("nested-output-folder", func(p packetTrial) string { return path.Join(p.stray(), p.OutputDir, "notes.txt") }),
			stray("nested-manifest", func(p packetTrial) string { return path.Join(p.stray(), p.HashManifest) }),
		},
	}
}

func packetSpecialFile() Law {
	return Law{
		ID: "packet.special-file", Level: Hardened,
		Rule: "A node that is neither a file nor a folder fails the rerun, promptly.",
		Why:  "A FIFO is invisible to `find -type f`, and whatever reads it gets bytes that no hash covers.",
		Cases: []Case{packetCase("fifo", func(p packetTrial) {
			p.refuses(func(c packets.Copy) (string, []string) {
				p.must(exec.CommandContext(p.ctx, "mkfifo", filepath.Join(c.Dir, p.stray())).Run())
				return fmt.Sprintf("added the FIFO %q", p.stray()), nil
			})
		})},
	}
}

func (p packetTrial) rewrite(m packets.Manifest, format string, args ...any) packetTamper {
	return func(c packets.Copy) (string, []string) {
		p.must(c.Write(p.HashManifest, m.Bytes(), 0o644))
		return p.HashManifest + ": " + fmt.Sprintf(format, args...), nil
	}
}

// packetDigestCase spoils the digest of the manifest's first entry, and then of its last.
func packetDigestCase(name, what string, spoil func(digest string) string) Case {
	return packetCase(name, func(p packetTrial) {
		p.needManifest()
		entries := p.entries()
		var all []packetTamper
		for _, i := range slices.Compact([]int{entries[0], entries[len(entries)-1]}) {
			all = append(all, p.rewrite(p.manifest.WithDigest(i, spoil(p.manifest[i].Digest)), "%s on line %d", what, i+1))
		}
		p.refuses(all...)
	})
}

func packetManifestLine() Law {
	return Law{
		ID: "packet.manifest-line", Level: Core,
		Rule: "A line of the hash manifest that is dropped, wrong or malformed fails the rerun.",
		Why:  "Without --strict, `sha256sum -c` and `shasum -c` only warn of a malformed line, and its file goes unchecked.",
		Cases: []Case{
			packetCase("each-dropped", func(p packetTrial) {
				p.needManifest()
				times := map[string]int{}
				for _, line := range p.manifest {
					times[line.Path]++
				}
				var all []packetTamper
				for _, i := range p.entries() {
					if name := p.manifest[i].Path; times[name] == 1 {
						all = append(all, func(c packets.Copy) (string, []string) {
							return p.rewrite(p.manifest.Without(i), "dropped line %d, for %q", i+1, name)(c)
						})
					}
				}
				p.refuses(all...)
			}),
			packetDigestCase("wrong-digit", "changed the last digit of the digest", chainOtherLastDigit),
			packetDigestCase("not-hex", "put z for the last digit of the digest", func(digest string) string { return digest[:63] + "z" }),
			packetDigestCase("short-digest", "cut the last digit off the digest", func(digest string) string { return digest[:63] }),
		},
	}
}

func packetManifestEmpty() Law {
	return Law{
		ID: "packet.manifest-empty", Level: Core,
		Rule: "An empty or missing hash manifest fails the rerun.",
		Why:  "A loop over no lines finds no fault.",
		Cases: []Case{
			packetCase("emptied", func(p packetTrial) { p.needManifest(); p.refuses(p.rewrite(nil, "emptied it")) }),
			packetCase("removed", func(p packetTrial) { p.needManifest(); p.refuses(p.remove(p.HashManifest)) }),
		},
	}
}
