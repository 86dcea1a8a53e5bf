package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/evidencekit/evidencekit/conformance/laws"
	"github.com/evidencekit/evidencekit/internal/certificate"
	"github.com/evidencekit/evidencekit/internal/certify"
	"github.com/evidencekit/evidencekit/internal/reference/chain"
	"github.com/evidencekit/evidencekit/internal/reference/packet"
)

// The two kinds of gate that only a certificate has.
const (
	certificateGate = "certificate"
	conformanceGate = "conformance"
)

func certificateGates() []string {
	return []string{"complete", "authority", certificateGate, conformanceGate}
}

// certificateProof holds the choices of one proof of a certificate.
type certificateProof struct {
	certificate.Rerun
	key string
}

func newCertificateProof() *certificateProof {
	flags := certify.NewFlags()
	// A certificate must not choose the server that gets its reader's keys, nor have it pay for an anchor.
	_ = flags.Set.Set("url", "")
	_ = flags.Set.Set("allow-anchor", "false")
	return &certificateProof{Rerun: certificate.Rerun{Flags: flags, Reference: startReference, Progress: func(total int) (func(certify.CaseResult), func()) {
		bar := newProgress(total, "cases")
		return func(c certify.CaseResult) { bar.step(c.Status == laws.Fail) }, bar.finish
	}}}
}

func certificateCommand() *cobra.Command {
	p := newCertificateProof()
	verify := &cobra.Command{
		Use: "verify DIR", Short: "Check a certificate's files, verdict and signature, and run nothing", Args: cobra.ExactArgs(1),
		RunE: p.command(packet.Verify),
	}
	rerun := &cobra.Command{
		Use:   "rerun DIR [-- COMMAND…]",
		Short: "Run a certificate's cases again, and compare",
		Long: `Run the recorded cases again, with the recorded command or with COMMAND.

PASS means that the results were reproduced, failures included. The line above it is the verdict on conformance.`,
		Args: cobra.MinimumNArgs(1),
		RunE: p.command(packet.Rerun),
	}
	for _, cmd := range []*cobra.Command{verify, rerun} {
		cmd.Flags().StringVar(&p.key, "key", "", "require a checkpoint signed by the public key in `FILE`")
	}
	rerun.Flags().StringArrayVar(&p.Artifacts, "artifact", nil, "the `PATH` of each recorded artifact on this host, in their order")
	rerun.Flags().BoolVar(&p.OtherExecutable, "other-executable", false, "let the executable differ from the recorded one, as another host's interpreter will")
	for _, name := range []string{"url", "allow-anchor", "packet", "jobs", "timeout", "keep"} {
		rerun.Flags().AddFlag(p.Flags.Set.Lookup(name))
	}
	return group("certificate", "Check and prove again what `certify --out` wrote", verify, rerun)
}

func (p *certificateProof) command(run func(context.Context, string, packet.Options) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		// An empty name, as from an unset variable, must not turn the check off.
		if cmd.Flags().Changed("key") {
			if _, err := chain.ReadVerifier(p.key); err != nil {
				return fmt.Errorf("--key: %w", err)
			}
		}
		p.Command = args[1:]
		options := p.options(cmd)
		options.Kinds = certificateGates()
		return gatesExit(run(cmd.Context(), args[0], options))
	}
}

// options lets a packet command run a certificate's gates too.
func (p *certificateProof) options(cmd *cobra.Command) packet.Options {
	return packet.Options{Out: cmd.OutOrStdout(), Extras: map[string]packet.Extra{
		certificateGate: {Static: true, Check: p.check},
		conformanceGate: {Check: p.Prove},
	}}
}

func (p *certificateProof) check(ctx context.Context, dir string) ([]string, error) {
	remarks, err := certificate.Check(ctx, dir, appendCertificateChain)
	if err != nil {
		return nil, err
	}
	log, checkpoint := filepath.Join(dir, certificate.ChainFile), filepath.Join(dir, certificate.CheckpointFile)
	signed, err := os.ReadFile(checkpoint)
	switch {
	case errors.Is(err, fs.ErrNotExist) && p.key == "":
		return append(remarks, "signature: none"), nil
	case errors.Is(err, fs.ErrNotExist):
		return nil, errors.New("the certificate is not signed")
	case err != nil:
		return nil, err
	case p.key != "":
		if err := chain.VerifyAgainst(ctx, log, checkpoint, p.key, chain.Options{}).Err(); err != nil {
			return nil, err
		}
		return append(remarks, "signature: made by the key in "+p.key), nil
	}
	// With no key to say who signed it, the checkpoint must at least be of this chain.
	var claimed chain.Checkpoint
	var root string
	if _, err = fmt.Fscan(strings.NewReader(string(signed)), &claimed.Origin, &claimed.Size, &root); err == nil {
		claimed.Root, err = tlog.ParseHash(root)
	}
	if err != nil || claimed.Size < 1 {
		return nil, fmt.Errorf("%s is not a checkpoint", certificate.CheckpointFile)
	}
	if err := chain.Verify(ctx, log, chain.Options{Checkpoint: &claimed}).Err(); err != nil {
		return nil, err
	}
	return append(remarks, "signature: not checked; give --key to `evidencekit certificate verify`"), nil
}

func appendCertificateChain(ctx context.Context, path string, records [][]byte) (err error) {
	drafts := make([]chain.Draft, len(records))
	for i, record := range records {
		if drafts[i], err = chain.NewDraft(record); err != nil {
			return err
		}
	}
	_, err = chain.Log{Path: path}.Append(ctx, drafts...)
	return err
}
