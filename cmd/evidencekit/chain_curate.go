package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/evidencekit/evidencekit/internal/reference/curate"
)

func chainCurateCommand() *cobra.Command {
	var options curate.Options
	cmd := &cobra.Command{
		Use:   "curate LOG",
		Short: "Print the episodes whose records all passed, as JSON Lines for TRL",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			result := curate.Curate(cmd.Context(), args[0], options)
			if !result.Chain.OK {
				return chainRefusal(cmd, result.Chain)
			}
			if err := result.Write(cmd.OutOrStdout()); err != nil {
				return err
			}
			for _, id := range result.Empty {
				fmt.Fprintf(cmd.ErrOrStderr(), "episode %q has no records, so it is not kept\n", id)
			}
			fmt.Fprintf(cmd.ErrOrStderr(), "kept %d of %s\n", len(result.Rows), countOf(len(result.Rows)+result.Dropped+len(result.Empty), "episode"))
			return nil
		},
	}
	cmd.Flags().StringArrayVar(&options.Episodes, "episode", nil, "consider only the episode with this `ID` (repeatable)")
	return cmd
}
