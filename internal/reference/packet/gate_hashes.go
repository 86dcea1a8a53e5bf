package packet

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// completeGate holds the tree to the hash manifest and to the plan's required files.
type completeGate struct{ heading }

func (*completeGate) validate() error { return nil }
func (*completeGate) static() bool    { return true }

func (*completeGate) check(r *run) (err error) {
	if r.tree, err = hashTree(r.ctx, r.dir); err != nil {
		return err
	}
	for _, name := range append([]string{ScriptFile}, r.manifest.Plan.RequiredFiles...) {
		if r.tree[name] == "" && name != HashFile {
			return fmt.Errorf("the required file %q is missing", name)
		}
	}
	if r.recording {
		for _, name := range r.tree.paths() {
			if strings.Contains(name, "\r") {
				return fmt.Errorf("%q holds a carriage return, which sha256sum and shasum do not read alike; rename it", name)
			}
		}
		return nil
	}
	listed, err := r.listed()
	if err != nil {
		return err
	}
	return listed.differences(r.tree)
}

// checksumGate has a second tool confirm every hash.
type checksumGate struct{ heading }

func (*checksumGate) validate() error    { return nil }
func (*checksumGate) static() bool       { return true }
func (*checksumGate) check(r *run) error { return r.confirm(r.tree) }

// confirm hands the digests to sha256sum or shasum, which must answer OK for each.
func (r *run) confirm(digests hashes) error {
	argv := []string{"sha256sum", "-c", "-"}
	if _, err := r.find(argv[0], r.dir); err != nil {
		argv = []string{"shasum", "-a", "256", "-c", "-"}
	}
	if _, err := r.find(argv[0], r.dir); err != nil {
		return errors.New("neither sha256sum nor shasum is installed, so no second tool confirms the hashes")
	}
	var answers bytes.Buffer
	end, err := r.exec(process{argv: argv, dir: r.dir, seconds: longestTimeout, stdin: bytes.NewReader(digests.text()), stdout: &answers})
	if err != nil {
		return err
	}
	// Counting the answers does the work of --strict, which not every sha256sum has.
	if agreed := strings.Count(answers.String(), ": OK\n"); end.code != 0 || agreed < len(digests) {
		return end.errorf("%s disagrees: it confirmed %d of %d files and exited %d", argv[0], agreed, len(digests), end.code)
	}
	return nil
}

// pinGate freezes the digest of a file or an output in the plan, where sealing does not move it.
type pinGate struct {
	heading
	File   string `json:"file"`
	SHA256 string `json:"sha256"`
}

func (g *pinGate) validate() error {
	g.SHA256 = strings.TrimPrefix(strings.ToLower(g.SHA256), "sha256:")
	if ok, _ := regexp.MatchString(`^[0-9a-f]{64}$`, g.SHA256); !ok {
		return fmt.Errorf("sha256 is %q, and must be 64 hex digits", g.SHA256)
	}
	return validPaths("file", g.File)
}

func (g *pinGate) static() bool { return !isOutput(g.File) }

func (g *pinGate) check(r *run) error {
	digest, err := hashFile(r.dir, g.File)
	if err == nil && digest != g.SHA256 {
		err = fmt.Errorf("%q has SHA-256 %s, but the plan freezes %s", g.File, digest, g.SHA256)
	}
	if err != nil {
		return err
	}
	return cmp.Or(r.confirm(hashes{g.File: digest}), r.observed.addDigest(g.File, digest))
}
