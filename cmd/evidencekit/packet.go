package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/evidencekit/evidencekit/internal/proc"
	"github.com/evidencekit/evidencekit/internal/reference/packet"
)

func packetCommands() []*cobra.Command {
	return []*cobra.Command{group("packet", "Make, seal and prove rerun packets",
		&cobra.Command{Use: "init DIR", Short: "Add a manifest.json and a RERUN.sh to a folder", Args: cobra.ExactArgs(1), RunE: initPacket},
		gatesCommand("seal DIR", "Run the plan on copies, and record its results and every file's hash", packet.Seal),
		gatesCommand("verify DIR", "Run the gates that execute none of the packet's code", packet.Verify),
		gatesCommand("rerun DIR", "Run every gate, the packet's own code included", packet.Rerun),
	), certificateCommand()}
}

func initPacket(cmd *cobra.Command, args []string) error {
	dir := args[0]
	if err := packet.Init(cmd.Context(), dir); err != nil {
		return err
	}
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "A packet seals every file, so git's next change to .git will break this one. Prefer a subfolder.")
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Add your gates to %s, then:\n  %s\n  %s\n", filepath.Join(dir, packet.ManifestFile),
		proc.Quote("evidencekit", "packet", "seal", dir), proc.Quote("bash", filepath.Join(dir, packet.ScriptFile)))
	return nil
}

func gatesCommand(use, short string, run func(context.Context, string, packet.Options) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(1), RunE: func(cmd *cobra.Command, args []string) error {
		return gatesExit(run(cmd.Context(), args[0], newCertificateProof().options(cmd)))
	}}
}

func gatesExit(err error) error {
	if errors.Is(err, packet.ErrFailed) {
		return exitCode(1)
	}
	return err
}
