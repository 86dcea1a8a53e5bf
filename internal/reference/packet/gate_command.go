package packet

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/evidencekit/evidencekit/internal/proc"
)

// commandGate runs a program in the packet and keeps its standard output.
type commandGate struct {
	heading
	Run    []string `json:"run"`
	Exit   int      `json:"exit"`
	Pinned string   `json:"pinned"`
	// DiscardOutput is for a program that prints what differs from run to run, such as timings.
	DiscardOutput  bool `json:"discard_output"`
	TimeoutSeconds int  `json:"timeout_seconds"`
}

func (g *commandGate) validate() error {
	err := cmp.Or(validCommand("run", g.Run, g.TimeoutSeconds), validExit(g.Exit))
	switch {
	case err != nil || g.Pinned == "":
		return err
	case g.DiscardOutput:
		return errors.New("output that is discarded cannot be compared with pinned")
	case g.Pinned == g.output():
		return errors.New("pinned names the gate's own output, which could never differ")
	}
	return validPaths("pinned", g.Pinned)
}

func (*commandGate) static() bool { return false }

func (g *commandGate) output() string { return OutputDir + "/" + g.Name + ".stdout" }

func (g *commandGate) check(r *run) error {
	end, err := g.observe(r)
	if err != nil {
		return err
	}
	if end.code != g.Exit {
		return end.errorf("`%s` exited %d, and the plan expects %d", proc.Quote(g.Run...), end.code, g.Exit)
	}
	r.observed.addExitCode(g.Name, end.code)
	if g.Pinned == "" {
		return nil
	}
	got, err := hashFile(r.dir, g.output())
	if err != nil {
		return err
	}
	pinned, err := hashFile(r.dir, g.Pinned)
	if err != nil || got == pinned {
		return err
	}
	cause := fmt.Sprintf("the output of `%s` differs from %q", proc.Quote(g.Run...), g.Pinned)
	gotText, gotErr := readFile(r.dir, g.output())
	if pinnedText, err := readFile(r.dir, g.Pinned); cmp.Or(gotErr, err) == nil {
		cause += " " + firstDifference(string(gotText), string(pinnedText))
	}
	return errors.New(cause)
}

func (g *commandGate) observe(r *run) (ending, error) {
	// A test runner tells of its failure on standard output, so the end of that is shown too.
	var last tail
	p := process{argv: g.Run, dir: r.dir, seconds: g.TimeoutSeconds, stdout: &last}
	var kept keeper
	if !g.DiscardOutput {
		if kept.file, kept.err = os.Create(filepath.Join(r.dir, g.output())); kept.err != nil {
			return ending{}, kept.err
		}
		p.stdout = io.MultiWriter(&last, &kept)
	}
	end, err := r.exec(p)
	if kept.file != nil {
		err = cmp.Or(kept.err, kept.file.Close(), err)
	}
	end.stderr = string(last) + end.stderr
	return end, err
}

// keeper writes to a file and remembers its first error, so that a full disk does not pass for short output.
type keeper struct {
	file *os.File
	err  error
}

func (k *keeper) Write(p []byte) (int, error) {
	if k.err == nil {
		_, k.err = k.file.Write(p)
	}
	return len(p), nil
}
