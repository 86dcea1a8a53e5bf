package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/evidencekit/evidencekit/internal/reference/chain"
)

func chainCheckpointCommand() *cobra.Command {
	var (
		key, origin string
		generate    bool
	)
	cmd := &cobra.Command{
		Use:   "checkpoint LOG --key FILE",
		Short: "Print a signed checkpoint of a chain",
		Long: `Verify the chain, then print its size and Merkle root as a signed note. Keep that where the log's writer
cannot change it: against it, "chain verify" also reveals a cut tail or a complete rewrite.
With --generate-key and no LOG, only the key is made.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case key == "":
				return errors.New("--key FILE is needed; add --generate-key to make one")
			case !generate && len(args) == 0:
				return errors.New("name the LOG to sign")
			case !generate && origin != "":
				return errors.New("--origin goes with --generate-key: a key keeps the origin that it was made with")
			case generate:
				if err := chain.GenerateKey(key, origin); errors.Is(err, os.ErrExist) {
					return fmt.Errorf("%w; a key is never replaced, so leave out --generate-key to sign with it", err)
				} else if err != nil {
					return err
				}
				fmt.Fprintf(cmd.ErrOrStderr(), "wrote the private key to %s, and the public key to %[1]s%s\n", key, chain.PublicKeySuffix)
			}
			if len(args) == 0 {
				return nil
			}
			return printCheckpoint(cmd, args[0], key)
		},
	}
	cmd.Flags().StringVar(&key, "key", "", "the `FILE` with the private key")
	cmd.Flags().BoolVar(&generate, "generate-key", false, "first write a new key to FILE, and its public key to FILE.pub")
	cmd.Flags().StringVar(&origin, "origin", "", "the log's `NAME` in the new key's checkpoints, such as example.com/evidence (default: a random one)")
	return cmd
}

func printCheckpoint(cmd *cobra.Command, log, key string) error {
	signer, err := chain.ReadSigner(key)
	if errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("%w; add --generate-key to make one", err)
	}
	if err != nil {
		return err
	}
	signed, report, err := chain.Sign(cmd.Context(), log, signer)
	if !report.OK {
		return chainRefusal(cmd, report)
	}
	if err == nil {
		_, err = cmd.OutOrStdout().Write(signed)
	}
	return err
}
