// Package episode holds what evaluation and replay share: names, the typed view
// of a task, its reward and its subject, scoring, and the receipt.
package episode

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The version strings of the format.
const (
	BundleVersion   = "traaviis.episode-bundle.v1"
	Version         = "traaviis.episode.v1"
	EvidenceVersion = "traaviis.verifier-evidence.v1"
	// Manifest is the name of a bundle's manifest.
	Manifest = "episode-bundle.json"
)

// The limits on what is read whole. Subject files and process output are streamed.
const (
	MaxJSON  = 256 << 20
	MaxPatch = 64 << 20
)

// PseudoSignals are in every published receipt, never applicable and without evidence.
var PseudoSignals = []string{"native", "oracle"}

// LegalSignal reports whether the whole of id matches [a-z][a-z0-9_]{0,63}.
func LegalSignal(id string) bool {
	return id != "" && len(id) <= 64 && 'a' <= id[0] && id[0] <= 'z' &&
		strings.Trim(id, "abcdefghijklmnopqrstuvwxyz0123456789_") == ""
}

// IllegalSignal is the error for an id that LegalSignal refuses.
func IllegalSignal(id, place string) error {
	return fmt.Errorf("%s: %q is not a signal id, which must match [a-z][a-z0-9_]{0,63}", place, id)
}

// SafePath normalises a path that must stay inside its root.
func SafePath(name string) (string, error) {
	clean := strings.ReplaceAll(name, `\`, "/")
	_, first := utf8.DecodeRuneInString(clean)
	var cause error
	switch {
	case strings.HasPrefix(clean, "/"):
		cause = errors.New("it is absolute")
	case strings.HasPrefix(clean[first:], ":"):
		cause = errors.New("it starts with a drive letter")
	case strings.Contains(clean, "\x00"):
		cause = errors.New("it holds NUL")
	}
	void := func(segment string) bool { return segment == "" || segment == "." }
	tidy := true
	for segment := range strings.SplitSeq(clean, "/") {
		if segment == ".." {
			cause = errors.New(`it has a ".." segment`)
		}
		tidy = tidy && !void(segment)
	}
	if !tidy {
		kept := make([]byte, 0, len(clean)+1)
		for segment := range strings.SplitSeq(clean, "/") {
			if !void(segment) {
				kept = append(append(kept, '/'), segment...)
			}
		}
		clean = strings.TrimPrefix(string(kept), "/")
	}
	if cause == nil && clean == "" {
		cause = errors.New("it names nothing")
	}
	if cause != nil {
		return "", fmt.Errorf("%.500q is not a safe path: %w", name, cause)
	}
	return clean, nil
}

// Blank reports whether text holds only white space and U+001C to U+001F.
func Blank(text string) bool {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || 0x1c <= r && r <= 0x1f }) == ""
}
