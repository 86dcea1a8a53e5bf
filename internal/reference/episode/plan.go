package episode

import (
	"cmp"
	"slices"

	"github.com/evidencekit/evidencekit/internal/canon"
)

// State is a verifier's judgement of one signal.
type State string

// The states.
const (
	Pass          State = "pass"
	Fail          State = "fail"
	NotApplicable State = "not_applicable"
	Error         State = "error"
)

// Plan is what a task and its reward say about judging and scoring.
type Plan struct {
	// Scored is in signal id order, the order of the sum.
	Scored        []Scored
	Caps          []Cap
	Required      []string
	NotApplicable []string
	AllowedExits  []int
	// Substrate is the task's substrate_profile, which is copied and not interpreted.
	Substrate any
}

// Scored is one entry of reward.signals.
type Scored struct {
	Signal string
	Weight float64
	// Contract is copied into the receipt and not interpreted.
	Contract any
}

// Cap lowers the reward to Max when Signal is in State.
type Cap struct {
	Signal string
	State  State
	Max    float64
}

// ReadPlan reads the plan. It does not check the signal ids: see Places.
func ReadPlan(task, reward canon.Object) (*Plan, error) {
	t, r := Fields{File: "the task"}, Fields{File: "the reward"}
	lists := t.Object(task["verifier_plan"], "verifier_plan")
	policy := t.Object(task["agent_run_policy"], "agent_run_policy")
	plan := &Plan{
		Required:      t.Strings(lists["required"], "verifier_plan.required"),
		NotApplicable: t.Strings(lists["not_applicable"], "verifier_plan.not_applicable"),
		AllowedExits:  t.Ints(policy["allowed_exit_codes"], "agent_run_policy.allowed_exit_codes", 0),
		Substrate:     "residency.repository.v1",
	}
	if profile, ok := task["substrate_profile"]; ok {
		plan.Substrate = profile
	}
	signals := r.Object(reward["signals"], "signals")
	for _, signal := range Keys(signals) {
		entry := r.Object(signals[signal], "signals."+signal)
		plan.Scored = append(plan.Scored, Scored{signal, r.Float(entry["weight"], "signals."+signal+".weight"), entry["verifier"]})
	}
	for _, item := range r.List(reward["caps"], "caps") {
		entry := r.Object(item, "a cap")
		when := r.Object(entry["when"], "a cap's when")
		plan.Caps = append(plan.Caps, Cap{
			Signal: r.String(r.Required(when["signal"], "a cap's when.signal"), "a cap's when.signal"),
			State:  State(r.String(r.Required(when["state"], "a cap's when.state"), "a cap's when.state")),
			Max:    r.Float(entry["reward_max"], "a cap's reward_max"),
		})
	}
	return plan, cmp.Or(t.Err, r.Err)
}

// Place is a part of a document that names signals.
type Place struct {
	Name    string
	Signals []string
}

// Places lists where the task and the reward name signals.
func (p *Plan) Places() []Place {
	scored := make([]string, len(p.Scored))
	for i, entry := range p.Scored {
		scored[i] = entry.Signal
	}
	return []Place{{"reward.signals", scored}, {"task.verifier_plan.required", p.Required}, {"task.verifier_plan.not_applicable", p.NotApplicable}}
}

// EvidenceSignals lists, in order, the signals that have an evidence file.
func (p *Plan) EvidenceSignals() []string {
	var signals []string
	for _, place := range p.Places() {
		signals = append(signals, place.Signals...)
	}
	slices.Sort(signals)
	return slices.DeleteFunc(slices.Compact(signals), func(signal string) bool { return slices.Contains(PseudoSignals, signal) })
}

func (p *Plan) contract(signal string) any {
	if i, ok := slices.BinarySearchFunc(p.Scored, signal, func(s Scored, signal string) int { return cmp.Compare(s.Signal, signal) }); ok {
		return p.Scored[i].Contract
	}
	return nil
}
