package lines

import (
	"errors"
	"flag"
	"io"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/evidencekit/evidencekit/internal/canon"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "2000")
	os.Exit(m.Run())
}

func TestTextDoesNotDependOnWhereReadsEnd(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "\r", "\n", "\r\n", "é", "\xf0\x9f", "\x98\x80", "\xf0\x9f\x98\x80", "\xe2\x82", "\xac", ""})
	rapid.Check(t, func(t *rapid.T) {
		var whole string
		var reads []io.Reader
		for _, read := range rapid.SliceOfN(rapid.SliceOfN(pieces, 0, 3), 0, 5).Draw(t, "reads") {
			whole, reads = whole+strings.Join(read, ""), append(reads, strings.NewReader(strings.Join(read, "")))
		}
		got, err := io.ReadAll(Text(io.MultiReader(reads...)))
		if valid := utf8.ValidString(whole); errors.Is(err, ErrNotUTF8) == valid || valid && string(got) != canon.LF(whole) {
			t.Fatalf("%q reads as %q, %v", whole, got, err)
		}
	})
}

func TestLinesAreTheTextLessOneFinalLF(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "\n", strings.Repeat("b", 4095)}), 0, 6).Draw(t, "text"), "")
		reader := NewReader(strings.NewReader(text))
		for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
			if !reader.Is(line) {
				t.Fatalf("a line of %d bytes was not read", len(line))
			}
		}
		if reader.Is("") || reader.FinalLF != strings.HasSuffix(text, "\n") || NewReader(strings.NewReader(text)).Is(text+"x") {
			t.Fatalf("it reads a line that is not there, or misses the final LF")
		}
	})
}
