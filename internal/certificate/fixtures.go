package certificate

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/evidencekit/evidencekit/conformance/laws"
	"github.com/evidencekit/evidencekit/internal/certify"
	"github.com/evidencekit/evidencekit/internal/scratch"
)

// rerunsPerLaw bounds the cases that are run again only to get their folders.
const rerunsPerLaw = 3

// writeFixtures stores a tar for each failed case that has files, and gives their paths by case id.
func writeFixtures(ctx context.Context, dir string, run *certify.Run, results *certify.Report) (paths map[string]string, err error) {
	keep, err := os.MkdirTemp("", "evidencekit-")
	if err != nil {
		return nil, err
	}
	keeper := laws.NewRunner(run.Target.Implementation, laws.Options{Seed: run.Settings.Seed, Timeout: run.Settings.Timeout, Keep: keep})
	defer func() { err = cmp.Or(err, keeper.Close(), scratch.Remove(keep)) }()

	items, reruns := byID(run.Plan.Catalogue), map[string]int{}
	paths = map[string]string{}
	for _, c := range results.Cases {
		// A case of suite api has no files, and would write to its server again.
		if c.Status == laws.Pass || c.Status == laws.Skip || c.Suite == laws.API {
			continue
		}
		var archive bytes.Buffer
		item := items[c.ID]
		if !exported(keeper, item, &archive) {
			if c.Kept == "" && reruns[c.Law] < rerunsPerLaw {
				reruns[c.Law]++
				again, err := keeper.Run(ctx, *item.Law, item.Case)
				if err != nil {
					return nil, err
				}
				c.Kept = again.Kept
			}
			if c.Kept == "" {
				continue
			}
			archive.Reset()
			if err := tarFolder(&archive, c.Kept); err != nil {
				return nil, err
			}
		}
		paths[c.ID] = fixturesDir + "/" + c.Law + "/" + strings.NewReplacer("/", ".", ":", "+").Replace(strings.TrimPrefix(c.ID, c.Law+"/")) + ".tar"
		path := filepath.Join(dir, paths[c.ID])
		if err := cmp.Or(ctx.Err(), os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, archive.Bytes(), 0o644)); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// exported writes the case's own vector, if it is one that can be built without running anything.
func exported(runner *laws.Runner, item certify.Item, to io.Writer) bool {
	if item.Law.Suite != laws.Verify {
		return false
	}
	_, err := runner.Export(item.Case, to)
	return err == nil
}

func byID(items []certify.Item) map[string]certify.Item {
	all := make(map[string]certify.Item, len(items))
	for _, item := range items {
		all[item.Case.ID] = item
	}
	return all
}

// tarFolder leaves out what a tar cannot hold or a case made unreadable on purpose.
func tarFolder(to io.Writer, dir string) error {
	archive := tar.NewWriter(to)
	err := filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		var content []byte
		if err == nil && info.Mode().IsRegular() {
			content, err = os.ReadFile(path)
		}
		if err != nil || path == dir {
			return nil
		}
		target, _ := os.Readlink(path)
		header, err := tar.FileInfoHeader(info, target)
		if err != nil {
			return nil
		}
		name, _ := filepath.Rel(dir, path)
		header.Name, header.Size = filepath.ToSlash(name), int64(len(content))
		header.Uid, header.Gid, header.Uname, header.Gname = 0, 0, "", ""
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		_, err = archive.Write(content)
		return err
	})
	return cmp.Or(err, archive.Close())
}
