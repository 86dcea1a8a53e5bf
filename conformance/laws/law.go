// Package laws is the catalogue: every law with its cases, and a way to run one
// case against an implementation. The Ginkgo suite and `evidencekit certify`
// both run exactly these.
package laws

// Suite names the job that a law is about.
type Suite string

// The suites.
const (
	Verify  Suite = "verify"
	Publish Suite = "publish"
	Chain   Suite = "chain"
	API     Suite = "api"
	Packet  Suite = "packet"
)

// Level tells the published battery from the laws that go further.
type Level string

// The levels.
const (
	Core     Level = "core"
	Hardened Level = "hardened"
)

// Law is one sentence that an implementation must keep.
type Law struct {
	ID    string
	Suite Suite
	Level Level
	Rule  string
	Why   string
	// Origin names the tests of the published battery that the law stands for.
	Origin []string
	Cases  []Case
}

// Case is one row of a law's table.
type Case struct {
	// ID is LAW/CASE and never changes.
	ID string
	// Since is the catalogue version that added the case.
	Since int
	// Sampled marks a case of the sweep, of which a default run takes a seeded sample.
	Sampled bool

	needs []capability
	run   func(*trial)
	// vector is set where the case is one bundle and its answer, and so can be exported.
	vector *vector
}

// try declares a case; the catalogue puts the law's id before its name.
func try(name string, run func(*trial)) Case { return Case{ID: name, run: run} }

// needing makes the case skip, with the reason, where one of these is missing.
func (c Case) needing(needs ...capability) Case {
	c.needs = append(c.needs[:len(c.needs):len(c.needs)], needs...)
	return c
}

// Status is how a case ended.
type Status string

// The statuses.
const (
	Pass Status = "pass"
	Fail Status = "fail"
	Skip Status = "skip"
)

// Result is what one run of a case showed.
type Result struct {
	Status Status
	// Message holds what was expected and observed, or the reason for a skip.
	Message string
	// Done lists what the case did to its fixture.
	Done []string
	// Stderr is the end of what the implementation last printed there.
	Stderr string
	// Capabilities names the optional capabilities that the case covered or,
	// after a skip, the one that it lacked. A skip that names none leaves a
	// required case unrun.
	Capabilities []string
	// TimedOut says that the case failed by a hang.
	TimedOut bool
	// Kept is where the folder of a failed case was left, under Options.Keep.
	Kept string
}
