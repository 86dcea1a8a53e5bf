package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/evidencekit/evidencekit/internal/argv"
	"github.com/evidencekit/evidencekit/internal/proc"
	"github.com/evidencekit/evidencekit/internal/reference/task"
)

func taskCommand() *cobra.Command {
	return group("task", "Start a task directory, and seal it after an edit", taskInitCommand(), taskSealCommand())
}

func taskInitCommand() *cobra.Command {
	var starter task.Starter
	var tests []string
	cmd := &cobra.Command{
		Use:   "init DIR --subject PATH",
		Short: "Write a sealed task, with a copy of the subject and a sample agent",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if starter.Subject == "" {
				return errors.New("task init needs --subject PATH, the directory that the agent is to work on")
			}
			for _, test := range tests {
				words, err := argv.Split(test)
				if err != nil {
					return fmt.Errorf("--test: %w", err)
				}
				starter.Tests = append(starter.Tests, words)
			}
			sealed, err := starter.Init(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s\nsubject files: %d\ntry its sample agent: evidencekit eval-one %s --output episodes\n",
				sealed.TaskID, sealed.Files, proc.Quote(args[0]))
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&starter.Subject, "subject", "", "the directory at `PATH` is copied as the subject, less .git")
	flags.StringVar(&starter.Objective, "objective", "Report a finding with citations, and propose a patch.", "the `TEXT` that says what the agent is to do")
	flags.StringArrayVar(&starter.Exclusions, "exclude", nil, "leave out the files whose whole path matches `GLOB`, such as 'build/*' (repeatable)")
	flags.StringArrayVar(&tests, "test", nil, "a `COMMAND` that must exit 0 before and after the patch (repeatable)")
	return cmd
}

func taskSealCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "seal DIR",
		Short: "Recompute a task's digests and ids after an edit",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			sealed, err := task.Seal(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			outcome := "nothing had changed"
			if sealed.Rewritten != nil {
				outcome = "rewrote " + strings.Join(sealed.Rewritten, ", ")
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s\nsubject files: %d\n%s\n", sealed.TaskID, sealed.Files, outcome)
			return nil
		},
	}
}
