package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/mod/sumdb/note"

	"github.com/evidencekit/evidencekit/internal/certificate"
	"github.com/evidencekit/evidencekit/internal/certify"
	"github.com/evidencekit/evidencekit/internal/proc"
	"github.com/evidencekit/evidencekit/internal/reference/chain"
	"github.com/evidencekit/evidencekit/internal/reference/packet"
	"github.com/evidencekit/evidencekit/internal/report"
)

// certifyOutputs are what a run writes besides its text and JSON reports.
type certifyOutputs struct {
	junit, out, key string
	artifacts       []string

	cmd     *cobra.Command
	signer  note.Signer
	subject certificate.Subject
}

func (o *certifyOutputs) flags(cmd *cobra.Command) {
	o.cmd = cmd
	cmd.Flags().StringVar(&o.junit, "junit", "", "write the report as JUnit XML to `FILE`")
	cmd.Flags().StringVar(&o.out, "out", "", "write a certificate, with an HTML report and a badge, to the new or empty `DIR`")
	cmd.Flags().StringVar(&o.key, "key", "", "sign the certificate with the private key in `FILE`")
	cmd.Flags().StringArrayVar(&o.artifacts, "artifact", nil, "record in the certificate the digest of the file or folder at `PATH` (repeatable)")
}

// before is called once the cases are chosen, and may still refuse the run.
func (o *certifyOutputs) before(run *certify.Run) (err error) {
	if _, err := os.Stat(filepath.Dir(o.junit)); err != nil {
		return fmt.Errorf("cannot write %s: %w", o.junit, err)
	}
	if info, err := os.Stat(o.junit); err == nil && info.IsDir() {
		return fmt.Errorf("--junit %q must name a file", o.junit)
	}
	signed := o.cmd.Flags().Changed("key")
	if o.out == "" {
		if signed || len(o.artifacts) > 0 || o.cmd.Flags().Changed("out") {
			return errors.New("a certificate needs --out DIR")
		}
		return nil
	}
	if err := o.checkOut(run); err != nil {
		return err
	}
	if signed {
		if o.signer, err = chain.ReadSigner(o.key); err != nil {
			return fmt.Errorf("--key: %w; `evidencekit chain checkpoint --generate-key --key FILE` makes one", err)
		}
	}
	o.subject, err = certificate.Identify(run, o.artifacts)
	return err
}

// checkOut refuses, before the run is paid for, a folder that could not take the certificate.
func (o *certifyOutputs) checkOut(run *certify.Run) error {
	within := func(dir, path string) bool {
		absDir, _ := filepath.Abs(dir)
		absPath, _ := filepath.Abs(path)
		rest, err := filepath.Rel(absDir, absPath)
		return dir != "" && path != "" && path != "-" && err == nil && filepath.IsLocal(rest)
	}
	for _, name := range []string{"json", "junit", "write-known-failures"} {
		if path, _ := o.cmd.Flags().GetString(name); within(o.out, path) {
			return fmt.Errorf("--%s %s lies in the certificate, which is sealed; put it elsewhere", name, path)
		}
	}
	if within(o.out, run.Settings.Keep) {
		return errors.New("--keep lies in the certificate, which is sealed; put it elsewhere")
	}
	for _, artifact := range o.artifacts {
		if within(artifact, o.out) {
			return fmt.Errorf("--out lies in the artifact %s, and would change its digest", artifact)
		}
	}
	if audited := run.Target.Packet; audited != nil && within(audited.Dir, o.out) {
		return errors.New("--out lies in the packet, and would break its seal")
	}
	return emptyOrAbsent(o.out)
}

func emptyOrAbsent(dir string) error {
	entries, err := os.ReadDir(dir)
	if len(entries) > 0 {
		return fmt.Errorf("--out %s is not empty; a certificate overwrites nothing", dir)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("--out: %w", err)
	}
	return nil
}

// after is called with the report, also that of an interrupted run.
func (o *certifyOutputs) after(cmd *cobra.Command, run *certify.Run, results *certify.Report) error {
	text := cmd.OutOrStdout()
	if path, _ := cmd.Flags().GetString("json"); path == "-" {
		text = cmd.ErrOrStderr()
	}
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		report.Annotate(text, results)
	}
	var junitErr error
	if o.junit != "" {
		var data []byte
		if data, junitErr = report.JUnit(results); junitErr == nil {
			junitErr = os.WriteFile(o.junit, data, 0o644)
		}
	}
	if o.out == "" {
		return junitErr
	}
	if err := o.writeCertificate(cmd.Context(), run, results); err != nil {
		return errors.Join(junitErr, fmt.Errorf("no certificate was written: %w", err))
	}
	again := []string{"evidencekit", "certificate", "rerun", o.out}
	// A rerun never takes the server from the certificate.
	if run.Target.API != nil && !run.Target.Builtin {
		again = append(again, "--url", run.Settings.API.URL)
	}
	fmt.Fprintf(text, "\nThe certificate's report is %s. To prove it again: %s\n", filepath.Join(o.out, certificate.PageFile), proc.Quote(again...))
	return junitErr
}

func (o *certifyOutputs) writeCertificate(ctx context.Context, run *certify.Run, results *certify.Report) (err error) {
	if results.ExitCode() == 2 {
		return errors.New("the run was interrupted, or could run no case")
	}
	if err := errors.Join(emptyOrAbsent(o.out), os.MkdirAll(o.out, 0o755)); err != nil {
		return err
	}
	// The folder was empty, so all that is in it after a failure is half a certificate.
	defer func() {
		if err != nil {
			entries, _ := os.ReadDir(o.out)
			for _, entry := range entries {
				_ = os.RemoveAll(filepath.Join(o.out, entry.Name()))
			}
		}
	}()
	if err := packet.Start(o.out, packet.Script("certificate rerun"), certificate.Required(), certificateGates()...); err != nil {
		return err
	}
	if err := certificate.Write(ctx, o.out, o.subject, run, results, appendCertificateChain); err != nil {
		return err
	}
	if o.signer != nil {
		checkpoint, _, err := chain.Sign(ctx, filepath.Join(o.out, certificate.ChainFile), o.signer)
		if err == nil {
			err = os.WriteFile(filepath.Join(o.out, certificate.CheckpointFile), checkpoint, 0o644)
		}
		if err != nil {
			return err
		}
	}
	// The run that these two gates would repeat has just been made, and they add nothing to the authority.
	made := packet.Extra{Static: true, Check: func(context.Context, string) ([]string, error) { return nil, nil }}
	return packet.Seal(ctx, o.out, packet.Options{Extras: map[string]packet.Extra{certificateGate: made, conformanceGate: made}})
}
