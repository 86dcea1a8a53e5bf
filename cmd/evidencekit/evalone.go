package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/evaluate"
	"github.com/evidencekit/evidencekit/internal/reference/task"
)

func evaluationCommands() []*cobra.Command { return []*cobra.Command{evalOneCommand(), taskCommand()} }

type evalOneFlags struct {
	request          adapter.EvalRequest
	agent, toolchain string
	json             bool
}

func evalOneCommand() *cobra.Command {
	var f evalOneFlags
	cmd := &cobra.Command{
		Use:   "eval-one TASKDIR [flags] [-- AGENT…]",
		Short: "Run an agent on a task, score it and publish the episode",
		Long: `Run an agent on a task, score it and publish the episode.

The agent is the command after --, or else the one in the task's agent.json. It
runs in a fresh copy of the subject, and with your rights: this is no sandbox.
The task's test commands always run.

Exit 0: the status is ok. 1: invalid. 2: error, or a refusal with no receipt.`,
		Example: "  evidencekit eval-one my-task --output episodes -- /opt/agent/bin/agent --fast",
		RunE:    f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.request.Output, "output", "", "publish the bundle as `DIR`/episode-…; without it nothing is kept")
	flags.StringVar(&f.request.Platform, "platform", "", "the `OS-ARCH` to seal in the receipt (default unknown-unknown)")
	flags.StringVar(&f.toolchain, "toolchain", "", "a JSON `FILE` with the toolchain's profile and resolved, to seal in the receipt")
	flags.StringVar(&f.agent, "agent", "", "the agent's `PROGRAM`, followed by its arguments if none starts with a dash")
	flags.BoolVar(&f.json, "json", false, "print the receipt")
	return cmd
}

func (f *evalOneFlags) run(cmd *cobra.Command, args []string) error {
	if err := f.readArguments(args, cmd.ArgsLenAtDash()); err != nil {
		return err
	}
	plugins, err := pluginVerifiers(cmd)
	if err != nil {
		return err
	}
	evaluator := evaluate.New(plugins)
	if evaluator.Toolchain, err = readToolchain(f.toolchain); err != nil {
		return err
	}
	result, err := evaluator.Evaluate(cmd.Context(), f.request)
	if err != nil && cmd.Context().Err() != nil {
		return errors.New("interrupted; nothing was published")
	}
	if err != nil {
		return err
	}
	if f.json {
		_, err = cmd.OutOrStdout().Write(canon.Indent(result.Receipt))
	} else {
		err = printEvaluation(cmd.OutOrStdout(), result)
	}
	explainEvaluation(cmd.ErrOrStderr(), result)
	switch status := result.Receipt["status"]; {
	case err != nil || status == "ok":
		return err
	case status == "invalid":
		return exitCode(1)
	}
	return exitCode(2)
}

// readArguments takes the agent from after the dashes, or from --agent and the words that follow it.
func (f *evalOneFlags) readArguments(args []string, dash int) error {
	switch {
	case len(args) == 0 || dash == 0:
		return errors.New("eval-one needs a task directory; `evidencekit task init` starts one")
	case f.agent != "" && dash > 0:
		return errors.New("give the agent after -- or with --agent, not both")
	case f.agent != "":
		f.request.Agent = []string{f.agent}
	case len(args) > 1 && dash != 1:
		return fmt.Errorf("unexpected argument %q: the agent's command goes after --", args[1])
	}
	f.request.Task, f.request.Agent = args[0], append(f.request.Agent, args[1:]...)
	return nil
}

func readToolchain(path string) (canon.Object, error) {
	if path == "" {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("--toolchain: %w", err)
	}
	toolchain, err := task.ParseObject(path, data)
	fields := episode.Fields{File: path, Err: err}
	fields.String(toolchain["profile"], "profile")
	fields.Object(toolchain["resolved"], "resolved")
	if toolchain["profile"] == nil && toolchain["resolved"] == nil {
		fields.Failf("it has neither profile nor resolved")
	}
	return toolchain, fields.Err
}

func printEvaluation(out io.Writer, result evaluate.Result) error {
	receipt, table := result.Receipt, tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "%s\nstatus %s, reward %s\n", receipt["episode_id"], receipt["status"], episode.Show(receipt["reward"]))
	for _, signal := range episode.Keys(result.Evidence) {
		evidence := result.Evidence[signal]
		fmt.Fprintf(table, "  %s\t%s", signal, evidence["state"])
		if reason := canon.Get(evidence, "detail", "reason"); reason != nil {
			fmt.Fprintf(table, ": %s", episode.Show(reason))
		}
		fmt.Fprintln(table)
	}
	return table.Flush()
}

// explainEvaluation says what the receipt does not: why it is not ok, and where the bundle is.
func explainEvaluation(out io.Writer, result evaluate.Result) {
	if result.Unwired != nil {
		fmt.Fprintf(out, "nothing ran and nothing was published: the task requires %s, with no verifier wired "+
			"(tests needs a test_plan; any other needs --verifier SIGNAL=COMMAND)\n", strings.Join(result.Unwired, ", "))
		return
	}
	for _, note := range result.Notes {
		fmt.Fprintln(out, note)
	}
	if count := len(result.Violations); count > 0 {
		fmt.Fprintf(out, "policy violations (%d), which writable_paths does not cover or which could not be inspected: %.200q\n", count, result.Violations[:min(count, 5)])
	}
	switch {
	case result.Dir == "":
		fmt.Fprintln(out, "nothing was published; --output DIR keeps the bundle")
	case result.Reused:
		fmt.Fprintln(out, "already published:", result.Dir)
	default:
		fmt.Fprintln(out, "published:", result.Dir)
	}
}
