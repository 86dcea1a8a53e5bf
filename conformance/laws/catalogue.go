package laws

import (
	"crypto/sha256"
	"fmt"

	"github.com/evidencekit/evidencekit/conformance/adapter"
)

// Version counts the releases that added cases. A team that pins one gets no later case.
func Version() int { return 1 }

// suite ties a family of laws to the part of an implementation that they judge.
type suite struct {
	name Suite
	// laws lists them. The first case of the first law is the preflight: the
	// plainest thing that must work, without which nothing else is run.
	laws     func(wired) []Law
	provided func(adapter.Implementation) bool
	// serial makes the cases run one at a time.
	serial bool
}

func suites() []suite {
	return []suite{verifySuite(), publishSuite(), chainSuite(), apiSuite(), packetSuite()}
}

// list completes the declared laws with their suite and their cases' full ids.
func (s suite) list(w wired) []Law {
	all := s.laws(w)
	for i := range all {
		law := &all[i]
		law.Suite = s.name
		for j := range law.Cases {
			c := &law.Cases[j]
			c.ID, c.Since = law.ID+"/"+c.ID, max(c.Since, 1)
		}
	}
	return all
}

// All lists every law, in the order in which they run.
func All() []Law {
	var all []Law
	for _, s := range suites() {
		all = append(all, s.list(wire(nil))...)
	}
	return all
}

// Digest identifies the catalogue by its laws' ids, levels and rules and its cases' ids.
func Digest() string {
	sum := sha256.New()
	for _, law := range All() {
		_, _ = fmt.Fprintln(sum, law.ID, law.Suite, law.Level, law.Rule)
		for _, c := range law.Cases {
			_, _ = fmt.Fprintln(sum, c.ID, c.Since)
		}
	}
	return fmt.Sprintf("sha256:%x", sum.Sum(nil))
}
