package canon

import (
	"bytes"
	"errors"
	"flag"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

var canonicalForms = map[string]string{
	"\uFEFF {\"b\" : 1,\r\n\"a\":[ ]}\n":             `{"a":[],"b":1}`,
	`{"😀":1,"～":2,"":3}`:                             `{"":3,"～":2,"😀":1}`,
	`[1,1.0,1.00e0,-0,-0.0,1E2,0e0]`:                 `[1,1.0,1.0,0,-0.0,100.0,0.0]`,
	`[0.0001,0.00001,1e15,1e16,1.5e300,1e-400]`:      `[0.0001,1e-05,1000000000000000.0,1e+16,1.5e+300,0.0]`,
	`[1180591620717411303424,0.10000000000000001]`:   `[1180591620717411303424,0.1]`,
	`"\u0000\u001F\b\f\n\r\t\"\\\/<>&\u007f\u2028é"`: "\"\\u0000\\u001f\\b\\f\\n\\r\\t\\\"\\\\/<>&\x7f\u2028é\"",
}

func TestCanonicalForm(t *testing.T) {
	for text, want := range canonicalForms {
		value, err := Parse([]byte(text))
		if got := string(Append(nil, value)); err != nil || got != want {
			t.Errorf("%s gives %s (%v), want %s", text, got, err, want)
		}
	}
}

var unreadable = map[string]string{
	"":                            "ends before",
	`{"a": [1`:                    "ends before",
	"{\n\"a\":1,\n\"\\u0061\":1}": `line 3: duplicate key "a"`,
	`{"a":null,"a":null}`:         "duplicate key",
	"\"\xff\"":                    "invalid UTF-8",
	`"\ud800"`:                    "surrogate",
	`NaN`:                         "invalid character",
	`[-1e999]`:                    "infinite",
	`{} {}`:                       "data follows",
	`[1,]`:                        "invalid character",
	`{"a":}`:                      "missing value",
}

func TestUnreadable(t *testing.T) {
	for text, cause := range unreadable {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gives the error %v, want one with %q", text, err, cause)
		}
	}
}

func TestLimits(t *testing.T) {
	nested := func(depth int) []byte { return []byte(strings.Repeat("[", depth) + strings.Repeat("]", depth)) }
	if _, err := Parse(nested(128)); err != nil {
		t.Error(err)
	}
	if _, err := Parse(nested(129)); !errors.Is(err, ErrTooDeep) {
		t.Errorf("129 levels give %v", err)
	}
	if _, err := Parse([]byte("[" + strings.Repeat("null,", MaxValues-1) + "null]")); !errors.Is(err, ErrTooMany) {
		t.Errorf("one value too many gives %v", err)
	}
}

// The ids are those that the original gave these values.
func TestKnownIDs(t *testing.T) {
	encode := Encoder(Append)
	snapshot, err := Parse([]byte(`{"snapshot_version": "residency.snapshot.v1", "base_revision": null, "exclusions": [], "binary_paths": [],
		"visible_config": {"big": 1180591620717411303424, "e16": 1e+16, "e15": 1e15, "tiny": 0.0001, "tinier": 1e-05, "neg": -0.0, "one": 1.0},
		"files": {"docs/limits.md": "sha256:1a54121a26abb067b282dcb1626687f08f57d0d198255729db808d8911e83aa7",
			"retry.conf": "sha256:96cd217f916a14aee1bb77bcfb51ef531780e1900e6be8ab55dc5d41fc11071b"},
		"file_modes": {"docs/limits.md": "0644", "retry.conf": "0644"}, "snapshot_id": "ignored"}`))
	if err != nil {
		t.Fatal(err)
	}
	evidence := Object{"evidence_version": "traaviis.verifier-evidence.v1", "signal": "patch", "state": "pass", "detail": Object{}}
	patch := "--- a/retry.conf\r\n+++ b/retry.conf\r@@ -1,2 +1,2 @@\n-attempts=5\n+attempts=3\n backoff=2\n"
	for want, got := range map[string]string{
		"snap-54f7b4a8ac6ad1c8be997f5686c740530fecc1cbd781740cd300836ff0cd08c3":   encode.RecordID(Snapshot, snapshot.(Object)),
		"patch-74e79034a5969e3d02890757dd7ed66e09174855828fd3d1b3d81d7f5017786b":  encode.PatchID(patch),
		"sha256:41860e2b960660ca29677c53bea4f75fe687c5bb7fae1ff93a570a20072837e5": encode.Digest(evidence),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func values(depth int) *rapid.Generator[any] {
	kinds := []*rapid.Generator[any]{
		rapid.Just[any](nil), rapid.Bool().AsAny(), rapid.String().AsAny(), rapid.Map(rapid.Int(), Int).AsAny(), rapid.Map(rapid.Float64(), Float).AsAny(),
	}
	if depth > 0 {
		inner := values(depth - 1)
		kinds = append(kinds, rapid.SliceOfN(inner, 0, 4).AsAny(), rapid.MapOfN(rapid.String(), inner, 0, 4).AsAny())
	}
	return rapid.OneOf(kinds...)
}

func TestBothFormsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := values(3).Draw(t, "value")
		for _, text := range [][]byte{Append(nil, value), Indent(value)} {
			if back, err := Parse(text); err != nil || !reflect.DeepEqual(back, value) {
				t.Fatalf("%s reads back as %#v (%v)", text, back, err)
			}
		}
	})
}

func TestFloatsKeepTheirBitsAndStayFloats(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := rapid.Float64().Draw(t, "f")
		back, _ := Float(f).Float()
		if _, isInt := Float(f).Int(); isInt || math.Float64bits(back) != math.Float64bits(f) {
			t.Fatalf("%v is written as %s", f, Float(f))
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, table := range []map[string]string{canonicalForms, unreadable} {
		for text := range table {
			f.Add([]byte(text))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		value, err := Parse(data)
		if err != nil {
			return
		}
		canonical := Append(nil, value)
		again, err := Parse(canonical)
		if err != nil || !reflect.DeepEqual(again, value) || !bytes.Equal(Append(nil, again), canonical) {
			t.Fatalf("%q has the canonical form %q, which does not read back (%v)", data, canonical, err)
		}
	})
}
