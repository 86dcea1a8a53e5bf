package chainmatch

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/onsi/gomega/types"
	"golang.org/x/mod/sumdb/tlog"
)

// ProveInclusion succeeds for an answer of GET /v1/evidence/{hash}/proof that
// leads from the record's hash to the root; both are hex, with or without
// "sha256:". Take the root from the anchor: the answer's own root and its
// "verified" are not believed.
//
// An answer with scheme "rfc6962" is checked by that RFC. In one without a
// scheme, a parent is the SHA-256 of its two children in sorted order.
func ProveInclusion(hash, root string) types.GomegaMatcher {
	return &matcher{subject: "proof", expected: fmt.Sprintf("lead from %s to the root %s", hash, root), match: func(text []byte) (bool, string, error) {
		var p proof
		leaf, leafErr := digest("the hash", hash)
		want, rootErr := digest("the root", root)
		if err := cmp.Or(leafErr, rootErr, json.Unmarshal(text, &p)); err != nil {
			return false, "", err
		}
		path, err := p.path()
		switch {
		case err != nil:
			return false, "", err
		case p.Scheme == "":
			got := sortedPairs(leaf, path)
			return got == want, fmt.Sprintf("by sorted pairs it leads to %x", got[:]), nil
		case p.Scheme != "rfc6962":
			return false, "", fmt.Errorf("its scheme %q is unknown", p.Scheme)
		case p.LeafIndex == nil || p.TreeSize == nil:
			return false, "", errors.New("scheme rfc6962 needs leaf_index and tree_size")
		}
		place := fmt.Sprintf("as leaf %d of %d under RFC 6962", *p.LeafIndex, *p.TreeSize)
		// tlog's arithmetic overflows, and never ends, on a tree that no log could fill.
		if *p.TreeSize > 1<<62 || tlog.CheckRecord(path, *p.TreeSize, want, *p.LeafIndex, tlog.RecordHash(leaf[:])) != nil {
			return false, place + " it does not", nil
		}
		if p.byDirections(leaf, path) != want {
			return false, "its directions are not the sides on which the siblings lie", nil
		}
		return true, place + " it does", nil
	}}
}

type proof struct {
	Steps *[]struct {
		Sibling   string `json:"sibling"`
		Direction string `json:"direction"`
	} `json:"proof"`
	Scheme    string `json:"scheme"`
	LeafIndex *int64 `json:"leaf_index"`
	TreeSize  *int64 `json:"tree_size"`
}

func (p proof) path() (path []tlog.Hash, err error) {
	if p.Steps == nil {
		return nil, errors.New(`it has no list "proof"`)
	}
	for _, step := range *p.Steps {
		sibling, err := digest("the sibling", step.Sibling)
		if err != nil {
			return nil, err
		}
		path = append(path, sibling)
	}
	return path, nil
}

func (p proof) byDirections(leaf tlog.Hash, path []tlog.Hash) tlog.Hash {
	node := tlog.RecordHash(leaf[:])
	for i, step := range *p.Steps {
		switch step.Direction {
		case "left":
			node = tlog.NodeHash(path[i], node)
		case "right":
			node = tlog.NodeHash(node, path[i])
		}
	}
	return node
}

func sortedPairs(node tlog.Hash, path []tlog.Hash) tlog.Hash {
	for _, sibling := range path {
		if bytes.Compare(node[:], sibling[:]) > 0 {
			node, sibling = sibling, node
		}
		node = sha256.Sum256(append(node[:], sibling[:]...))
	}
	return node
}

func digest(name, text string) (tlog.Hash, error) {
	raw, err := hex.DecodeString(strings.TrimPrefix(text, "sha256:"))
	if err != nil || len(raw) != tlog.HashSize {
		return tlog.Hash{}, fmt.Errorf("%s %.80q is not 64 hex digits", name, text)
	}
	return tlog.Hash(raw), nil
}
