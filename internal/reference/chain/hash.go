// Package chain is the reference for evidence chains, profile evidencekit.chain.v1.
// It seals records into a log, verifies a chain, and signs and checks checkpoints.
package chain

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
)

const hashPrefix = "sha256:"

// Hash identifies a record. The zero Hash stands for the parent of the first one.
type Hash [sha256.Size]byte

// String is the form that records hold.
func (h Hash) String() string { return hashPrefix + h.Hex() }

// Hex is the digest alone.
func (h Hash) Hex() string { return hex.EncodeToString(h[:]) }

// MarshalText writes the form that records hold.
func (h Hash) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

// ParseHash reads a hex digest, with or without "sha256:" before it.
func ParseHash(text string) (h Hash, ok bool) {
	digits := strings.TrimPrefix(text, hashPrefix)
	if len(digits) != hex.EncodedLen(len(h)) {
		return h, false
	}
	_, err := hex.Decode(h[:], []byte(digits))
	return h, err == nil
}

// Parts are the steps that a mutant may replace. A nil one is the profile's.
type Parts struct {
	// Digest hashes the canonical form of a record without its content_hash.
	Digest func(unsealed []byte) Hash
	// Content compares a record's declared hash with the digest of its content.
	Content func(r *Record, digest Hash) error
	// Link checks a record against the hash of the one before it, which is zero at the start.
	Link func(r *Record, previous Hash) error
}

func (p Parts) digest(unsealed []byte) Hash {
	if p.Digest != nil {
		return p.Digest(unsealed)
	}
	return sha256.Sum256(unsealed)
}

func (p Parts) content(r *Record, digest Hash) error {
	switch {
	case p.Content != nil:
		return p.Content(r, digest)
	case r.Hash != digest:
		return fmt.Errorf("content_hash is %s, but the content hashes to %s", r.Hash, digest)
	}
	return nil
}

func (p Parts) link(r *Record, previous Hash) error {
	switch {
	case p.Link != nil:
		return p.Link(r, previous)
	case r.Parent == previous:
		return nil
	case r.Parent == Hash{}:
		return errors.New("it has no parent_hash, which only the first record may lack")
	case previous == Hash{}:
		return fmt.Errorf("the chain starts here, but parent_hash is %s: the records before it are missing", r.Parent)
	}
	return fmt.Errorf("parent_hash is %s, but the record before it is %s", r.Parent, previous)
}
