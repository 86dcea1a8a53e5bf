package main

import (
	"errors"
	"fmt"
	"log"

	"github.com/spf13/cobra"

	"github.com/evidencekit/evidencekit/internal/apikey"
	"github.com/evidencekit/evidencekit/internal/reference/api"
)

func serveCommand() *cobra.Command {
	var (
		config  api.Config
		address string
	)
	cmd := &cobra.Command{
		Use:   "serve --log LOG",
		Short: "Serve the evidence API over a log",
		Long: `Serve the evidence API over LOG, which is created if need be. Anchors are kept in LOG.anchors.
If ` + apikey.UserVariable + ` is set, every request must bear it in X-API-Key; without it, only loopback is served.
If ` + apikey.AdminVariable + ` is set, anchoring takes that key.`,
		Args: cobra.NoArgs,
	}
	verifiers := plugInFlags(cmd)
	cmd.Flags().StringVar(&config.Log, "log", "", "the JSON Lines `FILE` that holds the records")
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:8080", "the `HOST:PORT` to listen on; port 0 takes a free one")
	cmd.Flags().StringVar(&config.KeyFile, "key", "", "the `FILE` with the private key that signs anchors (default LOG.key, made on first use)")
	_ = cmd.MarkFlagRequired("log")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		// That flag is inherited from the root, and would be ignored here.
		if cmd.Flags().Changed("verifier") {
			return errors.New("--verifier is for bundles; plug one into the server with --verifier-command ID@VERSION=COMMAND")
		}
		config.Logger = log.New(cmd.ErrOrStderr(), "", log.LstdFlags)
		if config.Verifiers, err = verifiers(); err != nil {
			return err
		}
		if config.APIKey, config.AdminKey, err = apikey.FromEnvironment(); err != nil {
			return err
		}
		listener, err := api.Listen(address, config.APIKey)
		if errors.Is(err, api.ErrNeedsKey) {
			return fmt.Errorf("%w; set %s", err, apikey.UserVariable)
		}
		if err != nil {
			return err
		}
		defer func() { _ = listener.Close() }()
		server, err := api.Open(cmd.Context(), config)
		if err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "serving %s on http://%s\n", config.Log, listener.Addr())
		return errors.Join(server.Serve(cmd.Context(), listener), server.Close())
	}
	return cmd
}
