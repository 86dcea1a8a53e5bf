package chain_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/mod/sumdb/note"

	"github.com/evidencekit/evidencekit/fixtures/chains"
	"github.com/evidencekit/evidencekit/internal/reference/chain"
)

// Users keep files like these for years, so they are never regenerated. The key signs nothing else.
const (
	storedLog        = "testdata/v1/log.jsonl"
	storedKey        = storedLog + ".key"
	storedCheckpoint = storedLog + ".anchors/000001.checkpoint"
	storedHead       = "a023a14601d6fd5fa0b77d3b7837ff29b6a045c67acc2b1102d6ea6a1113a655"
)

func TestFilesOfTheFirstReleaseStillOpen(t *testing.T) {
	g := NewWithT(t)
	head, _ := chain.ParseHash(storedHead)
	g.Expect(chain.VerifyAgainst(t.Context(), storedLog, storedCheckpoint, storedKey+".pub", chain.Options{})).
		To(Equal(chain.Report{OK: true, Outcome: chain.Closed, Records: 3, Head: head, Anchored: true, AnchoredRecords: 3}))
	signed, _, err := chain.Sign(t.Context(), storedLog, must(chain.ReadSigner(storedKey)))
	g.Expect(string(signed), err).To(Equal(content(storedCheckpoint)))

	grown := file(t, content(storedLog))
	must(chain.Log{Path: grown}.Append(t.Context(), draft()))
	g.Expect(chain.VerifyAgainst(t.Context(), grown, storedCheckpoint, storedKey+".pub", chain.Options{})).
		To(And(HaveField("Records", int64(4)), HaveField("AnchoredRecords", int64(3))))
}

func TestKeysAndCheckpointsOpenHoweverTheyWereSaved(t *testing.T) {
	for _, save := range []func(string) string{
		crlf, utf16, strings.TrimSpace,
		func(text string) string { return "\uFEFF" + text },
		func(text string) string { return "\n" + strings.ReplaceAll(text, "\n", " \n\n") },
	} {
		g, saved := NewWithT(t), func(path string) string { return file(t, save(content(path))) }
		g.Expect(chain.VerifyAgainst(t.Context(), storedLog, saved(storedCheckpoint), saved(storedKey+".pub"), chain.Options{}).Err()).To(Succeed())
		g.Expect(chain.ReadSigner(saved(storedKey))).To(HaveField("Name()", "example.com/test-only"))
	}
}

func TestWhatACheckpointMayHold(t *testing.T) {
	signer, witness := must(chain.ReadSigner(storedKey)), must(note.NewSigner(strings.TrimSpace(chains.NewKey(1).Private)))
	sign := func(text string, signers ...note.Signer) string {
		return string(must(note.Sign(&note.Note{Text: text}, signers...)))
	}
	text, _, _ := strings.Cut(content(storedCheckpoint), "\n\n")
	for name, c := range map[string]struct {
		checkpoint string
		want       chain.Outcome
	}{
		"a witness too":     {sign(text+"\n", witness, signer), chain.Closed},
		"an extension line": {sign(text+"\nmore\n", signer), chain.Closed},
		"a witness alone":   {sign(text+"\n", witness), chain.Mismatch},
		"another size":      {strings.Replace(content(storedCheckpoint), "\n3\n", "\n2\n", 1), chain.Mismatch},
		"no signature":      {text, chain.Unavailable},
		"a leading zero":    {sign(strings.Replace(text, "\n3\n", "\n03\n", 1)+"\n", signer), chain.Unavailable},
		"no records":        {sign("log\n0\n47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=\n", signer), chain.Unavailable},
	} {
		report := chain.VerifyAgainst(t.Context(), storedLog, file(t, c.checkpoint), storedKey+".pub", chain.Options{})
		if report.Outcome != c.want || report.Anchored != report.OK {
			t.Errorf("%s: got %+v, want %s", name, report, c.want)
		}
	}
}

func TestAKeyIsPrivateAndNeverReplaced(t *testing.T) {
	g, key := NewWithT(t), filepath.Join(t.TempDir(), "key")
	for _, origin := range []string{"two words", "a+b", "—", "a\x01"} {
		g.Expect(chain.GenerateKey(key, origin)).To(MatchError(ContainSubstring("origin")))
	}
	g.Expect(chain.GenerateKey(key, "")).To(Succeed())
	if runtime.GOOS != "windows" {
		g.Expect(must(os.Stat(key)).Mode().Perm()).To(BeEquivalentTo(0o600))
	}
	public := content(key + ".pub")
	g.Expect(chain.GenerateKey(key, "")).To(MatchError(os.ErrExist))
	must(0, os.Remove(key))
	g.Expect(chain.GenerateKey(key, "")).To(MatchError(os.ErrExist))
	g.Expect(key).NotTo(BeAnExistingFile())
	g.Expect(content(key + ".pub")).To(Equal(public))
}
