package main

import "github.com/spf13/cobra"

func evaluationCommands() []*cobra.Command { return nil }
