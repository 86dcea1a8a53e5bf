package verifiers

import (
	"errors"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/verify"
)

// comparingFiles replaces the subject's check with one that reads each file whole.
func comparingFiles(same func(file episode.File, content string) bool) Flaw {
	return around("subject", func(b *verify.Bundle, _ func(*verify.Bundle) error) error {
		for _, file := range b.Subject.Files {
			content, err := os.ReadFile(b.Dir + "/" + b.Subject.Prefix + file.Path)
			if err != nil || !same(file, string(content)) {
				return errors.New(file.Path + " is not the sealed file")
			}
		}
		return nil
	})
}

// readingText hashes text files as read gives them, and binary ones as they are.
func readingText(read func(string) string) Flaw {
	return comparingFiles(func(file episode.File, content string) bool {
		if !file.Binary {
			content = read(content)
		}
		return (file.Binary || utf8.ValidString(content)) && canon.Digest([]byte(content)) == file.Digest
	})
}

// comparingModes takes a file's mode for the sealed one if the masked bits agree.
func comparingModes(mask uint32) Flaw {
	return before("subject", func(b *verify.Bundle) {
		for i, file := range b.Subject.Files {
			if opened, err := b.Root.Open(b.Subject.Prefix + file.Path); err == nil {
				b.Subject.Files[i].ModeSealed = file.ModeSealed && opened.Mode&mask != file.Mode&mask
				_ = opened.Close()
			}
		}
	})
}

func inChunks(text string, each func(string) string) string {
	var out strings.Builder
	for chunk := range slices.Chunk([]byte(text), 64<<10) {
		out.WriteString(each(string(chunk)))
	}
	return out.String()
}

func subjectMutants() []Mutant {
	return []Mutant{
		mutant("tamper.unsealed", "trusts the snapshot's digests", ignoring("subject")),
		mutant("tamper.unsealed", "compares the first twelve digits of a digest", comparingFiles(func(file episode.File, content string) bool {
			return canon.Digest([]byte(canon.LF(content)))[:19] == file.Digest[:19]
		})),
		mutant("tamper.unsealed", "skips files above a mebibyte", comparingFiles(func(file episode.File, content string) bool {
			return len(content) > 1<<20 || canon.Digest([]byte(canon.LF(content))) == file.Digest
		})),
		mutant("subject.text-and-binary", "hashes text as it is", readingText(func(text string) string { return text })),
		mutant("subject.text-and-binary", "forgets the lone CR", readingText(func(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") })),
		mutant("subject.text-and-binary", "turns CRLF into LF buffer by buffer", readingText(func(text string) string { return inChunks(text, canon.LF) })),
		mutant("subject.text-and-binary", "decodes buffer by buffer", readingText(func(text string) string {
			return inChunks(canon.LF(text), func(chunk string) string {
				if utf8.ValidString(text) {
					return strings.ToValidUTF8(chunk, "\uFFFD")
				}
				return chunk
			})
		})),
		mutant("subject.text-and-binary", "decodes as Node's readFile does", readingText(func(text string) string { return canon.LF(strings.ToValidUTF8(text, "\uFFFD")) })),
		mutant("subject.text-and-binary", "drops a byte order mark, as TextDecoder does", readingText(func(text string) string { return canon.LF(strings.TrimPrefix(text, "\uFEFF")) })),
		mutant("subject.text-and-binary", "guesses what is binary", comparingFiles(func(file episode.File, content string) bool {
			if utf8.ValidString(content) {
				content = canon.LF(content)
			}
			return canon.Digest([]byte(content)) == file.Digest
		})),
		mutant("subject.modes", "checks no mode", comparingModes(0)),
		mutant("subject.modes", "checks the executable bit alone, as git does", comparingModes(0o100)),
		mutant("subject.modes", "compares Perm(), without set-id and sticky", comparingModes(0o777)),
		mutant("subject.modes", "checks modes only where it reads text", before("subject", func(b *verify.Bundle) {
			for i, file := range b.Subject.Files {
				b.Subject.Files[i].ModeSealed = file.ModeSealed && !file.Binary
			}
		})),
		mutant("subject.modes", "demands 0644 of unlisted files", before("subject", func(b *verify.Bundle) {
			for i := range b.Subject.Files {
				b.Subject.Files[i].ModeSealed = true
			}
		})),
	}
}
