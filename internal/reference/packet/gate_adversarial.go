package packet

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/evidencekit/evidencekit/internal/proc"
)

// control names the untampered run among the exit codes.
const control = "control"

// adversarialGate shows, on copies, that a program refuses what it should.
type adversarialGate struct {
	heading
	Run            []string `json:"run"`
	Tampers        []tamper `json:"tampers"`
	TimeoutSeconds int      `json:"timeout_seconds"`
}

type tamper struct {
	Name  string   `json:"name"`
	Apply []string `json:"apply"`
	Exit  *int     `json:"exit"`
}

func (g *adversarialGate) validate() error {
	taken := map[string]bool{control: true}
	for _, t := range g.Tampers {
		if t.Exit == nil {
			return fmt.Errorf("tamper %q needs the exit code that it must cause", t.Name)
		}
		if err := cmp.Or(validName(t.Name), validCommand("apply", t.Apply, 0), validExit(*t.Exit)); err != nil {
			return fmt.Errorf("tamper %q: %w", t.Name, err)
		}
		if taken[t.Name] {
			return fmt.Errorf("the name %q is taken", t.Name)
		}
		taken[t.Name] = true
	}
	if !slices.ContainsFunc(g.Tampers, func(t tamper) bool { return *t.Exit != 0 }) {
		return errors.New("tampers must hold at least one whose exit is not 0")
	}
	return validCommand("run", g.Run, g.TimeoutSeconds)
}

func (*adversarialGate) static() bool { return false }

func (g *adversarialGate) check(r *run) error {
	typed := proc.Quote(g.Run...)
	for _, t := range append([]tamper{{Name: control, Exit: new(0)}}, g.Tampers...) {
		var end ending
		err := onCopy(r.dir, true, func(dir string) (err error) {
			if err = g.apply(r, t, dir); err == nil {
				end, err = r.exec(process{argv: g.Run, dir: dir, seconds: g.TimeoutSeconds})
			}
			return err
		})
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", t.Name, err)
		case end.code == *t.Exit:
			r.observed.addExitCode(g.Name+"/"+t.Name, end.code)
		case t.Name == control:
			return end.errorf("on an untampered copy `%s` exited %d, so its refusals prove nothing", typed, end.code)
		case end.code == 0:
			return end.errorf("UNEXPECTED: after tamper %s `%s` exited 0, and the plan expects %d", t.Name, typed, *t.Exit)
		default:
			return end.errorf("after tamper %s `%s` exited %d, and the plan expects %d", t.Name, typed, end.code, *t.Exit)
		}
	}
	return nil
}

func (g *adversarialGate) apply(r *run, t tamper, dir string) error {
	if t.Name == control {
		return nil
	}
	before := fingerprint(dir)
	end, err := r.exec(process{argv: t.Apply, dir: dir, seconds: g.TimeoutSeconds})
	switch {
	case err != nil:
		return err
	case end.code != 0:
		return end.errorf("the tamper itself, `%s`, exited %d", proc.Quote(t.Apply...), end.code)
	case fingerprint(dir) == before:
		return end.errorf("the tamper `%s` changed nothing", proc.Quote(t.Apply...))
	}
	return nil
}

// fingerprint sums up a tree of any nodes, since a tamper may plant links or take permissions away.
func fingerprint(dir string) string {
	sum := sha256.New()
	_ = filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			digest, _ := hashFile(path, "")
			fmt.Fprintf(sum, "%q %v %s\n", path, info.Mode(), digest)
		}
		return nil
	})
	return string(sum.Sum(nil))
}
