package replay

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/evidencekit/evidencekit/internal/reference/chain"
)

// Judgement is a verifier's answer.
type Judgement struct {
	Verdict chain.Verdict `json:"verdict"`
	Score   float64       `json:"score"`
}

func (j Judgement) String() string { return fmt.Sprintf("%s %v", j.Verdict, j.Score) }

// Object is a JSON object whose values are in canonical form, so that equal values are equal bytes.
type Object map[string]jsontext.Value

// PreResult is the member of the ground truth that holds the observed state.
const PreResult = "pre_result"

// Verifier is one version of a verifier.
type Verifier struct {
	ID, Version string
	// Judge gets a record's input, whose ground truth has the observed state as its pre_result.
	Judge func(ctx context.Context, input, truth Object) (Judgement, error)
}

// Call judges an input by the observed state; both are canonical JSON. Without
// a state it gives ERROR and does not ask the verifier, which might go and look.
func (v Verifier) Call(ctx context.Context, input, observed jsontext.Value) (Judgement, error) {
	if observed.Kind() != '{' {
		return Judgement{Verdict: chain.Error}, nil
	}
	var members, truth Object
	if err := json.Unmarshal(input, &members); err != nil {
		return Judgement{}, err
	}
	if err := json.Unmarshal(members["ground_truth"], &truth); err != nil {
		return Judgement{}, err
	}
	truth[PreResult] = observed
	return v.Judge(ctx, members, truth)
}

// Verifiers lists those at hand. The last with an id is its present version.
type Verifiers []Verifier

// Present finds a verifier's present version.
func (all Verifiers) Present(id string) (Verifier, bool) {
	return all.last(func(v Verifier) bool { return v.ID == id })
}

func (all Verifiers) last(fits func(Verifier) bool) (Verifier, bool) {
	for _, v := range slices.Backward(all) {
		if fits(v) {
			return v, true
		}
	}
	return Verifier{}, false
}
