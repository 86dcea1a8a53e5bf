package replay

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/evidencekit/evidencekit/internal/argv"
	"github.com/evidencekit/evidencekit/internal/proc"
	"github.com/evidencekit/evidencekit/internal/reference/chain"
)

const (
	outputLimit = 16 << 20
	stderrShown = 300
)

// Command makes a verifier of `ID@VERSION=COMMAND`. The command reads a record's
// input on its standard input, prints {"verdict": …, "score": …} and exits 0.
func Command(spec string, timeout time.Duration) (Verifier, error) {
	name, command, _ := strings.Cut(spec, "=")
	at := strings.LastIndex(name, "@")
	if at <= 0 || at == len(name)-1 || command == "" {
		return Verifier{}, fmt.Errorf("%q is not of the form ID@VERSION=COMMAND", spec)
	}
	words, err := argv.Split(command)
	if err == nil {
		_, err = exec.LookPath(words[0])
	}
	if err != nil {
		return Verifier{}, fmt.Errorf("verifier %s: %w", name, err)
	}
	return Verifier{ID: name[:at], Version: name[at+1:], Judge: func(ctx context.Context, input, truth Object) (Judgement, error) {
		judgement, err := run(ctx, words, timeout, input, truth)
		if err != nil {
			err = fmt.Errorf("verifier %s: %w", name, err)
		}
		return judgement, err
	}}, nil
}

func run(ctx context.Context, words []string, timeout time.Duration, input, truth Object) (Judgement, error) {
	var err error
	if input["ground_truth"], err = json.Marshal(truth, json.Deterministic(true)); err != nil {
		return Judgement{}, err
	}
	stdin, err := json.Marshal(input, json.Deterministic(true))
	if err != nil {
		return Judgement{}, err
	}
	running, stop := context.WithTimeout(ctx, timeout)
	defer stop()
	stdout, stderr := proc.Buffer{Limit: outputLimit, Full: stop}, proc.Buffer{Limit: outputLimit}
	result, err := proc.Run(running, proc.Spec{Argv: words, Stdin: bytes.NewReader(append(stdin, '\n')), Stdout: &stdout, Stderr: &stderr})
	switch {
	case err != nil:
		return Judgement{}, err
	case ctx.Err() != nil:
		return Judgement{}, ctx.Err()
	case stdout.Truncated:
		return Judgement{}, fmt.Errorf("it printed more than %d MiB", outputLimit>>20)
	case result.Stopped:
		return Judgement{}, fmt.Errorf("it gave no answer within %s", timeout)
	case result.ExitCode != 0:
		last := bytes.TrimSpace(stderr.Bytes)
		return Judgement{}, fmt.Errorf("it exited with code %d: %q", result.ExitCode, last[max(0, len(last)-stderrShown):])
	}
	return parseAnswer(stdout.Bytes)
}

func parseAnswer(stdout []byte) (Judgement, error) {
	var answer struct {
		Verdict chain.Verdict `json:"verdict"`
		Score   *float64      `json:"score"`
	}
	if json.Unmarshal(stdout, &answer) != nil || !answer.Verdict.Valid() || answer.Score == nil || *answer.Score < 0 || *answer.Score > 1 {
		return Judgement{}, fmt.Errorf("it must print one JSON object with a verdict (%s, %s, %s or %s) and a score from 0 to 1, but printed %.100q",
			chain.Pass, chain.Fail, chain.Error, chain.Unverifiable, stdout)
	}
	return Judgement{answer.Verdict, *answer.Score}, nil
}
