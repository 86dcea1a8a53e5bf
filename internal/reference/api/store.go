package api

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/evidencekit/evidencekit/internal/reference/chain"
)

// store indexes a log in memory, so that no request reads more of it than the
// records that it answers with and those that are new.
type store struct {
	log chain.Log

	mu         sync.Mutex
	cursor     chain.Cursor
	records    []stored
	byHash     map[chain.Hash]int64
	byVerifier map[string][]int64
	tree       nodes
}

type stored struct {
	hash chain.Hash
	span chain.Span
}

// nodes is a whole RFC 6962 tree in tlog's order.
type nodes []tlog.Hash

func (n nodes) ReadHashes(indexes []int64) ([]tlog.Hash, error) {
	hashes := make([]tlog.Hash, len(indexes))
	for i, index := range indexes {
		if index >= int64(len(n)) {
			return nil, fmt.Errorf("the tree has no node %d", index)
		}
		hashes[i] = n[index]
	}
	return hashes, nil
}

func newStore(log chain.Log) *store {
	return &store{log: log, byHash: map[chain.Hash]int64{}, byVerifier: map[string][]int64{}}
}

// view is the store at one moment. Its slices only ever grow, so it needs no lock.
type view struct {
	records []stored
	tree    nodes
}

func (v view) size() int64 { return int64(len(v.records)) }

// sync takes in what was appended since the last call, by us or by any other writer.
func (s *store) sync(ctx context.Context) (view, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.log.Follow(ctx, &s.cursor, func(r *chain.Record) {
		index := int64(len(s.records))
		added, _ := tlog.StoredHashes(index, r.Hash[:], s.tree) // The tree holds every node before these.
		s.tree, s.records = append(s.tree, added...), append(s.records, stored{r.Hash, r.Span})
		s.byHash[r.Hash], s.byVerifier[r.VerifierID] = index, append(s.byVerifier[r.VerifierID], index)
	})
	return view{s.records, s.tree}, err
}

// find gives the index of the record with this hash, if the view holds it.
func (s *store) find(v view, text string) (int64, bool) {
	h, ok := chain.ParseHash(text)
	s.mu.Lock()
	defer s.mu.Unlock()
	index, found := s.byHash[h]
	return index, ok && found && index < v.size()
}

// newest lists up to limit indexes below before, newest first, of one verifier's records or else of all.
func (s *store) newest(verifier string, before int64, limit int) []int64 {
	var page []int64
	if verifier == "" {
		for index := before - 1; index >= 0 && len(page) < limit; index-- {
			page = append(page, index)
		}
		return page
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	own := s.byVerifier[verifier]
	end, _ := slices.BinarySearch(own, before)
	page = slices.Clone(own[max(0, end-limit):end])
	slices.Reverse(page)
	return page
}

func (s *store) read(v view, index int64) (*chain.Record, error) {
	return s.log.Read(v.records[index].span, v.records[index].hash)
}
