package verifiers

import (
	"errors"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/verify"
)

// readingPatch decodes the patch in another way than as strict UTF-8.
func readingPatch(decode func(string) string) Flaw {
	return around("patch", func(b *verify.Bundle, sound func(*verify.Bundle) error) error {
		data, err := os.ReadFile(b.Dir + "/" + b.Paths["patch"])
		if err != nil {
			return sound(b)
		}
		b.Patch = new(decode(string(data)))
		if b.Episode.PatchID = b.Encode.PatchID(*b.Patch); canon.Get(b.Receipt, "outputs", "patch_id") != b.Episode.PatchID {
			return errors.New("the patch is not the receipt's")
		}
		return nil
	})
}

func orLatin1(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	var decoded strings.Builder
	for _, b := range []byte(text) {
		decoded.WriteRune(rune(b))
	}
	return decoded.String()
}

func artifactMutants() []Mutant {
	return []Mutant{
		mutant("tamper.unsealed", "does not hash stdout", ignoring("stdout")),
		mutant("tamper.unsealed", "does not hash stderr", ignoring("stderr")),
		mutant("tamper.unsealed", "replays, and so never opens the evidence files", ignoring("evidence-files")),
		mutant("run.violations", "does not hash the violations", ignoring("violations")),
		mutant("run.violations", "does not score the violations", after("violations", func(b *verify.Bundle) { b.Episode.Violated = false })),
		mutant("run.violations", "refuses an authentic violation", also("violations", func(b *verify.Bundle) bool { return !b.Episode.Violated })),
		mutant("evidence.keys", "checks only the evidence that the manifest lists", ignoring("evidence-keys")),
		mutant("evidence.keys", "allows more evidence than is called for", both(
			around("evidence-keys", func(b *verify.Bundle, sound func(*verify.Bundle) error) error {
				if len(b.Members["verifiers"].(canon.Object)) > len(b.Episode.Plan.EvidenceSignals()) {
					return nil
				}
				return sound(b)
			}), forgiving("evidence-files", "seals null"))),
		mutant("patch.bytes", "replaces invalid bytes in the patch", readingPatch(func(text string) string { return strings.ToValidUTF8(text, "\uFFFD") })),
		mutant("patch.bytes", "drops invalid bytes from the patch", readingPatch(func(text string) string { return strings.ToValidUTF8(text, "") })),
		mutant("patch.bytes", "falls back to Latin-1 for the patch", readingPatch(orLatin1)),
		mutant("patch.bytes", "reads the patch with universal newlines", after("patch", func(b *verify.Bundle) {
			if b.Patch != nil {
				b.Patch = new(canon.LF(*b.Patch))
			}
		})),
		mutant("patch.bytes", "takes U+FFFD for a decoding error", also("patch", func(b *verify.Bundle) bool { return !strings.ContainsRune(*b.Patch, utf8.RuneError) })),
	}
}
