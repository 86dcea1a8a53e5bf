package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/evidencekit/evidencekit/internal/certify"
)

func exportCommand() *cobra.Command {
	flags := certify.NewFlags()
	cmd := &cobra.Command{
		Use:   "export DIR",
		Short: "Write the cases of suite verify as static vectors",
		Long: `Write one tar per case of suite verify into DIR, which must be new or empty, and
index.json. Unpack a vector's "file" with tar -xpf and verify its "dir". The answer must
be one of its "outcomes", and a mismatch must mark any one of its "checks" as failed.
"fixture" tells how the bundle differs from the plainest one.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name the folder to write: evidencekit export DIR")
			}
			settings, err := flags.Settings("", nil)
			if err != nil {
				return err
			}
			index, err := settings.Export(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. Vectors: %d. Listed in index.json as not_exported: %d.\n", args[0], len(index.Vectors), len(index.NotExported))
			return nil
		},
	}
	for _, name := range []string{"impl", "seed", "level", "law", "catalogue", "config"} {
		cmd.Flags().AddFlag(flags.Set.Lookup(name))
	}
	return cmd
}
