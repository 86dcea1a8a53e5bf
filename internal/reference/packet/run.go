package packet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/evidencekit/evidencekit/internal/scratch"
)

// ErrFailed is wrapped by the error of a packet that failed a gate, which has then been printed.
var ErrFailed = errors.New("the packet failed a gate")

// Options tune Seal, Verify and Rerun.
type Options struct {
	// Out receives a line for each gate, and the result.
	Out io.Writer
	// Env holds NAME=VALUE entries to add to our own environment.
	Env []string
	// Extras are further kinds of gate, by name. They run after all the others.
	Extras map[string]Extra
	// Kinds, if set, are the gates that the plan must have, in the order in which they run, and no others.
	Kinds []string
}

// Extra is a kind of gate that takes no settings and that another package provides.
type Extra struct {
	// Static says that it executes nothing, so that Verify runs it too.
	Static bool
	// Check judges the packet in dir. Its remarks are printed just above the result.
	Check func(ctx context.Context, dir string) (remarks []string, err error)
}

type extraGate struct {
	heading
	extra Extra
}

func (*extraGate) validate() error { return nil }
func (g *extraGate) static() bool  { return g.extra.Static }

func (g *extraGate) check(r *run) error {
	remarks, err := g.extra.Check(r.ctx, r.dir)
	r.remarks = append(r.remarks, remarks...)
	return err
}

// run is one pass over a packet's gates.
type run struct {
	ctx     context.Context
	dir     string
	options Options
	// static leaves out the gates that execute code, and writes nothing.
	static bool
	// recording takes the tree and the observations as they are, to seal them.
	recording bool

	manifest *manifest
	tree     hashes
	observed authority
	skipped  int
	remarks  []string
}

// failure is a gate that did not pass. The first line of its cause stands alone.
type failure struct {
	gate  string
	cause error
}

// Rerun runs every gate, and ends its output with the PASS line only if all passed.
func Rerun(ctx context.Context, dir string, options Options) error {
	dir, err := resolve(dir)
	if err != nil {
		return err
	}
	r := &run{ctx: ctx, dir: dir, options: options}
	if failed := r.gates(); failed != nil {
		return r.report("RERUN_RESULT: FAIL", failed)
	}
	return r.conclude("RERUN_RESULT: PASS")
}

// Verify runs only the gates that execute none of the packet's code. It writes nothing.
func Verify(ctx context.Context, dir string, options Options) error {
	dir, err := resolve(dir)
	if err != nil {
		return err
	}
	r := &run{ctx: ctx, dir: dir, options: options, static: true}
	if failed := r.gates(); failed != nil {
		return r.report("VERIFY_RESULT: FAIL", failed)
	}
	total := len(r.manifest.gates)
	return r.conclude(fmt.Sprintf("VERIFY_RESULT: INTACT (%d of %d gates ran; only a rerun proves the claims)", total-r.skipped, total))
}

func (r *run) gates() *failure {
	r.observed = newAuthority()
	if err := r.begin(); err != nil {
		return &failure{"complete", err}
	}
	for _, g := range r.manifest.gates {
		h := g.head()
		if r.static && !g.static() {
			r.skipped++
			r.print(fmt.Sprintf("not run  %s (%s)", h.Name, h.Kind))
			continue
		}
		err := g.check(r)
		if r.ctx.Err() != nil {
			err = errors.New("interrupted")
		}
		if err != nil {
			return &failure{h.Name, err}
		}
		r.print(fmt.Sprintf("ok       %s (%s)", h.Name, h.Kind))
	}
	if r.static || !r.manifest.executes() {
		return nil
	}
	if err := r.unchanged(); err != nil {
		return &failure{r.manifest.gates[0].head().Name, fmt.Errorf("a gate wrote outside %s/: %w", OutputDir, err)}
	}
	return nil
}

func (m *manifest) executes() bool {
	return slices.ContainsFunc(m.gates, func(g gate) bool { return !g.static() })
}

// begin reads the plan and clears the output, also where the plan turns out to be broken.
func (r *run) begin() (err error) {
	r.manifest, err = readManifest(r.dir, r.options.Extras)
	// A folder that shows no sign of being a packet keeps its files.
	_, unsealed := os.Lstat(filepath.Join(r.dir, HashFile))
	if !r.static && (err == nil || unsealed == nil) {
		err = cmp.Or(err, clearOutput(r.dir))
	}
	if err != nil {
		return err
	}
	if want := r.options.Kinds; want != nil && !slices.EqualFunc(r.manifest.gates, want, func(g gate, kind string) bool { return g.head().Kind == kind }) {
		return fmt.Errorf("%s: the plan's gates must be exactly %s", ManifestFile, strings.Join(want, ", "))
	}
	return nil
}

func clearOutput(dir string) error {
	path := filepath.Join(dir, OutputDir)
	if info, err := os.Lstat(path); err == nil && !info.IsDir() {
		return fmt.Errorf("%q is not a folder", OutputDir)
	}
	return cmp.Or(scratch.Remove(path), os.Mkdir(path, 0o755))
}

// unchanged checks, after the packet's code has run, that it is still the packet that was checked.
func (r *run) unchanged() error {
	now, err := hashTree(r.ctx, r.dir)
	if err != nil {
		return err
	}
	listed, err := r.listed()
	if err != nil {
		return err
	}
	return cmp.Or(r.tree.differences(now), listed.differences(now))
}

func (r *run) listed() (hashes, error) {
	text, err := readFile(r.dir, HashFile)
	if err != nil {
		return nil, fmt.Errorf("%w; `evidencekit packet seal` writes it", err)
	}
	return parseHashes(text)
}

// report prints a failure, with its one-line cause last.
func (r *run) report(result string, failed *failure) error {
	cause, details, _ := strings.Cut(failed.cause.Error(), "\n")
	r.print("FAILED   " + failed.gate)
	for line := range strings.Lines(details) {
		r.print("         " + inert(strings.TrimRight(line, "\r\n")))
	}
	err := r.conclude(fmt.Sprintf("%s gate %s: %s", result, failed.gate, inert(cause)))
	return cmp.Or(err, fmt.Errorf("%w: %s: %w", ErrFailed, failed.gate, failed.cause))
}

func (r *run) conclude(result string) error {
	for _, remark := range r.remarks {
		r.print(inert(remark))
	}
	_, err := fmt.Fprintln(cmp.Or(r.options.Out, io.Discard), result)
	return err
}

func (r *run) print(line string) { fmt.Fprintln(cmp.Or(r.options.Out, io.Discard), line) }

// inert keeps a file's name or a program's output from passing for a result, to grep or on a terminal.
func inert(text string) string {
	var out strings.Builder
	for _, c := range strings.ReplaceAll(text, "_RESULT:", "_result:") {
		if unicode.IsGraphic(c) || c == '\t' {
			out.WriteRune(c)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(c), "'"))
		}
	}
	return out.String()
}
