package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/conformance/laws"
	"github.com/evidencekit/evidencekit/internal/certify"
	"github.com/evidencekit/evidencekit/internal/proc"
	"github.com/evidencekit/evidencekit/internal/reference/builtin"
	"github.com/evidencekit/evidencekit/internal/scratch"
)

type certifyOptions struct {
	flags            *certify.Flags
	json, writeKnown string
	outputs          certifyOutputs
}

func certifyCommand() *cobra.Command {
	o := &certifyOptions{flags: certify.NewFlags()}
	cmd := &cobra.Command{
		Use:   "certify [flags] [-- COMMAND…]",
		Short: "Run the laws against an implementation",
		Long: `Run the laws against COMMAND, or with none against the built-in reference.

For suite verify, the default with a command, the kit runs
  COMMAND verify-episode DIR --json
or, if an argument holds {dir}, the command as it is with that filled in.

Exit 0: every selected case passed or is a known failure. 1: a law is broken, or a
known failure is stale. 2: the run could not be made, or was interrupted.`,
		Example: "  evidencekit certify -- trvs\n  evidencekit certify --level core --impl patch=acme.patch.v2 -- node verify.js {dir}",
		RunE:    o.run,
	}
	cmd.Flags().AddFlagSet(o.flags.Set)
	cmd.Flags().StringVar(&o.json, "json", "", "write the report as JSON to `FILE`; - is standard output")
	cmd.Flags().StringVar(&o.writeKnown, "write-known-failures", "", "create `FILE`, or bring it up to date, with the cases that fail")
	o.outputs.flags(cmd)
	return cmd
}

func (o *certifyOptions) run(cmd *cobra.Command, command []string) error {
	if len(command) > 0 && cmd.ArgsLenAtDash() != 0 {
		return fmt.Errorf("put -- before the command, and check that each flag has its value: evidencekit certify [flags] -- %s", proc.Quote(command...))
	}
	settings, err := o.flags.Settings("", command)
	if err != nil {
		return err
	}
	// A mistyped output path must not cost the run that it was to record.
	for _, path := range []string{o.json, o.writeKnown} {
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return fmt.Errorf("cannot write %s: %w", path, err)
		}
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return fmt.Errorf("cannot write %s: it is a directory", path)
		}
	}
	target, err := settings.Target(startReference)
	if err != nil {
		return err
	}
	defer target.Stop()
	// An empty variable or an emptied file must not turn into a pass for the kit's own reference.
	if target.Builtin && (cmd.ArgsLenAtDash() >= 0 || settings.Configured()) {
		return errors.New("no command follows --, and no config file names an implementation")
	}
	run, err := certify.NewRun(settings, target)
	if err == nil {
		err = o.outputs.before(run)
	}
	if err != nil {
		return err
	}

	bar := newProgress(len(run.Plan.Items), "cases")
	report, err := run.Execute(cmd.Context(), func(c certify.CaseResult) { bar.step(c.Status == laws.Fail) })
	bar.finish()
	if err != nil {
		return err
	}
	if err := errors.Join(o.write(run, report), o.outputs.after(cmd, run, report)); err != nil {
		return err
	}
	return exitCode(report.ExitCode())
}

func (o *certifyOptions) write(run *certify.Run, report *certify.Report) error {
	text := os.Stdout
	if o.json == "-" {
		text = os.Stderr
	}
	report.WriteText(text, colourful(text))
	data, err := report.JSON()
	switch {
	case err != nil:
	case o.json == "-":
		_, err = os.Stdout.Write(data)
	case o.json != "":
		err = os.WriteFile(o.json, data, 0o644)
	}
	if o.writeKnown != "" && !report.Verdict.Interrupted {
		added, removed, writeErr := certify.WriteKnown(o.writeKnown, run.Plan, report)
		if err = errors.Join(err, writeErr); writeErr == nil {
			fmt.Fprintf(text, "Wrote %s for the next run: %d added, %d removed.\n", o.writeKnown, added, removed)
		}
	}
	return err
}

func startReference(suites []string) (adapter.Implementation, func(), error) {
	self, err := os.Executable()
	if err != nil {
		return adapter.Implementation{}, nil, err
	}
	dir, err := os.MkdirTemp("", "evidencekit-")
	if err != nil {
		return adapter.Implementation{}, nil, err
	}
	impl, stop, err := builtin.Host{Executable: self, Dir: dir}.Implementation(suites)
	if err != nil {
		return impl, nil, errors.Join(err, scratch.Remove(dir))
	}
	return impl, func() {
		stop()
		_ = scratch.Remove(dir)
	}, nil
}
