package adapter

import (
	"bytes"
	"context"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Chain gives every job of a command that takes the arguments of `evidencekit
// chain` and `evidencekit replay`. Set to nil those that it lacks.
//
// A template describes one job, so take that job alone from it. Its placeholders
// are {log}, {key}, {checkpoint}, {verifier} and {episode}.
func (c Command) Chain() *Chain {
	return &Chain{
		Append: func(ctx context.Context, log string, records []byte) (ChainReport, error) {
			return c.chainOutput(ctx, c.argv([]string{"chain", "append", log}, "{log}", log), records)
		},
		Verify: func(ctx context.Context, path string) (ChainReport, error) {
			return c.chainReport(ctx, c.argv([]string{"chain", "verify", path, "--json"}, "{log}", path))
		},
		Checkpoint: func(ctx context.Context, log, key string) (ChainReport, error) {
			standard := []string{"chain", "checkpoint", log, "--key", key}
			if _, err := os.Stat(key); err != nil {
				standard = append(standard, "--generate-key")
			}
			return c.chainOutput(ctx, c.argv(standard, "{log}", log, "{key}", key), nil)
		},
		VerifyCheckpoint: func(ctx context.Context, path, checkpoint, key string) (ChainReport, error) {
			standard := []string{"chain", "verify", path, "--checkpoint", checkpoint, "--key", key, "--json"}
			return c.chainReport(ctx, c.argv(standard, "{log}", path, "{checkpoint}", checkpoint, "{key}", key))
		},
		Audit: func(ctx context.Context, path string) (ChainReport, error) {
			return c.chainReport(ctx, c.argv([]string{"replay", "--evidence-dir", path, "--json"}, "{log}", path))
		},
		Regression: func(ctx context.Context, path, verifier string) (ChainReport, error) {
			standard := []string{"replay", "--evidence-dir", path, "--verifier", verifier, "--json"}
			return c.chainReport(ctx, c.argv(standard, "{log}", path, "{verifier}", verifier))
		},
		Curate: func(ctx context.Context, path string) (ChainReport, error) {
			return c.chainOutput(ctx, c.argv([]string{"chain", "curate", path}, "{log}", path), nil)
		},
		CurateEpisode: func(ctx context.Context, path, episode string) (ChainReport, error) {
			return c.chainOutput(ctx, c.argv([]string{"chain", "curate", path, "--episode", episode}, "{log}", path, "{episode}", episode), nil)
		},
	}
}

// chainOutput takes the outcome from the exit code, and standard output as it is.
func (c Command) chainOutput(ctx context.Context, argv []string, stdin []byte) (ChainReport, error) {
	out, err := c.run(ctx, argv, stdin)
	if err == nil {
		err = out.crash()
	}
	if err != nil {
		return ChainReport{}, err
	}
	return ChainReport{Outcome: outcomes[out.code], Output: out.stdout, Stderr: out.stderr}, nil
}

// chainReport also reads the report, if one was printed.
func (c Command) chainReport(ctx context.Context, argv []string) (ChainReport, error) {
	report, err := c.chainOutput(ctx, argv, nil)
	if err != nil || c.ExitCodeOnly || !bytes.Contains(report.Output, []byte(`"outcome"`)) {
		return report, err
	}
	var printed struct {
		OK       *bool   `json:"ok"`
		Outcome  Outcome `json:"outcome"`
		Anchored bool    `json:"anchored"`
		Broken   struct {
			ID string `json:"id"`
		} `json:"broken"`
		Changed []Change `json:"changed"`
	}
	out := output{stderr: report.Stderr}
	switch err := json.Unmarshal(report.Output, &printed, jsontext.AllowInvalidUTF8(true)); {
	case err != nil:
		return ChainReport{}, out.errorf("its standard output must be one JSON report and nothing else, but it starts %.60q: %v", report.Output, err)
	case printed.Outcome != report.Outcome:
		return ChainReport{}, out.errorf("its report says %q, but its exit code says %s", printed.Outcome, report.Outcome)
	case printed.OK != nil && *printed.OK != (report.Outcome == Closed):
		return ChainReport{}, out.errorf(`its report has "ok": %t beside outcome %s`, *printed.OK, report.Outcome)
	}
	report.Detailed, report.Anchored, report.Broken, report.Changed = true, printed.Anchored, printed.Broken.ID, printed.Changed
	return report, nil
}
