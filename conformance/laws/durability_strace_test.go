package laws

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"
)

// straceLog spells the names between quotes and in descriptors as `strace -xx` does.
func straceLog(lines ...string) string {
	return regexp.MustCompile(`"[^"]*"|</[^>]*>`).ReplaceAllStringFunc("\n"+strings.Join(lines, "\n"), func(name string) string {
		spelled := name[:1]
		for _, b := range []byte(name[1 : len(name)-1]) {
			spelled += fmt.Sprintf(`\x%02x`, b)
		}
		return spelled + name[len(name)-1:]
	})
}

func TestEveryWayToSyncAFileCounts(t *testing.T) {
	const (
		create = `7 openat(AT_FDCWD</cwd>, "/out/s/a b", O_WRONLY|O_CREAT, 0600) = 3</out/s/a b>`
		write  = `7 write(3</out/s/a b>, ""..., 5) = 5`
		sync   = `8  fsync(4</out/s/a b>)   = 0`
	)
	for name, row := range map[string]struct {
		lines   []string
		durable bool
	}{
		"synced":                  {[]string{create, write, sync}, true},
		"data synced":             {[]string{create, write, `7 fdatasync(3</out/s/a b>) = 0`}, true},
		"whole file system":       {[]string{create, write, `7 syncfs(5</out>) = 0`}, true},
		"opened to write through": {[]string{strings.Replace(create, "O_CREAT", "O_CREAT|O_SYNC", 1), write}, true},
		"synced in two lines":     {[]string{create, write, `8 fsync(4</out/s/a b> <unfinished ...>`, `7 write(1</log>, ""..., 1) = 1`, `8 <... fsync resumed>) = 0`}, true},
		"synced, then renamed": {[]string{
			`7 openat(5</out/s>, "tmp", O_WRONLY|O_CREAT, 0600) = 3</out/s/tmp>`, `7 fsync(3</out/s/tmp>) = 0`, `7 renameat(5</out/s>, "tmp", 5</out/s>, "a b") = 0`,
		}, true},
		"never synced":        {[]string{create, write}, false},
		"written after":       {[]string{create, sync, write}, false},
		"written during":      {[]string{create, `8 fsync(4</out/s/a b> <unfinished ...>`, write, `8 <... fsync resumed>) = 0`}, false},
		"the sync failed":     {[]string{create, write, `7 fsync(3</out/s/a b>) = -1 EIO (Input/output error)`}, false},
		"the sync never ends": {[]string{create, write, `8 fsync(4</out/s/a b> <unfinished ...>`}, false},
		"another file":        {[]string{create, write, `7 fsync(3</out/s/a>) = 0`}, false},
	} {
		if got := replaySyncs(parseStrace(straceLog(row.lines...), "/out"), math.MaxInt).durable("/out/s/a b"); got != row.durable {
			t.Errorf("%s: durable is %t", name, got)
		}
	}
}
