package bench

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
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

// median runs once to warm the caches, and then that many times more.
func median(runs int, run func() (memory int64, err error)) (s sample, err error) {
	times := make([]time.Duration, runs+1)
	for i := range times {
		start := time.Now()
		memory, err := run()
		if err != nil {
			return s, err
		}
		times[i], s.memory = time.Since(start), max(s.memory, memory)
	}
	s.time = slices.Sorted(slices.Values(times[1:]))[runs/2]
	return s, nil
}

// timeProcess times a whole process, which must exit 0.
func timeProcess(ctx context.Context, runs int, argv []string) (sample, error) {
	// The kernel would otherwise write the new inputs back during the runs, on the same cores.
	_, _ = proc.Run(ctx, proc.Spec{Argv: []string{"sync"}})
	// Linux counts the parent's peak into a child's, so ours is brought down to what we hold now.
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
	return median(runs, func() (int64, error) {
		stdout, stderr := proc.Buffer{Limit: 1000}, proc.Buffer{Limit: 1000}
		result, err := proc.Run(ctx, proc.Spec{Argv: argv, Stdout: &stdout, Stderr: &stderr})
		if ctx.Err() != nil {
			return 0, ctx.Err()
		}
		if err == nil && result.ExitCode != 0 {
			err = fmt.Errorf("%s exited %d on honest input:\n%s%s", proc.Quote(argv...), result.ExitCode, stdout.Bytes, stderr.Bytes)
		}
		return result.PeakMemory, err
	})
}

// timeHashing times SHA-256 alone over a bundle's generated files, on all cores.
func timeHashing(runs int, bundle string) (sample, error) {
	paths, err := filepath.Glob(filepath.Join(bundle, "subject", "src", "*", "*"))
	if err != nil {
		return sample{}, err
	}
	return median(runs, func() (int64, error) {
		var workers errgroup.Group
		workers.SetLimit(runtime.GOMAXPROCS(0))
		for _, path := range paths {
			workers.Go(func() error {
				file, err := os.Open(path)
				if err != nil {
					return err
				}
				defer func() { _ = file.Close() }()
				_, err = io.CopyBuffer(sha256.New(), struct{ io.Reader }{file}, make([]byte, 128<<10))
				return err
			})
		}
		return 0, workers.Wait()
	})
}
