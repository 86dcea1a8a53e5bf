package publish

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"

	"golang.org/x/sync/errgroup"
)

// A large tree is synced in batches side by side, which a journal can commit together.
const (
	syncBatch   = 128
	syncWorkers = 16
)

func syncTree(dir string) error {
	var syncs []func() error
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		syncs = append(syncs, func() error {
			if entry.IsDir() {
				return syncDir(path)
			}
			return syncPath(path)
		})
		return err
	})
	if err != nil {
		return err
	}
	if len(syncs) <= syncBatch {
		return inTurn(syncs)
	}
	var group errgroup.Group
	group.SetLimit(syncWorkers)
	for batch := range slices.Chunk(syncs, syncBatch) {
		group.Go(func() error { return inTurn(batch) })
	}
	return group.Wait()
}

func inTurn(syncs []func() error) (err error) {
	for i := 0; err == nil && i < len(syncs); i++ {
		err = syncs[i]()
	}
	return err
}

// syncDir does nothing where directories cannot be synced: on Windows and some network file systems.
func syncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	err := syncPath(dir)
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

func syncPath(path string) error {
	access := os.O_RDONLY
	if runtime.GOOS == "windows" {
		access = os.O_RDWR
	}
	file, err := os.OpenFile(path, access, 0)
	if err != nil {
		return err
	}
	return cmp.Or(file.Sync(), file.Close())
}
