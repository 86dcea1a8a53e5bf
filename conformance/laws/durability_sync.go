package laws

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/fixtures"
)

const straceSyncsAll = "sync,syncfs"

func durabilitySyncOrder() Law {
	task := fixtures.Episode().File("deep/er/file.txt", "text\n").Task()
	watching := func(name string, judge func(e *evaluation, calls []tracedCall, rename tracedCall) (fault string)) Case {
		return evaluating(name, task, func(e *evaluation) {
			calls, result, err := e.traced(strings.Join([]string{straceCreates, straceWrites, straceSyncs, straceSyncsAll, straceRenames, "io_uring_enter"}, ","))
			e.blame("a receipt and a published bundle", err)
			target := e.published(result)
			fault := "expected: a sibling directory is renamed to the episode's id\nobserved: no such rename"
			for _, c := range calls {
				if c.is(straceRenames) && c.ok && len(c.paths) == 2 && c.paths[1] == target && strings.HasPrefix(c.paths[0], e.request.Output+"/") {
					fault = judge(e, calls, c)
				}
			}
			if fault != "" && slices.ContainsFunc(calls, func(c tracedCall) bool { return c.name == "io_uring_enter" }) {
				e.lacks("strace", "the writer uses io_uring, whose work strace cannot see")
			}
			if fault != "" {
				e.failf("%s", fault)
			}
		}).needing(traceable()...)
	}
	unsynced := func(directories bool) func(*evaluation, []tracedCall, tracedCall) string {
		return func(e *evaluation, calls []tracedCall, rename tracedCall) string {
			state := replaySyncs(calls, rename.began)
			var late []string
			e.must(fs.WalkDir(os.DirFS(rename.paths[1]), ".", func(name string, entry fs.DirEntry, err error) error {
				if err == nil && entry.IsDir() == directories && !state.durable(filepath.Join(rename.paths[0], name)) {
					late = append(late, name)
				}
				return err
			}))
			return unless(late == nil, "expected: each is synced after its last change and before the rename\nobserved: not so for "+strings.Join(late, ", "))
		}
	}
	return Law{
		ID: "durability.sync-order", Level: Core,
		Rule: "Every staged file and directory is synced before the rename, and the parent after it.",
		Why:  "A rename can reach the disk before the data does, so after a power cut the name would hold empty files.",
		Cases: []Case{
			watching("files", unsynced(false)),
			watching("directories", unsynced(true)),
			watching("parent", func(e *evaluation, calls []tracedCall, rename tracedCall) string {
				synced := slices.ContainsFunc(calls, func(c tracedCall) bool {
					return c.began > rename.ended && (c.is(straceSyncsAll) || c.is(straceSyncs) && slices.Contains(c.paths, e.request.Output))
				})
				return unless(synced, "expected: the output directory is synced after the rename\nobserved: it is not")
			}),
		},
	}
}

// syncState holds, by path, the lines of a trace at which the last change ended and the last sync began.
type syncState struct {
	changed, synced map[string]int
	// writeThrough marks files opened with O_SYNC or O_DSYNC.
	writeThrough map[string]int
	allSynced    int
}

func (s syncState) durable(path string) bool {
	return s.writeThrough[path] > 0 || max(s.synced[path], s.allSynced) > s.changed[path]
}

// replaySyncs follows the calls that ended before a line of the trace.
func replaySyncs(calls []tracedCall, until int) syncState {
	s := syncState{changed: map[string]int{}, synced: map[string]int{}, writeThrough: map[string]int{}}
	change := func(c tracedCall, paths ...string) {
		for _, path := range paths {
			s.changed[path] = max(s.changed[path], c.ended)
		}
	}
	for _, c := range calls {
		switch {
		case !c.ok || c.ended >= until:
		case c.is(straceSyncsAll):
			s.allSynced = c.began
		case len(c.paths) == 0:
		case c.is(straceSyncs):
			s.synced[c.paths[0]] = c.began
		case c.is(straceWrites):
			change(c, c.paths[0])
		case c.is(straceRenames) && len(c.paths) == 2:
			s.move(c.paths[0], c.paths[1])
			change(c, filepath.Dir(c.paths[0]), filepath.Dir(c.paths[1]))
		case c.is("creat,mkdir,mkdirat") || strings.Contains(c.text, "O_CREAT"):
			if _, known := s.changed[c.paths[0]]; !known {
				change(c, c.paths[0], filepath.Dir(c.paths[0]))
			}
			if strings.Contains(c.text, "O_SYNC") || strings.Contains(c.text, "O_DSYNC") {
				s.writeThrough[c.paths[0]] = c.ended
			}
		}
	}
	return s
}

func (s syncState) move(from, to string) {
	for _, lines := range []map[string]int{s.changed, s.synced, s.writeThrough} {
		for _, path := range slices.Collect(maps.Keys(lines)) {
			if rest, ok := strings.CutPrefix(path, from); ok && (rest == "" || rest[0] == '/') {
				lines[to+rest] = lines[path]
				delete(lines, path)
			}
		}
	}
}
