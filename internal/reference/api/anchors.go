package api

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sort"
	"strings"
	"sync"

	"github.com/gofrs/flock"
	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/evidencekit/evidencekit/internal/reference/chain"
)

const checkpointSuffix = ".checkpoint"

// anchor is a signed checkpoint, numbered from 1.
type anchor struct {
	chain.Checkpoint
	batch int
}

// anchors keeps each anchor in a file that `chain verify --checkpoint` reads.
type anchors struct {
	dir    string
	lock   *flock.Flock
	signer note.Signer

	mu  sync.Mutex
	all []anchor
}

// lockAnchors keeps a second server away, since the two would number their anchors alike.
func lockAnchors(log string) (*anchors, error) {
	a := &anchors{dir: log + ".anchors"}
	if err := os.Mkdir(a.dir, 0o777); err != nil && !errors.Is(err, os.ErrExist) {
		return nil, err
	}
	if err := chain.SyncEntry(a.dir); err != nil {
		return nil, err
	}
	a.lock = flock.New(filepath.Join(a.dir, "lock"))
	if locked, err := a.lock.TryLock(); !locked {
		return nil, cmp.Or(err, fmt.Errorf("another server is already serving %s", log))
	}
	return a, nil
}

func (a *anchors) path(batch int) string {
	return filepath.Join(a.dir, fmt.Sprintf("%06d%s", batch, checkpointSuffix))
}

// load reads the earlier anchors, and refuses a log that does not hold against each of them.
func (a *anchors) load(config Config, log view) error {
	files, err := os.ReadDir(a.dir)
	if err != nil {
		return err
	}
	count := 0
	for _, file := range files {
		if strings.HasSuffix(file.Name(), checkpointSuffix) && !strings.HasPrefix(file.Name(), ".") {
			count++
		}
	}
	key := cmp.Or(config.KeyFile, config.Log+".key")
	if _, err := os.Stat(key); errors.Is(err, os.ErrNotExist) && config.KeyFile == "" && count == 0 {
		if err := chain.GenerateKey(key, ""); err != nil {
			return err
		}
		config.Logger.Printf("wrote a new key for checkpoints to %s, and its public key to %[1]s%s", key, chain.PublicKeySuffix)
	}
	if a.signer, err = chain.ReadSigner(key); err != nil {
		return fmt.Errorf("the key that signs anchors: %w", err)
	}
	for batch := 1; batch <= count; batch++ {
		checkpoint, err := chain.ReadCheckpoint(a.path(batch), ownSignature{a.signer})
		if err != nil {
			return fmt.Errorf("anchor %d, checked with %s: %w", batch, key, err)
		}
		if checkpoint.Size > log.size() {
			return fmt.Errorf("%s was cut: it holds %d records, and %s covers %d", config.Log, log.size(), a.path(batch), checkpoint.Size)
		}
		if root, err := tlog.TreeHash(checkpoint.Size, log.tree); err != nil || root != checkpoint.Root {
			return fmt.Errorf("%s was rewritten: it does not give the root in %s", config.Log, a.path(batch))
		}
		if checkpoint.Size <= a.covered() {
			return fmt.Errorf("%s covers no more than the anchor before it", a.path(batch))
		}
		a.all = append(a.all, anchor{checkpoint, batch})
	}
	return nil
}

// ownSignature checks a signature by making it again, as Ed25519's are
// deterministic. So the server needs no file but its private key.
type ownSignature struct{ note.Signer }

func (o ownSignature) Verify(message, signature []byte) bool {
	own, err := o.Sign(message)
	return err == nil && bytes.Equal(own, signature)
}

func (a *anchors) covered() int64 {
	if len(a.all) == 0 {
		return 0
	}
	return a.all[len(a.all)-1].Size
}

// add anchors the whole log so far, unless the last anchor already does.
func (a *anchors) add(log view) (made anchor, ok bool, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if log.size() <= a.covered() {
		return made, false, nil
	}
	made = anchor{chain.Checkpoint{Origin: a.signer.Name(), Size: log.size()}, len(a.all) + 1}
	if made.Root, err = tlog.TreeHash(made.Size, log.tree); err != nil {
		return made, false, err
	}
	signed, err := made.Sign(a.signer)
	if err == nil {
		err = chain.CreateFile(a.path(made.batch), bytes.NewReader(signed), 0o644)
	}
	if err == nil {
		a.all = append(a.all, made)
	}
	return made, err == nil, err
}

// first finds the first anchor that holds the record at index.
func (a *anchors) first(index int64) (anchor, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	i := sort.Search(len(a.all), func(i int) bool { return a.all[i].Size > index })
	if i == len(a.all) {
		return anchor{}, false
	}
	return a.all[i], true
}
