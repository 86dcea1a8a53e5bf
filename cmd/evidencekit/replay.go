package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/evidencekit/evidencekit/internal/reference/replay"
)

// plugInFlags adds the flags for users' own verifiers, and gives what reads them.
func plugInFlags(cmd *cobra.Command) func() (replay.Verifiers, error) {
	specs := cmd.Flags().StringArray("verifier-command", nil, "plug in a verifier as `ID@VERSION=COMMAND` (repeatable; an id's last is its present version)")
	timeout := cmd.Flags().Duration("verifier-timeout", 30*time.Second, "how long such a command may take for one record")
	return func() (replay.Verifiers, error) {
		if *timeout <= 0 {
			return nil, errors.New("--verifier-timeout must be above zero")
		}
		verifiers := replay.Builtin()
		for _, spec := range *specs {
			verifier, err := replay.Command(spec, *timeout)
			if err != nil {
				return nil, fmt.Errorf("--verifier-command: %w", err)
			}
			verifiers = append(verifiers, verifier)
		}
		return verifiers, nil
	}
}

func replayCommand() *cobra.Command {
	var (
		path, verifier string
		asJSON         bool
	)
	cmd := &cobra.Command{
		Use:   "replay --evidence-dir PATH",
		Short: "Judge a chain's stored evidence again",
		Long: `Judge each record again from its stored evidence, and list those whose verdict or score changes.
An audit uses the version that judged each record. With --verifier, that verifier's records meet its present version.
Exit 0: all reproduced. 1: a record changed, or the chain is broken. 2: a record could not be replayed.`,
		Args: cobra.NoArgs,
	}
	verifiers := plugInFlags(cmd)
	cmd.Flags().StringVar(&path, "evidence-dir", "", "the chain: a log, an array, or a directory at `PATH`")
	cmd.Flags().StringVar(&verifier, "verifier", "", "look for regressions of the verifier with this `ID`")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	_ = cmd.MarkFlagRequired("evidence-dir")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		all, err := verifiers()
		if err != nil {
			return err
		}
		var report replay.Report
		if replayer := (replay.Replayer{Verifiers: all}); cmd.Flags().Changed("verifier") {
			report = replayer.Regression(cmd.Context(), path, verifier)
		} else {
			report = replayer.Audit(cmd.Context(), path)
		}
		if asJSON {
			err = printChainJSON(cmd.OutOrStdout(), report)
		} else {
			err = printReplay(cmd.OutOrStdout(), report)
		}
		if err != nil {
			return err
		}
		return chainExit(report.Outcome)
	}
	return cmd
}

func printReplay(to io.Writer, report replay.Report) error {
	out := bufio.NewWriter(to)
	for _, result := range report.Changed {
		printChainLine(out, "%s: was %s, now %s", result.Place, result.Original, result.Replayed)
	}
	for _, result := range report.Unavailable {
		printChainLine(out, "%s: unavailable: %s", result.Place, result.Detail)
	}
	if report.Detail != "" {
		printChainLine(out, "%s: %s", report.Outcome, report.Detail)
	} else {
		fmt.Fprintf(out, "%s: %d reproduced, %d changed, %d unavailable\n", report.Outcome, report.Reproduced, len(report.Changed), len(report.Unavailable))
	}
	return out.Flush()
}
