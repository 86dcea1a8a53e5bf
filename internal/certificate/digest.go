package certificate

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/evidencekit/evidencekit/internal/certify"
)

// Identify takes the digests of the run's executable and of each artifact.
func Identify(run *certify.Run, artifacts []string) (Subject, error) {
	s := Subject{Format: Format, Created: time.Now().UTC().Format(time.RFC3339), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	var err error
	if s.Directory, err = filepath.Abs(run.Settings.Dir); err != nil {
		return s, err
	}
	if s.Executable, err = executable(run); err != nil {
		return s, err
	}
	for _, path := range artifacts {
		digest, err := digestPath(path)
		if err != nil {
			return s, fmt.Errorf("--artifact: %w", err)
		}
		// It is recorded from the command's folder, which a config file may have moved.
		if absolute, _ := filepath.Abs(path); !filepath.IsAbs(path) {
			if path, err = filepath.Rel(s.Directory, absolute); err != nil {
				path = absolute
			}
		}
		s.Artifacts = append(s.Artifacts, File{filepath.ToSlash(path), digest})
	}
	return s, nil
}

func executable(run *certify.Run) (*File, error) {
	var name, path string
	var err error
	switch command := run.Settings.Command; {
	case run.Target.Builtin:
		name = "evidencekit"
		path, err = os.Executable()
	case len(command) == 0:
		return nil, nil
	case command[0] == filepath.Base(command[0]):
		name = command[0]
		path, err = exec.LookPath(name)
	default:
		name, path = command[0], from(run.Settings.Dir, command[0])
		if packet := run.Target.Packet; packet != nil {
			if _, err := os.Stat(from(packet.Dir, name)); err == nil {
				path = from(packet.Dir, name)
			}
		}
	}
	var digest string
	if err == nil {
		digest, err = digestFile(path)
	}
	if err != nil {
		return nil, fmt.Errorf("the implementation's executable: %w", err)
	}
	return &File{name, digest}, nil
}

func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// differences says how the files now at hand depart from the recorded ones.
func (s Subject) differences(now Subject) []string {
	var found []string
	if was, is := cmp.Or(s.Executable, &File{Digest: "none"}), cmp.Or(now.Executable, &File{Digest: "none"}); was.Digest != is.Digest {
		found = append(found, fmt.Sprintf("the executable %q has digest %s, not the recorded %s", is.Path, is.Digest, was.Digest))
	}
	for i, was := range s.Artifacts {
		if is := now.Artifacts[i]; was.Digest != is.Digest {
			found = append(found, fmt.Sprintf("the artifact %q has digest %s, not the recorded %s", is.Path, is.Digest, was.Digest))
		}
	}
	return found
}

// digestPath hashes a file, or for a folder the sorted "DIGEST  PATH" entries of its files, each ended by NUL.
func digestPath(path string) (string, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return digestFile(path)
	}
	// Git and Python rewrite these without any change to the program.
	digests, err := digestTree(path, func(name string) bool { return filepath.Base(name) == ".git" || filepath.Base(name) == "__pycache__" })
	sum := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(digests)) {
		fmt.Fprintf(sum, "%s  %s\x00", digests[name], name)
	}
	return fmt.Sprintf("sha256:%x", sum.Sum(nil)), err
}

// digestTree gives each file's digest, and each link's target, by slash-separated path.
func digestTree(dir string, leaveOut func(name string) bool) (map[string]string, error) {
	digests := map[string]string{}
	return digests, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(dir, path)
		name = filepath.ToSlash(name)
		switch {
		case err != nil:
		case leaveOut(name) && entry.IsDir():
			return fs.SkipDir
		case leaveOut(name) || entry.IsDir():
		case entry.Type()&fs.ModeSymlink != 0:
			var target string
			target, err = os.Readlink(path)
			digests[name] = fmt.Sprintf("link:%x", target)
		default:
			digests[name], err = digestFile(path)
		}
		return err
	})
}

func digestFile(path string) (string, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", cmp.Or(err, fmt.Errorf("%s is not a regular file", path))
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return fmt.Sprintf("sha256:%x", sum.Sum(nil)), cmp.Or(err, file.Close())
}
