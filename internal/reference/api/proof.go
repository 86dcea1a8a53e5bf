package api

import (
	"math/bits"
	"net/http"
	"slices"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/evidencekit/evidencekit/internal/reference/chain"
)

type anchorAnswer struct {
	Status     string `json:"status"`
	BatchID    int    `json:"batch_id,omitzero"`
	MerkleRoot string `json:"merkle_root,omitzero"`
	LeafCount  int64  `json:"leaf_count,omitzero"`
}

func (s *Server) anchor(r *http.Request) (anchorAnswer, error) {
	if s.config.AdminKey != "" && !bears(r, s.config.AdminKey) {
		status := http.StatusUnauthorized
		if bears(r, s.config.APIKey) {
			status = http.StatusForbidden
		}
		return anchorAnswer{}, refuse(status, "anchoring takes the admin key")
	}
	log, err := s.store.sync(r.Context())
	if err != nil {
		return anchorAnswer{}, err
	}
	made, ok, err := s.anchors.add(log)
	if !ok {
		return anchorAnswer{Status: "no_evidence"}, err
	}
	return anchorAnswer{"anchored", made.batch, chain.Hash(made.Root).Hex(), made.Size}, nil
}

type proofStep struct {
	Sibling string `json:"sibling"`
	// Direction is the side on which the sibling lies.
	Direction string `json:"direction"`
}

type proofAnswer struct {
	ArtifactHash string      `json:"artifact_hash"`
	MerkleRoot   string      `json:"merkle_root"`
	Proof        []proofStep `json:"proof"`
	BatchID      int         `json:"batch_id"`
	Verified     bool        `json:"verified"`
	Scheme       string      `json:"scheme"`
	LeafIndex    int64       `json:"leaf_index"`
	TreeSize     int64       `json:"tree_size"`
	Checkpoint   string      `json:"checkpoint"`
}

func (s *Server) proof(r *http.Request) (answer proofAnswer, err error) {
	_, index, err := s.locate(r, r.PathValue("hash"))
	if err != nil {
		return answer, err
	}
	first, ok := s.anchors.first(index)
	if !ok {
		return answer, refuse(http.StatusNotFound, "the record is not anchored yet")
	}
	// The anchor may be newer than the view in which the record was found.
	log, err := s.store.sync(r.Context())
	if err != nil {
		return answer, err
	}
	path, err := tlog.ProveRecord(first.Size, index, log.tree)
	if err != nil {
		return answer, err
	}
	signed, err := first.Sign(s.anchors.signer)
	leaf := log.records[index].hash
	answer = proofAnswer{
		ArtifactHash: leaf.Hex(), MerkleRoot: chain.Hash(first.Root).Hex(), BatchID: first.batch,
		Verified: tlog.CheckRecord(path, first.Size, first.Root, index, tlog.RecordHash(leaf[:])) == nil,
		Scheme:   "rfc6962", LeafIndex: index, TreeSize: first.Size, Checkpoint: string(signed),
	}
	for i, side := range sides(index, first.Size) {
		answer.Proof = append(answer.Proof, proofStep{chain.Hash(path[i]).Hex(), side})
	}
	return answer, err
}

// sides tells where each sibling of a leaf's audit path lies, from the leaf up.
func sides(index, size int64) (path []string) {
	for size > 1 {
		left := int64(1) << (bits.Len64(uint64(size-1)) - 1)
		if index < left {
			path, size = append(path, "right"), left
		} else {
			path, index, size = append(path, "left"), index-left, size-left
		}
	}
	slices.Reverse(path)
	return path
}
