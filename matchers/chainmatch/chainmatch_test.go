package chainmatch

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/mod/sumdb/tlog"
)

// seal takes a record that is in canonical form already.
func seal(canonical string) (line, hash string) {
	hash = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(canonical)))
	return `{"content_hash":"` + hash + `",` + canonical[1:] + "\n", hash
}

func twoRecords() (first, second string) {
	first, hash := seal(`{"id":"a","score":1}`)
	second, _ = seal(`{"id":"b","parent_hash":"` + hash + `","score":0}`)
	return first, second
}

func ExampleBeBrokenAt() {
	first, second := twoRecords()
	forged := first + strings.Replace(second, `"score":0`, `"score":1`, 1)

	fmt.Println(BeAValidChain().Match(forged))
	fmt.Println(BeBrokenAt("b").Match(forged))
	// Output:
	// false <nil>
	// true <nil>
}

func TestAValidChainInEveryForm(t *testing.T) {
	first, second := twoRecords()
	array := "[" + first + "," + second + "]"
	var decoded []map[string]any
	NewWithT(t).Expect(json.Unmarshal([]byte(array), &decoded)).To(Succeed())
	for _, chain := range []any{first + second, []byte("\uFEFF" + first + "\r\n" + second), json.RawMessage(array), decoded, strings.Replace(first, ":1}", ": 1.0}", 1)} {
		NewWithT(t).Expect(chain).To(And(BeAValidChain(), Not(BeBrokenAt("")), Not(BeBrokenAt("a"))))
	}
}

func TestABrokenChainIsExplained(t *testing.T) {
	first, second := twoRecords()
	large, _ := seal(`{"id":"b","n":9007199254740992}`)
	for cause, chain := range map[string]string{
		"hashes to":      first + strings.Replace(second, `"score":0`, `"score":1`, 1),
		"should be null": second,
		"parent_hash":    first + second + second,
		"duplicate":      first + `{"score":1,` + second[1:],
		"2^53":           large,
	} {
		g, valid := NewWithT(t), BeAValidChain()
		g.Expect(chain).To(And(BeBrokenAt("b"), Not(BeBrokenAt("a")), Not(valid)))
		g.Expect(valid.FailureMessage(chain)).To(And(ContainSubstring(`"b"`), ContainSubstring(cause)))
	}
}

func TestGarbageIsAnError(t *testing.T) {
	digest := strings.Repeat("ab", 32)
	for _, garbage := range []any{nil, 7, "", "text", "[]", "{}", "null", `[{"id":"a"}]`, make(chan int),
		`{"proof":[{"sibling":"zz"}]}`, `{"proof":[],"scheme":"other"}`, `{"proof":[],"scheme":"rfc6962"}`, `{"detail":"Not Found"}`} {
		for _, matcher := range []OmegaMatcher{BeAValidChain(), BeBrokenAt("a"), ProveInclusion(digest, digest)} {
			if _, err := matcher.Match(garbage); err == nil {
				t.Errorf("%v gave no error", garbage)
			}
		}
	}
	if _, err := ProveInclusion("short", digest).Match(`{"proof":[]}`); err == nil {
		t.Error("a hash that is none gave no error")
	}
}

// vr.dev's server gave this answer.
func TestSortedPairs(t *testing.T) {
	const (
		leaf    = "b32cbd9c1112b30db4d7074d171f5061688940ee4bc3b491a3acec60edc4be7d"
		sibling = "c8fbc601dafb60972c320b766f6558119bf6a6d82fd3d7569ae024e9d10c5b6f"
		root    = "e7605cbf1030ba3e13f88ed4e433a038913bf5d13cee7c9091627d7758c855ac"
		proof   = `{"merkle_root":"` + root + `","verified":true,"proof":[{"sibling":"` + sibling + `","direction":"left"},` +
			`{"sibling":"c2093784909f0b7d1c0e8a5fcab038feffc9a57faabecd0a20cec546801f4615","direction":"left"}]}`
	)
	NewWithT(t).Expect(proof).To(And(ProveInclusion("sha256:"+leaf, root), Not(ProveInclusion(sibling, root)), Not(ProveInclusion(leaf, sibling))))
}

func TestRFC6962(t *testing.T) {
	g, a, b := NewWithT(t), sha256.Sum256([]byte("a")), sha256.Sum256([]byte("b"))
	left, right := tlog.RecordHash(a[:]), tlog.RecordHash(b[:])
	root := tlog.NodeHash(left, right)
	proof := func(direction string, index, size int64) string {
		return fmt.Sprintf(`{"scheme":"rfc6962","leaf_index":%d,"tree_size":%d,"proof":[{"sibling":"%x","direction":%q}]}`, index, size, left[:], direction)
	}
	proves := ProveInclusion(fmt.Sprintf("%x", b), fmt.Sprintf("%x", root[:]))
	g.Expect(proof("left", 1, 2)).To(proves)
	g.Expect([]string{proof("right", 1, 2), proof("", 1, 2), proof("left", 0, 2), proof("left", 1, 3), proof("left", -1, 2), proof("left", 1, 1<<62), proof("left", 1, 1<<63-1)}).
		To(HaveEach(Not(proves)))
}
