package chain

import (
	"encoding/hex"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"golang.org/x/mod/sumdb/note"
)

// The leaves and roots are those of Certificate Transparency's reference tests.
func TestRootsOfRFC6962(t *testing.T) {
	var tree frontier
	for _, step := range [][2]string{
		{"", "6e340b9cffb37a989ca544e6bb780a2c78901d3fb33738768511a30617afa01d"},
		{"00", "fac54203e7cc696cf0dfcb42c92a1d9dbaf70ad9e621f4bd8d98662f00e3c125"},
		{"10", "aeb6bcfe274b70a14fb067a5e5578264db0fa9b51af5e0ba159158f329e06e77"},
		{"2021", "d37ee418976dd95753c1c73862b9398fa2a2cf9b4ff0fdfe8b30cd95209614b7"},
		{"3031", "4e3bbb1f7b478dcfe71fb631631519a3bca12c9aefca1612bfce4c13a86264d4"},
		{"40414243", "76e67dadbcdf1e10e1b74ddc608abd2f98dfb16fbce75277b5232a127f2087ef"},
		{"5051525354555657", "ddb89be403809e325750d3d263cd78929c2942b7942a34b77e122c9594a74c8c"},
		{"606162636465666768696a6b6c6d6e6f", "5dc9da79a70659a9ad559cb701ded9a2ab9d823aad2f4960cfe370eff4604328"},
	} {
		leaf, _ := hex.DecodeString(step[0])
		if tree.add(leaf); Hash(tree.root()).Hex() != step[1] {
			t.Errorf("size %d: root %s, want %s", tree.size, Hash(tree.root()).Hex(), step[1])
		}
	}
}

func TestExamplesOfRFC8785(t *testing.T) {
	examples := map[string]string{
		// Section 3.2.2, less the number 1E30, which the profile refuses.
		`{"numbers": [333333333.33333329, 4.50, 2e-3, 0.000000000000000000000000001], "string": "\u20ac$\u000F\u000aA'\u0042\u0022\u005c\\\"\/", "literals": [null, true, false]}`: `{"literals":[null,true,false],"numbers":[333333333.3333333,4.5,0.002,1e-27],"string":"€$\u000f\nA'B\"\\\\\"/"}`,
		// The keys of section 3.2.3.
		`{"\u20ac":5,"\r":1,"\ufb33":7,"1":2,"\ud83d\ude00":6,"\u0080":3,"\u00f6":4}`: "{\"\\r\":1,\"1\":2,\"\u0080\":3,\"\u00f6\":4,\"\u20ac\":5,\"\U0001F600\":6,\"\ufb33\":7}",
	}
	// Appendix B.
	for bits, want := range map[uint64]string{
		0x8000000000000000: "0", 0x0000000000000001: "5e-324", 0x3eb0c6f7a0b5ed8c: "9.999999999999997e-7", 0x3eb0c6f7a0b5ed8d: "0.000001",
		0x41b3de4355555553: "333333333.3333332", 0xbecbf647612f3696: "-0.0000033333333333333333", 0x43143ff3c1cb0959: "1424953923781206.2",
	} {
		examples[strconv.FormatFloat(math.Float64frombits(bits), 'e', 20, 64)] = want
	}
	for input, want := range examples {
		if got, err := Canonical([]byte(input)); err != nil || string(got) != want {
			t.Errorf("%s\n got %s, %v\nwant %s", input, got, err, want)
		}
	}
}

// The key and the note are the example of c2sp.org/signed-note.
func TestExampleOfSignedNotes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "key.pub")
	if err := os.WriteFile(path, []byte("example.com/foo+530d903a+AekyeRrm56hApGFkyQR4ZCbV54Id2LKaANYcrnKv3U2k\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	key, err := ReadVerifier(path)
	if err != nil {
		t.Fatal(err)
	}
	const signed = "This is an example %s.\n\n— example.com/foo Uw2QOkn8srV1yJGh2VYRlL1Tnagv1YEq6TfXppzi2ONncAlTgK7Ztg1ERYNZXsYjOBH3mFXmRKuwHjG1Yu72IneyaQM=\n"
	for word, valid := range map[string]bool{"message": true, "massage": false} {
		if _, err := note.Open(fmt.Appendf(nil, signed, word), note.VerifierList(key)); (err == nil) != valid {
			t.Errorf("%s: %v", word, err)
		}
	}
}
