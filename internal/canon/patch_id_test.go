package canon

import (
	"strings"
	"testing"
)

func TestALargePatchHasTheIDOfItsWholeText(t *testing.T) {
	encode := Encoder(Append)
	for shift := range 9 {
		text := strings.Repeat("x", shift) + strings.Repeat("😀\x00\"\r\n\\", patchPiece/4)
		if got, want := encode.PatchID(text), encode.ID("patch", Object{"patch_version": "residency.patch.v1", "diff": LF(text)}); got != want {
			t.Errorf("shifted by %d: got %s, want %s", shift, got, want)
		}
	}
}
