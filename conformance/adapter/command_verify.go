package adapter

import (
	"bytes"
	"context"
	"errors"

	"github.com/go-json-experiment/json/jsontext"
)

// VerifyArgv is `COMMAND verify-episode DIR --json`, or the template with {dir} filled in.
func (c Command) VerifyArgv(dir string) []string {
	return c.argv([]string{"verify-episode", dir, "--json"}, "{dir}", dir)
}

// VerifyEpisode runs VerifyArgv. If no report is printed, the exit code gives the outcome.
func (c Command) VerifyEpisode(ctx context.Context, dir string) (Report, error) {
	out, err := c.run(ctx, c.VerifyArgv(dir), nil)
	if err == nil {
		err = out.crash()
	}
	if err != nil {
		return Report{}, err
	}
	report := Report{Outcome: outcomes[out.code]}
	if !c.ExitCodeOnly && bytes.Contains(out.stdout, []byte(`"outcome"`)) {
		if err := report.UnmarshalJSON(bytes.TrimPrefix(out.stdout, []byte("\uFEFF"))); err != nil {
			if _, notJSON := errors.AsType[*jsontext.SyntacticError](err); notJSON {
				return Report{}, out.errorf("its standard output must be one JSON report and nothing else, but it starts %.60q and ends %q",
					out.stdout, out.stdout[max(len(out.stdout)-30, 0):])
			}
			return Report{}, out.errorf("its report is malformed: %v", err)
		}
		if report.Outcome != outcomes[out.code] {
			return Report{}, out.errorf("its report says %s, but its exit code %d says %s", report.Outcome, out.code, outcomes[out.code])
		}
	}
	report.Stderr = out.stderr
	return report, nil
}
