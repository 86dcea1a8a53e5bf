package certify

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/evidencekit/evidencekit/conformance/adapter"
)

// PacketSettings are the options of suite packet.
type PacketSettings struct {
	Dir          string   `toml:"dir"`
	HashManifest string   `toml:"hash_manifest"`
	Marker       string   `toml:"marker"`
	OutputDir    string   `toml:"output_dir"`
	Authority    []string `toml:"authority"`
	Tools        []string `toml:"tools"`
	Tampers      []string `toml:"tampers"`
}

func (p *PacketSettings) flags(set *pflag.FlagSet) {
	set.StringVar(&p.Dir, "packet", p.Dir, "suite packet: the packet's `DIR`; the command runs inside copies of it")
	set.StringVar(&p.HashManifest, "hash-manifest", p.HashManifest, "suite packet: its `FILE` of SHA-256 lines, if not HASH_MANIFEST.txt")
	set.StringVar(&p.Marker, "marker", p.Marker, "suite packet: the `LINE` that says PASS, if not 'RERUN_RESULT: PASS'")
	set.StringVar(&p.OutputDir, "output-dir", p.OutputDir, "suite packet: the `DIR` in it that a rerun writes to, if not rerun-out")
	set.StringArrayVar(&p.Authority, "authority", p.Authority, "suite packet: `FILE:POINTER` of JSON values that a rerun must recompute")
	set.StringArrayVar(&p.Tools, "tool", p.Tools, "suite packet: the `NAME` of a program without which a rerun must not pass")
	set.StringArrayVar(&p.Tampers, "tamper", p.Tampers, "suite packet: a shell `COMMAND` that breaks a copy's program or negative tests")
}

// adapter is the user's own implementation, or nil if the settings name none.
func (p PacketSettings) adapter(s Settings) (*adapter.Packet, error) {
	if p.Dir == "" {
		if len(s.Command)+len(p.HashManifest+p.Marker+p.OutputDir)+len(p.Authority)+len(p.Tools)+len(p.Tampers) > 0 {
			return nil, errors.New("suite packet needs --packet DIR")
		}
		return nil, nil
	}
	if len(s.Command) == 0 {
		return nil, errors.New("suite packet needs the command that reruns the packet, as in: --packet DIR -- bash RERUN.sh")
	}
	dir, info := packetPath(s.Dir, p.Dir)
	if info == nil || !info.IsDir() {
		return nil, fmt.Errorf("--packet %s: no such folder", p.Dir)
	}
	if keep, err := filepath.Rel(packetAbs(s.Dir, p.Dir), packetAbs("", s.Keep)); s.Keep != "" && err == nil && filepath.IsLocal(keep) {
		return nil, fmt.Errorf("--keep %s lies inside the packet, which is never written to", s.Keep)
	}
	argv := make([]string, len(s.Command))
	for i, arg := range s.Command {
		argv[i] = packetArgument(arg, i == 0, s.Dir, dir)
	}
	return &adapter.Packet{
		Dir: dir, Rerunner: adapter.Command{Argv: argv},
		HashManifest: p.HashManifest, Marker: p.Marker, OutputDir: p.OutputDir,
		Authority: p.Authority, Tools: p.Tools, Tampers: p.Tampers,
	}, nil
}

// packetArgument makes an argument mean, in a copy of the packet, what its user meant by it.
// Left alone, `bash /path/to/packet/RERUN.sh` would find its own folder and run in the original.
func packetArgument(arg string, isProgram bool, base, packet string) string {
	_, own := os.Lstat(filepath.Join(packet, arg))
	if arg == "" || isProgram && arg == filepath.Base(arg) || filepath.IsLocal(arg) && own == nil {
		return arg
	}
	path, info := packetPath(base, arg)
	inside, err := filepath.Rel(packet, path)
	switch {
	case info != nil && err == nil && filepath.IsLocal(inside):
		return filepath.Join("{dir}", inside)
	case info != nil && !info.IsDir() && !filepath.IsAbs(arg):
		return packetAbs(base, arg)
	case strings.HasSuffix(arg, packet):
		return strings.TrimSuffix(arg, packet) + "{dir}"
	}
	var pairs []string
	for _, next := range "/ ;&\"'" {
		pairs = append(pairs, packet+string(next), "{dir}"+string(next))
	}
	return strings.NewReplacer(pairs...).Replace(arg)
}

func packetAbs(base, path string) string {
	if !filepath.IsAbs(path) {
		path, _ = filepath.Abs(filepath.Join(base, path))
	}
	return path
}

// packetPath gives the real path of what exists, and no information for what does not.
func packetPath(base, path string) (string, os.FileInfo) {
	path, err := filepath.EvalSymlinks(packetAbs(base, path))
	if err != nil {
		return "", nil
	}
	info, _ := os.Stat(path)
	return path, info
}
