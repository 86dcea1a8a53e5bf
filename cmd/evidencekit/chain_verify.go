package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/evidencekit/evidencekit/internal/reference/chain"
)

func chainVerifyCommand() *cobra.Command {
	var (
		checkpoint, key string
		asJSON          bool
	)
	cmd := &cobra.Command{
		Use:   "verify LOG",
		Short: "Check a chain's hashes and links",
		Long: `Check the chain in a JSON Lines file, a file with one JSON array, or a directory of one .json file per record.
Exit 0: closed. 1: mismatch. 2: unavailable (unreadable, empty or torn).`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var report chain.Report
			// An empty name, as from an unset variable, must not turn the check off.
			if cmd.Flags().Changed("checkpoint") {
				report = chain.VerifyAgainst(cmd.Context(), args[0], checkpoint, key, chain.Options{})
			} else {
				report = chain.Verify(cmd.Context(), args[0], chain.Options{})
			}
			if !asJSON {
				printChainReport(cmd.OutOrStdout(), report)
			} else if err := printChainJSON(cmd.OutOrStdout(), report); err != nil {
				return err
			}
			return chainExit(report.Outcome)
		},
	}
	cmd.Flags().StringVar(&checkpoint, "checkpoint", "", "a signed checkpoint `FILE` that the chain must hold against")
	cmd.Flags().StringVar(&key, "key", "", "the `FILE` with the checkpoint's public key")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	cmd.MarkFlagsRequiredTogether("checkpoint", "key")
	return cmd
}

func printChainReport(to io.Writer, report chain.Report) {
	if !report.OK {
		printChainLine(to, "%s: %v", report.Outcome, report.Err())
		return
	}
	fmt.Fprintf(to, "closed: %s, head %s\n", countOf(report.Records, "record"), report.Head)
	switch {
	case !report.Anchored:
		fmt.Fprintln(to, "not anchored: without a checkpoint, a cut tail or a complete rewrite would not show")
	case report.AnchoredRecords < report.Records:
		fmt.Fprintf(to, "anchored: the checkpoint covers the first %d, and not the %d after them\n", report.AnchoredRecords, report.Records-report.AnchoredRecords)
	default:
		fmt.Fprintln(to, "anchored: the checkpoint covers every record")
	}
}
