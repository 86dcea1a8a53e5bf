package laws

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/fixtures/chains"
	"github.com/evidencekit/evidencekit/internal/apikey"
	"github.com/evidencekit/evidencekit/matchers/chainmatch"
)

// apiBacklog bounds the anchors spent on records that were waiting before the case began.
const apiBacklog = 20

type apiAnchor struct {
	Status    string         `json:"status"`
	BatchID   jsontext.Value `json:"batch_id"`
	Root      apiHash        `json:"merkle_root"`
	LeafCount int64          `json:"leaf_count"`
}

type apiStep struct {
	Sibling   apiHash `json:"sibling"`
	Direction string  `json:"direction"`
}

type apiProof struct {
	Hash       apiHash        `json:"artifact_hash"`
	Root       apiHash        `json:"merkle_root"`
	Steps      []apiStep      `json:"proof"`
	BatchID    jsontext.Value `json:"batch_id"`
	Scheme     string         `json:"scheme"`
	LeafIndex  int64          `json:"leaf_index"`
	TreeSize   int64          `json:"tree_size"`
	Checkpoint string         `json:"checkpoint"`
}

func apiProofLaws() []Law {
	var sizes []Case
	for n := 1; n <= 9; n++ {
		sizes = append(sizes, apiAnchorCase(fmt.Sprintf("%d-new", n), func(a *apiTrial) {
			hashes, anchor := a.anchorNew(n)
			for i, h := range hashes {
				_, answer := a.proves(h, anchor)
				for _, other := range append(slices.Delete(slices.Clone(hashes), i, i+1), apiHash(chainOtherLastDigit(string(h)))) {
					if chainFault(string(answer.Body), chainmatch.ProveInclusion(string(other), string(anchor.Root))) == "" {
						a.wrong(answer, "a proof that does not also fit the leaf %s", other)
					}
				}
			}
		}))
	}
	return []Law{{
		ID: "api.proofs", Level: Core,
		Rule:  "After 1 to 9 new records, each one's proof leads to the anchored root and fits no other leaf.",
		Why:   "Trees go wrong at odd sizes, and a server's own word that a proof verified is worth nothing.",
		Cases: sizes,
	}, {
		ID: "api.anchors", Level: Core,
		Rule: "A record has no proof until it is anchored, and from then on that of the first anchor that holds it.",
		Why:  "A proof is worth something only against a root that was published, and a client keeps that root.",
		Cases: []Case{
			apiAnchorCase("not-yet-anchored", func(a *apiTrial) {
				a.anchorNew(1)
				a.refused(a.get(a.storeNew(1)[0].proofPath()), http.StatusNotFound)
			}),
			apiAnchorCase("first-anchor-stays", func(a *apiTrial) {
				hashes, first := a.anchorNew(2)
				a.anchorNew(1)
				a.proves(hashes[1], first)
			}),
			apiAnchorCase("nothing-new", func(a *apiTrial) {
				a.anchorNew(1)
				// Somebody else may store a record in between, but hardly each time.
				for try := 1; ; try++ {
					anchor, answer := a.anchor()
					if anchor.Status == "no_evidence" {
						return
					}
					if try == 3 {
						a.wrong(answer, `{"status": "no_evidence"}, as the kit stored nothing since the last anchor`)
					}
				}
			}),
		},
	}, {
		ID: "api.interior-node", Level: Hardened,
		Rule:  "An interior node of the tree cannot pass as a leaf.",
		Why:   "If leaves and nodes are hashed alike, a proof can be made for a hash that no record has.",
		Cases: []Case{apiAnchorCase("parent-of-a-leaf", apiInteriorNode)},
	}}
}

func apiAnchorCase(name string, run func(*apiTrial)) Case {
	return apiCase(name, run).needing(apiAnchoring())
}

