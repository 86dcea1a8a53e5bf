package argv

import (
	"slices"
	"testing"
)

func TestTextStaysText(t *testing.T) {
	got, err := Split(`run "a b" '$(x); y' $HOME {log} *`)
	if want := []string{"run", "a b", "$(x); y", "$HOME", "{log}", "*"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestNothingIsDroppedSilently(t *testing.T) {
	for _, command := range []string{"", " ", "a | b", "a; b", "a > b", "a 2> b", "a && b", "a 'b"} {
		if got, err := Split(command); err == nil {
			t.Errorf("%q gave %q", command, got)
		}
	}
}
