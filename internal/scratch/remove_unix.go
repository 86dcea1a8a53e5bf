//go:build unix

package scratch

import (
	"os"

	"golang.org/x/sys/unix"
)

// closing bounds the removed directories that are still held open.
var closing = make(chan struct{}, 64)

// removeQuickly removes an ordinary tree, and reports whether it is gone. A
// file system frees a directory's block when its last user lets go, and may
// wait for the disk to do so. That wait was most of a case's cost, so each
// directory is held open while it is removed, and closed in the background.
func removeQuickly(dir string) bool { return removeAt(unix.AT_FDCWD, dir) }

func removeAt(parent int, name string) bool {
	fd, err := unix.Openat(parent, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	dir := os.NewFile(uintptr(fd), name)
	entries, _ := dir.ReadDir(-1)
	for _, entry := range entries {
		if entry.IsDir() {
			removeAt(fd, entry.Name())
		} else {
			_ = unix.Unlinkat(fd, entry.Name(), 0)
		}
	}
	err = unix.Unlinkat(parent, name, unix.AT_REMOVEDIR)
	closing <- struct{}{}
	go func() {
		_ = dir.Close()
		<-closing
	}()
	return err == nil
}
