package bench

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/evidencekit/evidencekit/internal/proc"
)

// sample is the median time of some runs, and the most memory that one took.
type sample struct {
	time   time.Duration
	memory int64
}

func (s sample) String() string {
	text := fmt.Sprintf("%.3g ms", s.time.Seconds()*1000)
	if s.time >= time.Second {
		text = fmt.Sprintf("%.3g s", s.time.Seconds())
	}
	if s.memory > 0 {
		text += fmt.Sprintf(", %d MiB", s.memory>>20)
	}
	return text
}

func (s sample) over(other sample) float64 { return s.time.Seconds() / other.time.Seconds() }

// job is one run of something to time. A nil job is left out.
type job func() (memory int64, err error)

func (j job) repeated(times int) job {
	if j == nil {
		return nil
	}
	return func() (memory int64, err error) {
		for i := 0; i < times && err == nil; i++ {
			memory, err = j()
		}
		return memory, err
	}
}

// compare runs the jobs in turn, so that a machine whose speed drifts treats them alike.
// The first round warms the caches and does not count.
func compare(ctx context.Context, rounds int, jobs ...job) ([]sample, error) {
	// The kernel would otherwise write the new inputs back during the runs, on the same cores.
	_, _ = proc.Run(ctx, proc.Spec{Argv: []string{"sync"}})
	// Linux counts the parent's peak into a child's, so ours is brought down to what we hold now.
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)

	samples, times := make([]sample, len(jobs)), make([][]time.Duration, len(jobs))
	for round := range rounds + 1 {
		for i, run := range jobs {
			if run == nil {
				continue
			}
			start := time.Now()
			memory, err := run()
			if err = cmp.Or(ctx.Err(), err); err != nil {
				return nil, err
			}
			if round > 0 {
				times[i] = append(times[i], time.Since(start))
				slices.Sort(times[i])
				samples[i] = sample{times[i][len(times[i])/2], max(samples[i].memory, memory)}
			}
		}
	}
	return samples, nil
}

// process runs a whole process, which must exit 0.
func process(ctx context.Context, argv []string) job {
	return func() (int64, error) {
		stdout, stderr := proc.Buffer{Limit: 1000}, proc.Buffer{Limit: 1000}
		result, err := proc.Run(ctx, proc.Spec{Argv: argv, Stdout: &stdout, Stderr: &stderr})
		if err == nil && result.ExitCode != 0 {
			err = fmt.Errorf("%s exited %d on honest input:\n%s%s", proc.Quote(argv...), result.ExitCode, stdout.Bytes, stderr.Bytes)
		}
		return result.PeakMemory, err
	}
}

// hashing is SHA-256 alone over a bundle's generated files, on all cores.
func hashing(bundle string) job {
	return func() (int64, error) {
		var workers errgroup.Group
		workers.SetLimit(runtime.GOMAXPROCS(0))
		err := filepath.WalkDir(filepath.Join(bundle, "subject", "src"), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				workers.Go(func() error { return hashFile(path) })
			}
			return err
		})
		return 0, cmp.Or(workers.Wait(), err)
	}
}

func hashFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	_, err = io.CopyBuffer(sha256.New(), struct{ io.Reader }{file}, make([]byte, 128<<10))
	return err
}
