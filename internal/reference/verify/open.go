package verify

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/tree"
)

// openManifest comes before the walk, so that a directory that is no bundle is refused at once.
func openManifest(b *Bundle) (err error) {
	switch b.Root, err = tree.Open(b.Dir); {
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("there is no such directory")
	case errors.Is(err, syscall.ENOTDIR):
		return errors.New("it is not a directory; an episode bundle is a directory that holds " + episode.Manifest)
	case err != nil:
		return err
	}
	switch info, err := os.Lstat(b.Dir + "/" + episode.Manifest); {
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("it holds no " + episode.Manifest + ", so it is not an episode bundle")
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%q is %s, not a regular file", episode.Manifest, tree.Describe(info.Mode()))
	}
	b.Manifest, err = b.readObject(episode.Manifest)
	return err
}

func checkBundleVersion(b *Bundle) error {
	return knownVersion(b.Manifest, "episode_bundle_version", episode.BundleVersion)
}

func checkEpisodeVersion(b *Bundle) error {
	return knownVersion(b.Receipt, "episode_version", episode.Version)
}

func knownVersion(document canon.Object, key, known string) error {
	if document[key] != known {
		return fmt.Errorf("%s is %s, and only %q is known here", key, episode.Show(document[key]), known)
	}
	return nil
}

func walk(b *Bundle) (err error) {
	b.Nodes, err = b.Root.Walk()
	return err
}

func openRecords(b *Bundle) error {
	b.Members, _ = b.Manifest["members"].(canon.Object)
	b.Paths = make(map[string]string, 16)
	for _, record := range []struct {
		member string
		into   *canon.Object
	}{{"receipt", &b.Receipt}, {"task", &b.Task}, {"reward", &b.Reward}, {"snapshot", &b.Snapshot}, {"trace", &b.Trace}} {
		path, err := b.reach(record.member, 0)
		if err == nil {
			*record.into, err = b.readObject(path)
		}
		if err != nil {
			return err
		}
	}
	b.Report.EpisodeID, _ = b.Receipt["episode_id"].(string)
	root, err := b.reach("subject", fs.ModeDir)
	b.Subject = episode.Subject{Root: b.Root, Prefix: root + "/"}
	delete(b.Paths, "subject")
	return err
}

func (b *Bundle) reach(member string, kind fs.FileMode) (string, error) {
	if err := b.locate(member, b.Members[member]); err != nil {
		return "", err
	}
	return b.Paths[member], b.Nodes.Require(b.Paths[member], kind)
}
