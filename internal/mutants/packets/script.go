// Package packets holds a classic rerun script that needs no evidencekit, and
// variants of it with one realistic flaw each, which suite packet must catch.
package packets

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/conformance/adapter"
)

// The steps of the honest script, so that a mutant can replace one.
const (
	options     = `set -euo pipefail`
	trap        = `trap 'echo "RERUN_RESULT: FAIL at line $LINENO"; exit 1' ERR`
	clearOutput = `rm -rf rerun-out && mkdir rerun-out`
	listTree    = `find . -path ./rerun-out -prune -o ! -type d ! -path ./HASH_MANIFEST.txt -print`
	onlyFiles   = `[ -z "$(find . ! -type d ! -type f)" ]`
	sameFiles   = `[ "$(` + listTree + ` | cut -c3- | sort)" = "$(cut -c67- HASH_MANIFEST.txt | sort)" ]`
	checkHashes = `sha256sum --strict --quiet -c HASH_MANIFEST.txt`
	produce     = `bash sum.sh numbers.txt | cat >rerun-out/sum.txt`
	compare     = `cmp rerun-out/sum.txt pinned/sum.txt`
	recount     = `grep -q "\"numbers\": $(grep -c . numbers.txt)}" claims.json`
	negative    = `code=0; echo seven | bash sum.sh /dev/stdin >/dev/null 2>&1 || code=$?; [ "$code" -ne 0 ]`
	pass        = `echo "RERUN_RESULT: PASS" | tee rerun-out/result.txt`
)

const (
	refuseWords = `[[ $number =~ ^[0-9]+$ ]] || exit 1`
	program     = `numbers=$(cat "$1")
for number in $numbers; do
` + refuseWords + `
done
awk '{ sum += $1 } END { print sum }' <<<"$numbers"
`
)

// Script is the honest script with some of its text replaced, in old, new pairs.
func Script(pairs ...string) string {
	steps := []string{"#!/usr/bin/env bash", options, trap, `cd "$(dirname "$0")"`, "export LC_ALL=C",
		clearOutput, onlyFiles, sameFiles, checkHashes, produce, compare, recount, negative, pass, ""}
	return strings.NewReplacer(pairs...).Replace(strings.Join(steps, "\n"))
}

// Write seals a packet with this script in dir, and says what matters in it.
func Write(dir, script string) (*adapter.Packet, error) {
	files := map[string]string{
		"RERUN.sh": script, "sum.sh": program, "numbers.txt": "3\n4\n5\n", "pinned/sum.txt": "12\n",
		"claims.json": "{\"numbers\": 3}\n", "README.md": "These three numbers add up to 12.\n",
	}
	var hashes strings.Builder
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(&hashes, "%x  %s\n", sha256.Sum256([]byte(files[name])), name)
	}
	files["HASH_MANIFEST.txt"] = hashes.String()
	if err := os.MkdirAll(filepath.Join(dir, "pinned"), 0o755); err != nil {
		return nil, err
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o755); err != nil {
			return nil, err
		}
	}
	return &adapter.Packet{
		Dir:       dir,
		Rerunner:  adapter.Command{Argv: []string{"bash", "RERUN.sh"}},
		Authority: []string{"claims.json:/numbers"},
		Tools:     []string{"awk"},
		Tampers: []string{
			`echo 'echo 13' >>sum.sh`,
			`sed 's/exit 1/:/' sum.sh >lenient && mv lenient sum.sh`,
		},
	}, nil
}
