package main

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/evidencekit/evidencekit/internal/argv"
	"github.com/evidencekit/evidencekit/internal/reference/signals"
	"github.com/evidencekit/evidencekit/internal/reference/verify"
)

// addVerifierFlags adds the root flags that choose the verifiers.
func addVerifierFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.Bool("run-tests", false, "let verify-episode run a bundle's test commands, which are its author's code, with no sandbox")
	flags.StringArray("verifier", nil, "judge a signal with a plug-in, as `SIGNAL=COMMAND` (repeatable)")
	flags.Duration("verifier-timeout", 10*time.Minute, "how long a --verifier plug-in may take to answer")
}

// newVerifier is the reference verifier as the flags wire it.
func newVerifier(cmd *cobra.Command) (*verify.Verifier, error) {
	verifier := verify.New()
	verifier.Verifiers["tests"] = signals.WithheldTests("replaying it runs the bundle's own commands, with no sandbox; pass --run-tests if you trust them")
	if run, _ := cmd.Flags().GetBool("run-tests"); run {
		verifier.Verifiers["tests"] = signals.Tests()
	}
	plugins, err := pluginVerifiers(cmd)
	maps.Copy(verifier.Verifiers, plugins)
	return verifier, err
}

func pluginVerifiers(cmd *cobra.Command) (map[string]signals.Verifier, error) {
	entries := cmd.Flag("verifier").Value.(pflag.SliceValue).GetSlice()
	timeout, _ := cmd.Flags().GetDuration("verifier-timeout")
	if timeout <= 0 {
		return nil, errors.New("--verifier-timeout must be above 0")
	}
	plugins := map[string]signals.Verifier{}
	for _, entry := range entries {
		signal, command, _ := strings.Cut(entry, "=")
		words, err := argv.Split(command)
		if err != nil {
			return nil, fmt.Errorf("--verifier %q must be SIGNAL=COMMAND: %w", entry, err)
		}
		if _, twice := plugins[signal]; twice {
			return nil, fmt.Errorf("--verifier names %s twice", signal)
		}
		plugin := signals.Plugin{Signal: signal, Argv: words, Timeout: timeout, Log: cmd.ErrOrStderr()}
		if plugins[signal], err = plugin.Verifier(cmd.Context()); err != nil {
			return nil, err
		}
	}
	return plugins, nil
}
