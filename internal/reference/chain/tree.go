package chain

import "golang.org/x/mod/sumdb/tlog"

// frontier gives the RFC 6962 root of the hashes added so far. tlog needs only
// the newest node of each level for that, so memory does not grow with the chain.
type frontier struct {
	size   int64
	newest [64]tlog.Hash
}

// ReadHashes never fails, and so neither do the tlog calls below.
func (f *frontier) ReadHashes(indexes []int64) ([]tlog.Hash, error) {
	hashes := make([]tlog.Hash, len(indexes))
	for i, index := range indexes {
		level, _ := tlog.SplitStoredHashIndex(index)
		hashes[i] = f.newest[level]
	}
	return hashes, nil
}

func (f *frontier) add(leaf []byte) {
	nodes, _ := tlog.StoredHashes(f.size, leaf, f)
	copy(f.newest[:], nodes)
	f.size++
}

func (f *frontier) root() tlog.Hash {
	root, _ := tlog.TreeHash(f.size, f)
	return root
}
