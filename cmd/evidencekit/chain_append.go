package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/evidencekit/evidencekit/internal/reference/chain"
)

func chainAppendCommand() *cobra.Command {
	var stream bool
	cmd := &cobra.Command{
		Use:   "append LOG",
		Short: "Seal the records on standard input onto a log",
		Long: `Seal the records on standard input, one JSON object a line, onto LOG, which is created if need be.
A missing id or timestamp is filled in. Each record's id and content_hash are printed once it is on disk.
If any record is refused, none is appended, unless --stream is given.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			log := chain.Log{Path: args[0], SetAside: func(file string) {
				fmt.Fprintf(cmd.ErrOrStderr(), "the last line of %s was torn, and is set aside in %s\n", args[0], file)
			}}
			return appendRecords(cmd.Context(), log, cmd.InOrStdin(), cmd.OutOrStdout(), stream)
		},
	}
	cmd.Flags().BoolVar(&stream, "stream", false, "append and acknowledge each record as it arrives")
	return cmd
}

func appendRecords(ctx context.Context, log chain.Log, in io.Reader, out io.Writer, stream bool) error {
	// A read of standard input cannot be cancelled, but one of this pipe can.
	records, feed := io.Pipe()
	go func() {
		_, err := io.Copy(feed, in)
		feed.CloseWithError(err)
	}()
	defer context.AfterFunc(ctx, func() { feed.CloseWithError(errors.New("interrupted")) })()

	var (
		drafts   []chain.Draft
		appended int
	)
	flush := func() error {
		receipts, err := log.Append(ctx, drafts...)
		if err != nil {
			return err
		}
		drafts, appended = nil, appended+len(receipts)
		return acknowledge(out, receipts)
	}
	for draft, err := range chain.Drafts(records, "standard input") {
		if drafts = append(drafts, draft); err == nil && stream {
			err = flush()
		}
		if err != nil {
			return fmt.Errorf("%w (%s appended)", err, countOf(appended, "record"))
		}
	}
	if len(drafts) > 0 {
		return flush()
	}
	if appended == 0 {
		return errors.New("standard input holds no records")
	}
	return nil
}

func acknowledge(to io.Writer, receipts []chain.Receipt) error {
	out := bufio.NewWriter(to)
	encoder := jsontext.NewEncoder(out)
	for _, receipt := range receipts {
		if json.MarshalEncode(encoder, receipt) != nil {
			break // Flush reports the failed write.
		}
	}
	if err := out.Flush(); err != nil {
		return fmt.Errorf("the records are in the log, but their hashes could not be printed: %w", err)
	}
	return nil
}
