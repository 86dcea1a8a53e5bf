package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/evidencekit/evidencekit/internal/bench"
	"github.com/evidencekit/evidencekit/internal/scratch"
)

func benchCommand() *cobra.Command {
	var b bench.Bench
	cmd := &cobra.Command{
		Use:   "bench [flags] [-- COMMAND…]",
		Short: "Time the reference verifier beside another",
		Long: `Generate bundles in a temporary folder (about 2 GiB), and time the reference and
COMMAND on them as whole processes. COMMAND is given as it is to certify.

The bundles are sealed under the original's implementation strings. For a
verifier that has others, use --unwired.`,
	}
	unwired := cmd.Flags().Bool("unwired", false, "seal no signal, so that a verifier with other implementation strings can close the bundles")
	cmd.Flags().IntVar(&b.Runs, "runs", 5, "take the median of `N` runs")
	cmd.Flags().Float64Var(&b.Scale, "scale", 1, "multiply the size of every input by `FACTOR`")
	cmd.RunE = func(cmd *cobra.Command, command []string) (err error) {
		if b.Runs < 1 || !(b.Scale > 0) {
			return errors.New("--runs and --scale must be positive")
		}
		if b.Other, b.Out = command, cmd.OutOrStdout(); *unwired {
			b.Strings = map[string]string{}
		}
		if b.Reference, err = os.Executable(); err != nil {
			return err
		}
		if b.Dir, err = os.MkdirTemp("", "evidencekit-"); err != nil {
			return err
		}
		return errors.Join(b.Run(cmd.Context()), scratch.Remove(b.Dir))
	}
	return cmd
}
