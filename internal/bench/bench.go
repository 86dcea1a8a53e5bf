// Package bench generates bundles and times the reference verifier beside another one.
package bench

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/evidencekit/evidencekit/conformance/adapter"
)

// Bench is one run of the benchmark.
type Bench struct {
	// Reference is the evidencekit binary. Other is a command as certify takes it, or empty.
	Reference string
	Other     []string
	// Strings are sealed into the bundles.
	Strings map[string]string
	// Dir is an empty folder for the inputs.
	Dir string
	// Scale shrinks every input; 1 is full size.
	Scale float64
	Runs  int
	Out   io.Writer

	// small is the reference and the other on one small bundle, which later rows build on.
	small [2]sample
}

// Run prints a Markdown table, a row at a time.
func (b *Bench) Run(ctx context.Context) error {
	fmt.Fprintln(b.Out, "| Work | Reference | Other | Times faster | Note |\n|---|---|---|---:|---|")
	for _, row := range []func(context.Context) error{b.oneSmall, b.manyFiles, b.largeFiles, b.manyBundles, b.kitCost} {
		if err := row(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (b *Bench) scaled(n int) int { return max(int(float64(n)*b.Scale), 1) }

func (b *Bench) print(work string, times [2]sample, note string) {
	other, ratio := "", ""
	if times[1].time > 0 {
		other, ratio = times[1].String(), fmt.Sprintf("%.1f", times[1].over(times[0]))
	}
	fmt.Fprintf(b.Out, "| %s | %s | %s | %s | %s |\n", work, times[0], other, ratio, note)
}

func (b *Bench) timeReference(ctx context.Context, runs int, dir string) (sample, error) {
	return timeProcess(ctx, runs, adapter.Command{Argv: []string{b.Reference}}.VerifyArgv(dir))
}

func (b *Bench) timeBoth(ctx context.Context, runs int, dir string) (times [2]sample, err error) {
	if times[0], err = b.timeReference(ctx, runs, dir); err == nil && len(b.Other) > 0 {
		times[1], err = timeProcess(ctx, runs, adapter.Command{Argv: b.Other}.VerifyArgv(dir))
	}
	return times, err
}

func (b *Bench) oneSmall(ctx context.Context) error {
	dir, err := b.build("small", 0, 0)
	if err == nil {
		b.small, err = b.timeBoth(ctx, 10*b.Runs, dir)
	}
	if err == nil {
		b.print("One small bundle, whole process", b.small, "")
	}
	return err
}

// growing times a bundle, and the reference alone on a tenth of it.
func (b *Bench) growing(ctx context.Context, name string, full, tenth [2]int) (dir string, times [2]sample, note string, err error) {
	if dir, err = b.build(name+"-tenth", tenth[0], tenth[1]); err != nil {
		return dir, times, "", err
	}
	little, err := b.timeReference(ctx, b.Runs, dir)
	if err == nil {
		dir, err = b.build(name, full[0], full[1])
	}
	if err == nil {
		times, err = b.timeBoth(ctx, b.Runs, dir)
	}
	return dir, times, fmt.Sprintf("%.1f times the time of a tenth of the %s", times[0].over(little), name), err
}

func (b *Bench) manyFiles(ctx context.Context) error {
	_, times, note, err := b.growing(ctx, "files", [2]int{b.scaled(20_000), 8 << 10}, [2]int{b.scaled(2_000), 8 << 10})
	if err == nil {
		b.print(fmt.Sprintf("%d subject files of 8 KiB", b.scaled(20_000)), times, note)
	}
	return err
}

func (b *Bench) largeFiles(ctx context.Context) error {
	size := b.scaled(64 << 20)
	dir, times, note, err := b.growing(ctx, "bytes", [2]int{16, size}, [2]int{16, size / 10})
	if err != nil {
		return err
	}
	hashing, err := timeHashing(b.Runs, dir)
	if err == nil {
		b.print(fmt.Sprintf("%d MiB in 16 text files", 16*size>>20), times, fmt.Sprintf("%s; %.2f times SHA-256 alone (%s)", note, times[0].over(hashing), hashing))
	}
	return err
}

func (b *Bench) manyBundles(ctx context.Context) error {
	count := b.scaled(10_000)
	dir, err := b.buildMany(ctx, "bundles", count)
	if err != nil {
		return err
	}
	all, err := b.timeReference(ctx, b.Runs, dir)
	if err == nil {
		each := [2]sample{{all.time / time.Duration(count), all.memory}, {time: b.small[1].time}}
		b.print(fmt.Sprintf("%d small bundles in one call, per bundle", count), each, "the other is called once per bundle")
	}
	return err
}

// kitCost is what certify takes per case, on one worker, beyond the verifier's own process.
func (b *Bench) kitCost(ctx context.Context) error {
	path := filepath.Join(b.Dir, "report.json")
	argv := []string{b.Reference, "certify", "--suite=verify", "--jobs=1", "--json", path, "--config", os.DevNull}
	if b.Scale < 1 {
		argv = append(argv, "--law=ids.*")
	}
	all, err := timeProcess(ctx, min(b.Runs, 3), append(argv, "--", b.Reference))
	if err != nil {
		return err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	type result struct {
		Status string `json:"status"`
	}
	var report struct {
		Cases []result `json:"cases"`
	}
	if err := json.Unmarshal(data, &report); err != nil {
		return err
	}
	ran := len(slices.DeleteFunc(report.Cases, func(c result) bool { return c.Status == "skip" }))
	b.print("The kit's own cost per case with a command", [2]sample{{time: all.time/time.Duration(ran) - b.small[0].time}}, fmt.Sprintf("over %d cases", ran))
	return nil
}
