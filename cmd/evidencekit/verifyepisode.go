package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/internal/reference/batch"
)

// severity orders the outcomes, and is the exit code of each.
var severity = map[adapter.Outcome]exitCode{adapter.Closed: 0, adapter.Mismatch: 1, adapter.Unavailable: 2}

type verifyOptions struct {
	json bool
	jobs int
}

func verifyEpisodeCommand() *cobra.Command {
	var o verifyOptions
	cmd := &cobra.Command{
		Use:   "verify-episode DIR…",
		Short: "Verify episode bundles with the reference verifier",
		Long: `Derive each bundle's receipt again from its evidence, without running the agent.

DIR is a bundle, a folder of bundles, or - for paths on standard input, one per line.
Exit 0: closed. 1: mismatch. 2: unavailable. With many bundles, the highest of these.`,
		Args: cobra.MinimumNArgs(1),
		RunE: o.run,
	}
	cmd.Flags().BoolVar(&o.json, "json", false, "print the report as JSON; with many bundles, one line each")
	cmd.Flags().IntVar(&o.jobs, "jobs", runtime.GOMAXPROCS(0), "verify `N` bundles at a time")
	return cmd
}

func (o *verifyOptions) run(cmd *cobra.Command, args []string) error {
	if o.jobs < 1 {
		return fmt.Errorf("--jobs is %d; it must be at least 1", o.jobs)
	}
	verifier, err := newVerifier(cmd)
	if err != nil {
		return err
	}
	// The live heap is a few megabytes, so the default pace would collect after every few bundles.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(300)
	}
	var dirs []string
	many, stdin := len(args) > 1, slices.Contains(args, "-")
	for _, arg := range args {
		if arg != "-" {
			found, parent := batch.Expand(arg)
			dirs, many = append(dirs, found...), many || parent
		}
	}
	if many || stdin {
		return o.verifyMany(cmd, verifier, dirs, stdin)
	}
	report, err := verifier.VerifyEpisode(cmd.Context(), dirs[0])
	if err == nil && o.json {
		err = writeIndented(os.Stdout, report)
	} else if err == nil {
		_, err = io.WriteString(os.Stdout, describeReport(dirs[0], report))
	}
	if err != nil {
		return err
	}
	return severity[report.Outcome]
}

func (o *verifyOptions) verifyMany(cmd *cobra.Command, verifier adapter.Verifier, dirs []string, stdin bool) error {
	all, total := slices.Values(dirs), len(dirs)
	input := bufio.NewScanner(transform.NewReader(os.Stdin, unicode.BOMOverride(transform.Nop)))
	if stdin {
		all, total = withLines(dirs, input), -1
	}
	out, bar := bufio.NewWriterSize(os.Stdout, 64<<10), newProgress(total, "bundles")
	counts, worst, watched := map[adapter.Outcome]int{}, exitCode(0), isTerminal(os.Stdout)
	err := batch.Verify(cmd.Context(), verifier, all, o.jobs, func(dir string, report adapter.Report) {
		counts[report.Outcome]++
		worst = max(worst, severity[report.Outcome])
		if o.json {
			_, _ = out.Write(reportLine(dir, report))
		} else if report.Outcome != adapter.Closed {
			_, _ = out.WriteString(describeReport(dir, report))
		}
		if watched && out.Buffered() > 0 {
			bar.clear()
			_ = out.Flush()
		}
		bar.step(report.Outcome != adapter.Closed)
	})
	bar.finish()
	if err = errors.Join(err, out.Flush()); err == nil {
		err = input.Err()
	}
	if err == nil && bar.done == 0 {
		return errors.New("standard input named no bundle")
	}
	fmt.Fprintf(os.Stderr, "%d bundles: %d closed, %d mismatch, %d unavailable\n", bar.done, counts[adapter.Closed], counts[adapter.Mismatch], counts[adapter.Unavailable])
	if err != nil {
		return err
	}
	return worst
}

func withLines(dirs []string, input *bufio.Scanner) iter.Seq[string] {
	return func(yield func(string) bool) {
		for {
			for _, dir := range dirs {
				if !yield(dir) {
					return
				}
			}
			if dirs = nil; !input.Scan() {
				return
			}
			if strings.TrimSpace(input.Text()) != "" {
				dirs, _ = batch.Expand(input.Text())
			}
		}
	}
}
