package adapter

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/proc"
)

// statuses is indexed by exit code.
var statuses = [...]string{"ok", "invalid", "error"}

// EvalOne runs `COMMAND eval-one TASK --json --platform P --output DIR -- AGENT…`,
// or the template with {task}, {output}, {platform} and {agent} filled in. As a
// whole argument {agent} becomes the agent's arguments; inside a longer one it
// becomes their shell-quoted text.
//
// The command prints the receipt and exits by its status, or refuses by printing none and exiting 2.
func (c Command) EvalOne(ctx context.Context, request EvalRequest) (EvalResult, error) {
	out, err := c.run(ctx, c.evalArgv(request), nil)
	if err == nil {
		err = out.crash()
	}
	if err != nil {
		return EvalResult{}, err
	}
	if !bytes.Contains(out.stdout, []byte(`"episode_version"`)) {
		if out.code != 2 {
			return EvalResult{}, out.errorf("it exited with %d and printed no receipt; a refusal exits with 2", out.code)
		}
		return EvalResult{Message: out.stderr}, nil
	}
	receipt, err := canon.Parse(out.stdout)
	if err != nil {
		return EvalResult{}, out.errorf("its standard output must be one JSON receipt and nothing else, but it starts %.60q: %v", out.stdout, err)
	}
	if status := canon.Get(receipt, "status"); status != statuses[out.code] {
		return EvalResult{}, out.errorf("its receipt has the status %v, but its exit code %d says %s", status, out.code, statuses[out.code])
	}
	return EvalResult{Receipt: out.stdout, Message: out.stderr}, nil
}

func (c Command) evalArgv(request EvalRequest) []string {
	fill := strings.NewReplacer("{task}", request.Task, "{output}", request.Output, "{platform}", request.Platform, "{agent}", proc.Quote(request.Agent...))
	var argv []string
	for _, arg := range c.Argv {
		if arg == "{agent}" {
			argv = append(argv, request.Agent...)
		} else {
			argv = append(argv, fill.Replace(arg))
		}
	}
	if !slices.Equal(argv, c.Argv) {
		return argv
	}
	argv = append(argv, "eval-one", request.Task, "--json", "--platform", request.Platform, "--output", request.Output)
	if len(request.Agent) > 0 {
		argv = append(append(argv, "--"), request.Agent...)
	}
	return argv
}
