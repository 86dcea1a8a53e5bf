package chains

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/mod/sumdb/tlog"

	fixture "github.com/evidencekit/evidencekit/fixtures/chains"
)

func proofMutants() []Mutant {
	return []Mutant{
		flawed("lists the siblings from the root down", "api.proofs", proofRoute, func(c call) answer {
			a := c.ask()
			steps := a.items("/proof")
			slices.Reverse(steps)
			return a.edited(func(r fixture.Record) fixture.Record { return r.With("/proof", list(steps)) })
		}),
		editing("gives the node's side for the sibling's", "api.proofs", proofRoute, func(r fixture.Record) fixture.Record {
			return fixture.Record(strings.NewReplacer(`"left"`, `"right"`, `"right"`, `"left"`).Replace(string(r)))
		}),
		editing("anchors another root than it proves", "api.proofs", anchorRoute, func(r fixture.Record) fixture.Record {
			return r.With("/merkle_root", fmt.Sprintf("%x", sha256.Sum256([]byte(r.Text("/merkle_root")))))
		}),
		flawed("proves a record before it is anchored", "api.anchors", proofRoute, func(c call) answer {
			if a := c.ask(); a.status != http.StatusNotFound || c.get("/v1/evidence/"+c.PathValue("hash"), nil).status != http.StatusOK {
				return a
			}
			return answer{http.StatusOK, fixture.Record(`{"proof":[],"batch_id":0,"verified":true}`).With("/merkle_root", c.PathValue("hash"))}
		}),
		editing("sends an unsigned checkpoint", "api.profile-checkpoints", proofRoute, func(r fixture.Record) fixture.Record {
			text, _, _ := strings.Cut(r.Text("/checkpoint"), "\n\n")
			return r.With("/checkpoint", text+"\n")
		}),
		{Name: "hashes leaves and nodes alike", Law: "api.interior-node", Server: (&batches{}).server()},
		{Name: "pairs an odd node with itself and leaves that out of the proof", Law: "api.proofs", Server: (&batches{doubleOdd: true}).server()},
		{Name: "rewrites history between anchors", Law: "api.profile-checkpoints", Server: (&batches{profile: true}).server()},
	}
}

// batches anchors by itself. By default each batch is a tree of its own, of sorted pairs.
type batches struct {
	// profile makes RFC 6962 trees with checkpoints, over all records; but the earlier ones come in reverse.
	profile   bool
	doubleOdd bool

	leaves   []string
	anchored int
	count    int
	proofs   map[string]fixture.Record
}

func (b *batches) server() func(http.Handler) http.Handler {
	b.proofs = map[string]fixture.Record{}
	return serving(map[string]func(call) answer{
		verifyRoute: func(c call) answer {
			a := c.ask()
			for _, result := range a.items("/results") {
				b.leaves = append(b.leaves, result.Text("/artifact_hash"))
			}
			return a
		},
		anchorRoute: func(c call) answer {
			return c.ask().edited(func(fixture.Record) fixture.Record { return b.anchor() })
		},
		proofRoute: func(c call) answer {
			return c.ask().edited(func(fixture.Record) fixture.Record { return b.proofs[c.PathValue("hash")] })
		},
	})
}

func (b *batches) anchor() fixture.Record {
	if b.anchored == len(b.leaves) {
		return `{"status":"no_evidence"}`
	}
	leaves, first := b.leaves[b.anchored:], 0
	if b.profile {
		slices.Reverse(b.leaves[:b.anchored])
		leaves, first = b.leaves, b.anchored
	}
	b.anchored, b.count = len(b.leaves), b.count+1
	var (
		root   tlog.Hash
		sealed fixture.Chain
	)
	for _, leaf := range leaves {
		sealed = append(sealed, fixture.Record("{}").With("/content_hash", leaf))
	}
	for i := first; i < len(leaves); i++ {
		var steps fixture.Chain
		root, steps = b.prove(leaves, i)
		proof := fixture.Record(fmt.Sprintf(`{"artifact_hash":%q,"merkle_root":"%x","proof":%s,"batch_id":%d,"verified":true}`, leaves[i], root[:], list(steps), b.count))
		if b.profile {
			proof = proof.With("/scheme", "rfc6962").With("/leaf_index", i).With("/tree_size", len(leaves)).With("/checkpoint", fixture.NewKey(0).Checkpoint(sealed))
		}
		b.proofs[leaves[i]] = proof
	}
	return fixture.Record(fmt.Sprintf(`{"status":"anchored","batch_id":%d,"merkle_root":"%x","leaf_count":%d}`, b.count, root[:], len(leaves)))
}

// prove builds the tree level by level, where an odd node moves up as it is.
func (b *batches) prove(leaves []string, index int) (root tlog.Hash, steps fixture.Chain) {
	level := make([]tlog.Hash, len(leaves))
	for i, leaf := range leaves {
		if _, _ = hex.Decode(level[i][:], []byte(leaf)); b.profile {
			level[i] = tlog.RecordHash(level[i][:])
		}
	}
	for ; len(level) > 1; index /= 2 {
		if sibling := index ^ 1; sibling < len(level) {
			steps = append(steps, fixture.Record(fmt.Sprintf(`{"sibling":"%x","direction":%q}`, level[sibling][:], []string{"left", "right"}[sibling%2])))
		}
		var above []tlog.Hash
		for pair := range slices.Chunk(level, 2) {
			if len(pair) == 2 || b.doubleOdd {
				above = append(above, b.parent(pair[0], pair[len(pair)-1]))
			} else {
				above = append(above, pair[0])
			}
		}
		level = above
	}
	return level[0], steps
}

func (b *batches) parent(left, right tlog.Hash) tlog.Hash {
	if b.profile {
		return tlog.NodeHash(left, right)
	}
	pair := []string{string(left[:]), string(right[:])}
	return sha256.Sum256([]byte(slices.Min(pair) + slices.Max(pair)))
}
