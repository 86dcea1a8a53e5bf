package verify

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
)

func checkFinding(b *Bundle) (err error) {
	path, present := b.Paths["finding"]
	if !present {
		return b.inReceipt("finding", "", "outputs", "finding_id")
	}
	if b.Finding, err = b.readObject(path); err != nil {
		return err
	}
	b.Episode.FindingID = b.Encode.RecordID(canon.Finding, b.Finding)
	return b.identifies("finding", canon.Finding, b.Finding, b.Episode.FindingID, "outputs", "finding_id")
}

func checkPatch(b *Bundle) error {
	if path, present := b.Paths["patch"]; present {
		data, err := b.Root.ReadFile(path, episode.MaxPatch)
		if err != nil {
			return err
		}
		if !utf8.Valid(data) {
			return fmt.Errorf("%q is not UTF-8", path)
		}
		b.Patch = new(string(data))
		b.Episode.PatchID = b.Encode.PatchID(*b.Patch)
	}
	return b.inReceipt("patch", b.Episode.PatchID, "outputs", "patch_id")
}

func checkStdout(b *Bundle) error { return b.checkStream("stdout") }
func checkStderr(b *Bundle) error { return b.checkStream("stderr") }

func (b *Bundle) checkStream(stream string) error {
	file, err := b.Root.Open(b.Paths["process."+stream])
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	digest, err := episode.Digest(b.Ctx, file)
	if err != nil {
		return err
	}
	return b.inTrace(stream, digest)
}

func checkViolations(b *Bundle) error {
	path := b.Paths["process.policy_violations"]
	value, err := b.readJSON(path)
	if err != nil {
		return err
	}
	list, ok := value.([]any)
	if !ok {
		return fmt.Errorf("%q holds %s, not a list", path, episode.Show(value))
	}
	b.Episode.Violated = len(list) > 0
	return b.inTrace("policy_violations", b.Encode.Digest(list))
}

func (b *Bundle) inTrace(member, digest string) error {
	if sealed := b.Event[member+"_digest"]; sealed != digest {
		return fmt.Errorf("%q hashes to %s, but the trace seals %s", b.Paths["process."+member], digest, episode.Show(sealed))
	}
	return nil
}

func checkEvidenceKeys(b *Bundle) error {
	want := b.Episode.Plan.EvidenceSignals()
	if got := b.declaredEvidence(); !slices.Equal(got, want) {
		return fmt.Errorf("the manifest lists evidence for %v, but the task and the reward call for %v", got, want)
	}
	if got := episode.Keys(b.stored("verification_evidence")); !slices.Equal(got, want) {
		return fmt.Errorf("the receipt seals evidence for %v, but the task and the reward call for %v", got, want)
	}
	return nil
}

func checkEvidenceFiles(b *Bundle) (err error) {
	b.Evidence = map[string]canon.Object{}
	for _, signal := range b.declaredEvidence() {
		path := b.Paths["verifiers."+signal]
		if b.Evidence[signal], err = b.readObject(path); err != nil {
			return err
		}
		digest, sealed := b.Encode.Digest(b.Evidence[signal]), canon.Get(b.Receipt, "verification_evidence", signal, "digest")
		if sealed != digest {
			return fmt.Errorf("%q hashes to %s, but the receipt seals %s", path, digest, episode.Show(sealed))
		}
	}
	return nil
}
