// Evidencekit certifies the software that verifies AI agents' evidence, and is
// the reference implementation of that software.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/evidencekit/evidencekit/conformance/laws"
	"github.com/evidencekit/evidencekit/internal/certify"
)

// exitCode ends a command that has already printed its answer. Any other error exits 2.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

func main() { os.Exit(run()) }

func run() int {
	// Commands stop through their context, so that they can clean up and report.
	// Installing the handlers starts two threads, which a short run need not wait for.
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		signalled, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		<-signalled.Done()
		stop() // A second signal has its usual effect.
		cancel()
	}()

	err := rootCommand().ExecuteContext(ctx)
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "evidencekit:", err)
		return 2
	}
	return 0
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "evidencekit",
		Short:         "Certify the software that verifies AI agents' evidence",
		Version:       certify.KitVersion,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	// The digest walks the whole catalogue, so it is computed only when it is asked for.
	cobra.AddTemplateFunc("catalogue", func() string { return fmt.Sprintf("catalogue %d %s", laws.Version(), laws.Digest()) })
	root.SetVersionTemplate("evidencekit {{.Version}}\n{{catalogue}}\n")
	addVerifierFlags(root)
	verify := verifyEpisodeCommand()
	root.AddCommand(verify)
	// It is started once per bundle, and declaring the other commands would be a tenth of its time.
	if len(os.Args) > 1 && os.Args[1] == verify.Name() {
		return root
	}
	root.AddCommand(certifyCommand(), lawsCommand(), exportCommand(), benchCommand())
	root.AddCommand(evaluationCommands()...)
	root.AddCommand(chainCommands()...)
	root.AddCommand(packetCommands()...)
	return root
}

// group is a command that only holds others. Left to cobra, a mistyped one would print the help and exit 0.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		_ = cmd.Help()
		return exitCode(2)
	}}
	cmd.AddCommand(commands...)
	return cmd
}
