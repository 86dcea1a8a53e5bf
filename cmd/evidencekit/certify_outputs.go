package main

import (
	"github.com/spf13/cobra"

	"github.com/evidencekit/evidencekit/internal/certify"
)

// certifyOutputs are what a run writes besides its text and JSON reports.
type certifyOutputs struct{}

func (*certifyOutputs) flags(*cobra.Command) {}

// before is called once the cases are chosen, and may still refuse the run.
func (*certifyOutputs) before(*certify.Run) error { return nil }

// after is called with the report, also that of an interrupted run.
func (*certifyOutputs) after(*cobra.Command, *certify.Run, *certify.Report) error { return nil }
