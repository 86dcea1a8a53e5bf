package main

import (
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
index.json with each case's law, rule and accepted outcomes. Unpack with tar -xpf.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			settings, err := flags.Settings("", nil)
			if err != nil {
				return err
			}
			index, err := settings.Export(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "wrote %d vectors to %s; index.json lists %d cases under not_exported\n", len(index.Vectors), args[0], len(index.NotExported))
			return nil
		},
	}
	for _, name := range []string{"impl", "seed", "level", "law", "catalogue", "config"} {
		cmd.Flags().AddFlag(flags.Set.Lookup(name))
	}
	return cmd
}
