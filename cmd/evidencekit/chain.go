package main

import "github.com/spf13/cobra"

func chainCommands() []*cobra.Command { return nil }
