package builtin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/internal/reference/packet"
)

const rankProgram = `# Ranks the scores in a file, and refuses one that is not a number.
set -eu
while read -r score name; do
	case $score in '' | *[!0-9]*) echo "$name has no score" >&2 && exit 1 ;; esac
done <"$1"
sort -rn "$1"
`

const rankManifest = `{
  "manifest_format": "evidencekit.packet.v1",
  "plan": {
    "required_files": ["rank.sh", "data/scores.txt"],
    "gates": [
      {"name": "files", "kind": "complete"},
      {"name": "ranking", "kind": "command", "run": ["sh", "rank.sh", "data/scores.txt"], "pinned": "ranking.txt"},
      {"name": "refusals", "kind": "adversarial", "run": ["sh", "rank.sh", "data/scores.txt"],
       "tampers": [{"name": "no-score", "exit": 1, "apply": ["sh", "-c", "echo n/a dee >>data/scores.txt"]}]},
      {"name": "claims", "kind": "authority", "counts": {"scores": {"file": "data/scores.txt"}}}
    ]
  }
}
`

// packet seals a small packet that needs only a POSIX shell, and reruns it in this process.
func (h Host) packet() (*adapter.Packet, func(), error) {
	dir := filepath.Join(h.Dir, "packet")
	err := os.MkdirAll(filepath.Join(dir, "data"), 0o755)
	for name, content := range map[string]string{
		packet.ManifestFile: rankManifest,
		packet.ScriptFile:   string(packet.Script("packet rerun")),
		"rank.sh":           rankProgram,
		"data/scores.txt":   "7 ada\n12 bo\n9 cy\n",
		"ranking.txt":       "12 bo\n9 cy\n7 ada\n",
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	// Without a shell it cannot be sealed; the laws skip there and say why.
	if err == nil && runtime.GOOS != "windows" {
		err = packet.Seal(context.Background(), dir, packet.Options{})
	}
	if err != nil {
		return nil, nil, fmt.Errorf("the reference packet: %w", err)
	}
	return &adapter.Packet{
		Dir:       dir,
		Rerunner:  adapter.RerunnerFunc(rerunPacket),
		Authority: []string{packet.ManifestFile + ":/authority"},
		Tools:     []string{"sort"},
		Tampers: []string{
			`echo 'echo 0 nobody' >>rank.sh`,
			`echo 'sort -rn "$1"' >rank.sh`,
		},
	}, func() {}, nil
}

func rerunPacket(ctx context.Context, dir string, env []string) (adapter.Rerun, error) {
	var out strings.Builder
	err := packet.Rerun(ctx, dir, packet.Options{Out: &out, Env: env})
	if errors.Is(err, packet.ErrFailed) {
		return adapter.Rerun{ExitCode: 1, Stdout: out.String()}, nil
	}
	return adapter.Rerun{Stdout: out.String()}, err
}
