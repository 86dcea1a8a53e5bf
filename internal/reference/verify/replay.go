package verify

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/signals"
)

// Drift lists why some sealed implementations could not be replayed here.
type Drift struct{ Causes []string }

func (d Drift) Error() string { return strings.Join(d.Causes, "; ") }

// replay judges each wired signal again. One that cannot be judged here keeps
// the word of its evidence file, so that all the rest is still checked.
func replay(b *Bundle) error {
	b.Episode.Implementations, b.Episode.Judgements = map[string]string{}, map[string]episode.Judgement{}
	var drift Drift
	for _, signal := range b.Episode.Plan.EvidenceSignals() {
		sealed, _ := canon.Get(b.Receipt, "verifier_versions", signal, "implementation").(string)
		if sealed == "" {
			continue
		}
		judgement, err := b.judge(signal, sealed)
		if err != nil {
			drift.Causes = append(drift.Causes, fmt.Sprintf("%s is sealed under %q: %v", signal, sealed, err))
			state, _ := b.Evidence[signal]["state"].(string)
			judgement.State = episode.State(state)
			judgement.Detail, _ = b.Evidence[signal]["detail"].(canon.Object)
		}
		b.Episode.Implementations[signal], b.Episode.Judgements[signal] = sealed, judgement
	}
	if drift.Causes != nil {
		return drift
	}
	return nil
}

func (b *Bundle) judge(signal, sealed string) (episode.Judgement, error) {
	verifier, ok := b.Verifiers[signal]
	if !ok {
		return episode.Judgement{}, fmt.Errorf("no verifier for it is wired here (see --verifier %s=COMMAND)", signal)
	}
	if verifier.Implementation != sealed {
		return episode.Judgement{}, fmt.Errorf("the verifier here is %q", verifier.Implementation)
	}
	return verifier.Judge(b.Ctx, signals.Input{Task: b.Task, Subject: &b.Subject, Finding: b.Finding, Patch: b.Patch, Sealed: b.Evidence[signal]})
}

func derive(b *Bundle) (err error) {
	b.Episode.Facts = b.stored("execution_facts")
	b.Derived, _, err = b.Episode.Receipt(b.Encode, b.Score)
	return err
}

func checkSignalKeys(b *Bundle) error {
	derived, stored := episode.Keys(b.Derived["verification"].(canon.Object)), episode.Keys(b.stored("verification"))
	if !slices.Equal(derived, stored) {
		return fmt.Errorf("the receipt has states for %v, but replay gives %v", stored, derived)
	}
	return nil
}

func checkSignals(b *Bundle) (err error) {
	b.Report.Signals = map[string]adapter.Signal{}
	for signal, state := range b.Derived["verification"].(canon.Object) {
		entry := adapter.Signal{Replayed: state.(string)}
		entry.Receipt, _ = b.stored("verification")[signal].(string)
		derived, _ := canon.Get(b.Derived, "verification_evidence", signal, "digest").(string)
		stored, _ := canon.Get(b.Receipt, "verification_evidence", signal, "digest").(string)
		entry.EvidenceMatch = derived == stored
		if entry.OK = entry.EvidenceMatch && entry.Replayed == entry.Receipt; !entry.OK {
			err = errors.New("replay disagrees with the receipt")
		}
		b.Report.Signals[signal] = entry
	}
	return err
}

func checkReward(b *Bundle) error { return b.compare("reward") }

func checkReceipt(b *Bundle) error {
	for _, key := range canon.ReceiptKeys {
		if err := b.compare(key); err != nil {
			return err
		}
	}
	return nil
}

func (b *Bundle) compare(key string) error {
	stored, present := b.Receipt[key]
	if !present {
		return fmt.Errorf("%q has no %s", b.Paths["receipt"], key)
	}
	if at, stored, derived := difference(key, stored, b.Derived[key]); at != "" {
		return fmt.Errorf("%q gives %s as %s, but the evidence gives %s", b.Paths["receipt"], at, episode.Show(stored), episode.Show(derived))
	}
	return nil
}

// difference finds the innermost place at which two values differ; at is empty if there is none.
func difference(name string, a, b any) (at string, left, right any) {
	x, xIsObject := a.(canon.Object)
	y, yIsObject := b.(canon.Object)
	if !xIsObject || !yIsObject {
		if reflect.DeepEqual(a, b) {
			return "", nil, nil
		}
		return name, a, b
	}
	if len(x) != len(y) {
		return name, a, b
	}
	for _, key := range episode.Keys(x) {
		other, present := y[key]
		if !present {
			return name, a, b
		}
		if at, left, right := difference(key, x[key], other); at != "" {
			return name + "." + at, left, right
		}
	}
	return "", nil, nil
}

// The receipt equals the derived one by now, so the derived id is also its recomputed id.
func checkReceiptID(b *Bundle) error  { return b.declaresID(b.Paths["receipt"], b.Receipt) }
func checkManifestID(b *Bundle) error { return b.declaresID(episode.Manifest, b.Manifest) }

func (b *Bundle) declaresID(path string, document canon.Object) error {
	if declared, id := document["episode_id"], b.Derived["episode_id"].(string); declared != id {
		return fmt.Errorf("%q declares the episode_id %s, but the receipt hashes to %s", path, episode.Show(declared), id)
	}
	return nil
}
