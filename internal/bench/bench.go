// Package bench generates bundles and times the reference verifier beside another one.
package bench

import (
	"cmp"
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

	// small is the one small bundle, which later rows use again.
	small string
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

func (b *Bench) print(work string, reference, other sample, note string) {
	otherText, ratio := "", ""
	if other.time > 0 {
		otherText, ratio = other.String(), fmt.Sprintf("%.1f", other.over(reference))
	}
	fmt.Fprintf(b.Out, "| %s | %s | %s | %s | %s |\n", work, reference, otherText, ratio, note)
}

func (b *Bench) reference(ctx context.Context, dir string) job {
	return process(ctx, adapter.Command{Argv: []string{b.Reference}}.VerifyArgv(dir))
}

func (b *Bench) other(ctx context.Context, dir string) job {
	if len(b.Other) == 0 {
		return nil
	}
	return process(ctx, adapter.Command{Argv: b.Other}.VerifyArgv(dir))
}

func (b *Bench) oneSmall(ctx context.Context) (err error) {
	if b.small, err = b.build("small", 0, 0); err != nil {
		return err
	}
	// Calls come back to back, as in a loop over bundles.
	const calls = 10
	times, err := compare(ctx, b.Runs, b.reference(ctx, b.small).repeated(calls), b.other(ctx, b.small).repeated(calls))
	if err == nil {
		times[0].time, times[1].time = times[0].time/calls, times[1].time/calls
		b.print("One small bundle, whole process", times[0], times[1], "")
	}
	return err
}

func (b *Bench) manyFiles(ctx context.Context) error {
	full, fullErr := b.build("files", b.scaled(20_000), 8<<10)
	tenth, tenthErr := b.build("fewer-files", b.scaled(2_000), 8<<10)
	if err := cmp.Or(fullErr, tenthErr); err != nil {
		return err
	}
	times, err := compare(ctx, b.Runs, b.reference(ctx, full), b.other(ctx, full), b.reference(ctx, tenth))
	if err == nil {
		b.print(fmt.Sprintf("%d subject files of 8 KiB", b.scaled(20_000)), times[0], times[1],
			fmt.Sprintf("%.1f times the time of a tenth of the files", times[0].over(times[2])))
	}
	return err
}

func (b *Bench) largeFiles(ctx context.Context) error {
	size := b.scaled(64 << 20)
	full, fullErr := b.build("bytes", 16, size)
	tenth, tenthErr := b.build("fewer-bytes", 16, size/10)
	if err := cmp.Or(fullErr, tenthErr); err != nil {
		return err
	}
	times, err := compare(ctx, b.Runs, b.reference(ctx, full), b.other(ctx, full), b.reference(ctx, tenth), hashing(full))
	if err == nil {
		b.print(fmt.Sprintf("%d MiB in 16 text files", 16*size>>20), times[0], times[1],
			fmt.Sprintf("%.1f times the time of a tenth of the bytes; %.2f times SHA-256 alone", times[0].over(times[2]), times[0].over(times[3])))
	}
	return err
}

func (b *Bench) manyBundles(ctx context.Context) error {
	count := b.scaled(10_000)
	dir, err := b.buildMany(ctx, "bundles", count)
	if err != nil {
		return err
	}
	times, err := compare(ctx, b.Runs, b.reference(ctx, dir), b.other(ctx, b.small))
	if err == nil {
		times[0].time /= time.Duration(count)
		b.print(fmt.Sprintf("%d small bundles in one call, per bundle", count), times[0], times[1], "the other is called once per bundle")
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
	calls := b.scaled(300)
	times, err := compare(ctx, b.Runs, process(ctx, append(argv, "--", b.Reference)), b.reference(ctx, b.small).repeated(calls))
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
	b.print("The kit's own cost per case with a command", sample{time: times[0].time/time.Duration(ran) - times[1].time/time.Duration(calls)}, sample{}, fmt.Sprintf("over %d cases", ran))
	return nil
}
