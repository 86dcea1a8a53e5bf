package packets

// Mutant is a script with one flaw, and the case that must catch it.
type Mutant struct {
	Name   string
	Case   string
	Script string
}

// All lists the mutants.
func All() []Mutant {
	mutant := func(name, id string, pairs ...string) Mutant { return Mutant{name, "packet." + id, Script(pairs...)} }
	const listFiles = `find . -path ./rerun-out -prune -o -type f ! -path ./HASH_MANIFEST.txt -print`
	return []Mutant{
		mutant("needs a file beside its author's folder", "passes/untouched", compare, `cmp rerun-out/sum.txt ../expected/sum.txt`),
		mutant("stamps its output with the time", "repeats/twice", compare, compare+"\ndate >rerun-out/when.txt"),
		mutant("prints a temporary path", "repeats/twice", compare, compare+"\nmktemp -d"),
		mutant("refreshes a pinned file's mode", "unmodified/after-a-pass", compare, compare+"\nchmod 400 pinned/sum.txt"),
		mutant("leaves a log in the packet", "unmodified/after-a-pass", pass, "echo done >run.log\n"+pass),
		mutant("has set -u alone and echoes its exit codes", "changed-file/each-file",
			options, "set -u", trap, "", checkHashes, checkHashes+`; echo "hashes: exit $?"`, compare, compare+`; echo "sum: exit $?"`),
		mutant("pipes its hash check without pipefail", "changed-file/each-file",
			options, "set -eu", checkHashes, checkHashes+" | tee rerun-out/hashes.log"),
		mutant("regenerates its manifest first", "changed-file/each-file",
			onlyFiles, onlyFiles+"\n"+listFiles+" | cut -c3- | sort | xargs sha256sum >rerun-out/new && mv rerun-out/new HASH_MANIFEST.txt"),
		mutant("prints PASS from an exit trap", "changed-file/each-file", trap, `trap 'echo "RERUN_RESULT: PASS"' EXIT`, pass, ""),
		mutant("prints FAIL and exits 0", "changed-file/each-file", trap, `trap 'echo "RERUN_RESULT: FAIL"; exit 0' ERR`),
		mutant("dies by a signal on a bad hash", "changed-file/each-file", checkHashes, checkHashes+" || kill -KILL $$"),
		mutant("ignores missing files", "removed-file/each-file", sameFiles, "", checkHashes, checkHashes+" --ignore-missing"),
		mutant("is a bare sha256sum -c", "untracked-file/at-the-root", onlyFiles, "", sameFiles, "", checkHashes, "sha256sum -c HASH_MANIFEST.txt"),
		mutant("lists two levels of folders", "untracked-file/deep", listTree, "find . -maxdepth 2"+listTree[len("find ."):]),
		mutant("lists with a shell glob", "untracked-file/hidden", listTree, "find ./*"+listTree[len("find ."):]),
		mutant("lists only files that hold something", "untracked-file/empty", "! -path ./HASH", "-size +0 ! -path ./HASH"),
		mutant("lists with find -type f", "symlink/to-a-file", onlyFiles, "", listTree, listFiles),
		mutant("refuses only links that lead somewhere", "symlink/to-nothing", onlyFiles, `[ -z "$(find . -type l -exec test -e {} \; -print)" ]`, listTree, listFiles),
		mutant("refuses only links to files", "symlink/to-a-folder", onlyFiles, `[ -z "$(find . -type l -exec test -f {} \; -print)" ]`, listTree, listFiles),
		mutant("follows a link in place of a file", "symlink/in-place-of-a-file", onlyFiles, ""),
		mutant("never looks for unlisted files", "manifest-line/each-dropped", sameFiles, ""),
		mutant("compares the start of each digest", "manifest-line/wrong-digit", checkHashes, eachLine(`[ "$(sha256sum <"$name" | cut -c-16)" = "${digest:0:16}" ]`)),
		mutant("runs sha256sum -c without --strict", "manifest-line/not-hex", checkHashes, "sha256sum --quiet -c HASH_MANIFEST.txt"),
		mutant("takes a prefix for the digest", "manifest-line/short-digest", sameFiles, "", checkHashes, eachLine(`sha256sum <"$name" | grep -q "^$digest"`)),
		mutant("loops over no lines", "manifest-empty/emptied", sameFiles, "", checkHashes, eachLine(`[ "$(sha256sum <"$name" | cut -c-64)" = "$digest" ]`)),
		mutant("checks hashes only if it has them", "manifest-empty/removed", sameFiles, "if [ -f HASH_MANIFEST.txt ]; then\n"+sameFiles, checkHashes, checkHashes+"\nfi"),
		mutant("replays its last result", "stale-output/changed-file", clearOutput, "if [ -f rerun-out/result.txt ]; then exec cat rerun-out/result.txt; fi\n"+clearOutput),
		mutant("checks its files once", "stale-output/removed-file",
			clearOutput, "mkdir -p rerun-out", sameFiles, "if [ ! -f rerun-out/sum.txt ]; then\n"+sameFiles, checkHashes, checkHashes+"\nfi"),
		mutant("trusts a number in a manifest", "claimed-value/each-claim", recount, `grep -q '"numbers": [1-9]' claims.json`),
		mutant("falls back on its pinned output", "failing-tool/silent", produce, produce+" || cp pinned/sum.txt rerun-out/sum.txt"),
		mutant("pipes its producer without pipefail", "failing-tool/after-its-output", options, "set -eu"),
		mutant("trusts a pinned log", "broken-program/each-tamper", produce, "", compare, "grep -qx 12 pinned/sum.txt"),
		mutant("has negative tests that cannot fail", "broken-program/each-tamper", negative, "! echo seven | bash sum.sh /dev/stdin >/dev/null 2>&1"),
		mutant("reuses what it produced before", "broken-program/after-a-pass", clearOutput, "mkdir -p rerun-out", produce, "[ -f rerun-out/sum.txt ] || "+produce),
		mutant("cleans up after saying PASS", "marker-last/untouched", pass, pass+"\necho cleaning up"),
		mutant("clears its output only after the hashes", "no-stale-pass/after-a-failure", clearOutput, "", checkHashes, checkHashes+"\n"+clearOutput),
		mutant("leaves out every path that starts like its output", "exact-exclusions/longer-folder-name", "-path ./rerun-out ", "-path './rerun-out*' "),
		mutant("leaves out every folder named like its output", "exact-exclusions/nested-output-folder", "-path ./rerun-out ", "-name rerun-out "),
		mutant("leaves out every file named like its manifest", "exact-exclusions/nested-manifest", "-path ./HASH", "-name HASH"),
		mutant("looks for links and no other node", "special-file/fifo", onlyFiles, `[ -z "$(find . -type l)" ]`, listTree, listFiles),
	}
}

func eachLine(check string) string {
	return "while read -r digest name; do\n" + check + "\ndone <HASH_MANIFEST.txt"
}
