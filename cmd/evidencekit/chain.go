package main

import (
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/evidencekit/evidencekit/internal/certify"
	"github.com/evidencekit/evidencekit/internal/reference/chain"
)

func chainCommands() []*cobra.Command {
	return []*cobra.Command{
		group("chain", "Keep and check a hash chain of evidence records",
			chainAppendCommand(), chainVerifyCommand(), chainCheckpointCommand(), chainCurateCommand()),
		replayCommand(),
		serveCommand(),
	}
}

// chainExit ends a command with the code of a chain's outcome.
func chainExit(outcome chain.Outcome) error {
	switch outcome {
	case chain.Closed:
		return nil
	case chain.Mismatch:
		return exitCode(1)
	}
	return exitCode(2)
}

// chainRefusal ends a command whose standard output is for data, because the chain did not close.
func chainRefusal(cmd *cobra.Command, report chain.Report) error {
	printChainReport(cmd.ErrOrStderr(), report)
	return chainExit(report.Outcome)
}

// printChainLine prints one line, whatever the names of a chain's files hold.
func printChainLine(to io.Writer, format string, args ...any) {
	fmt.Fprintln(to, certify.Printable(fmt.Sprintf(format, args...)))
}

func printChainJSON[T any](to io.Writer, report T) error {
	// A file's name need not be Unicode.
	return json.MarshalEncode(jsontext.NewEncoder(to, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true)), report)
}

// countOf writes "1 record" or "2 records".
func countOf[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