func (a *apiTrial) anchor() (apiAnchor, apiAnswer) {
	answer := a.send(adapter.Request{Method: http.MethodPost, Path: "/v1/anchor", Key: cmp.Or(a.server.AdminKey, a.server.Key)})
	if answer.Status == http.StatusUnauthorized || answer.Status == http.StatusForbidden {
		a.skip(fmt.Sprintf("/v1/anchor answers %d; set %s to a key that it accepts", answer.Status, apikey.AdminVariable))
	}
	anchor := apiDecode[apiAnchor](a, answer, "status")
	switch anchor.Status {
	case "anchored":
		apiDecode[struct{}](a, answer, "batch_id", "merkle_root", "leaf_count")
	case "no_evidence":
	default:
		a.wrong(answer, `the status "anchored" or "no_evidence"`)
	}
	return anchor, answer
}

// anchorNew stores n records and anchors them, in a batch of their own where anchors are separate batches.
func (a *apiTrial) anchorNew(n int) ([]apiHash, apiAnchor) {
	// A server may anchor a long backlog in parts. Once a record of ours has a proof, it is through.
	if backlog, _ := a.anchor(); backlog.Status == "anchored" {
		marker := a.storeNew(1)[0]
		for range apiBacklog {
			if next, _ := a.anchor(); next.Status != "anchored" || a.get(marker.proofPath()).Status != http.StatusNotFound {
				break
			}
		}
	}
	hashes := a.storeNew(n)
	anchor, answer := a.anchor()
	if anchor.Status != "anchored" || anchor.LeafCount < int64(n) {
		a.wrong(answer, `the status "anchored", with a leaf_count of at least %d`, n)
	}
	a.did("anchored them as batch %s, with the root %s", anchor.BatchID, anchor.Root)
	return hashes, anchor
}

func (a *apiTrial) proof(h apiHash) (apiProof, apiAnswer) {
	answer := a.get(h.proofPath())
	return apiDecode[apiProof](a, answer, "artifact_hash", "merkle_root", "proof", "batch_id"), answer
}

// proves checks a record's proof against the root that /v1/anchor gave.
func (a *apiTrial) proves(h apiHash, anchor apiAnchor) (apiProof, apiAnswer) {
	proof, answer := a.proof(h)
	if proof.Hash != h || proof.Root != anchor.Root || string(proof.BatchID) != string(anchor.BatchID) {
		a.wrong(answer, "a proof for %s in batch %s, whose root is %s", h, anchor.BatchID, anchor.Root)
	}
	if fault := chainFault(string(answer.Body), chainmatch.ProveInclusion(string(h), string(anchor.Root))); fault != "" {
		a.wrong(answer, "a proof that holds. %s", fault)
	}
	return proof, answer
}

func (h apiHash) bytes() (digest tlog.Hash) {
	_, _ = hex.Decode(digest[:], []byte(h))
	return digest
}

// apiInteriorNode takes the first step of a real proof, and offers the node that it reaches as a record's hash.
func apiInteriorNode(a *apiTrial) {
	hashes, anchor := a.anchorNew(4)
	proof, answer := a.proves(hashes[1], anchor)
	if len(proof.Steps) == 0 {
		a.wrong(answer, "a proof with at least one step, as the tree has several leaves")
	}
	leaf, sibling := hashes[1].bytes(), proof.Steps[0].Sibling.bytes()
	forged := chains.Record(answer.Body).Without("/proof/0")
	var node tlog.Hash
	switch {
	case proof.Scheme == "":
		pair := []string{string(leaf[:]), string(sibling[:])}
		node = sha256.Sum256([]byte(slices.Min(pair) + slices.Max(pair)))
	case proof.Steps[0].Direction == "left":
		node = tlog.NodeHash(sibling, tlog.RecordHash(leaf[:]))
	default:
		node = tlog.NodeHash(tlog.RecordHash(leaf[:]), sibling)
	}
	forged = forged.With("/leaf_index", proof.LeafIndex/2).With("/tree_size", (proof.TreeSize+1)/2)
	a.did("took the parent of the leaf %s, and the rest of that leaf's proof", hashes[1])
	if chainFault(string(forged), chainmatch.ProveInclusion(hex.EncodeToString(node[:]), string(anchor.Root))) == "" {
		a.failf("expected: that is no proof, as leaves and nodes are hashed with different prefixes (RFC 6962)\nobserved: it leads to the root from %x, which is no record's hash", node[:])
	}
}
