package signals

import (
	"cmp"
	"time"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
	"github.com/evidencekit/evidencekit/internal/reference/launch"
)

const (
	planV2     = "traaviis.test-plan.v2"
	pythonHost = "residency.python-host.v1"
)

type testPlan struct {
	env      []string
	commands []testCommand
}

type testCommand struct {
	id string
	// tool is set under a v2 plan, and is then argv[0].
	tool    string
	argv    []string
	cwd     string
	timeout *time.Duration
	// expected holds the allowed exit codes, by phase.
	expected map[string][]int
}

// HasTestPlan reports whether the task has a test plan, well formed or not.
func HasTestPlan(task canon.Object) bool {
	_, ok := task["test_plan"].(canon.Object)
	return ok
}

// CheckTestPlan says what is wrong with the task's test plan, if it has one.
func CheckTestPlan(task canon.Object) error {
	if task["test_plan"] == nil {
		return nil
	}
	plan, err := readTestPlan(task)
	for _, command := range plan.commands {
		_, unsafe := command.dir()
		err = cmp.Or(err, unsafe)
	}
	return err
}

func readTestPlan(task canon.Object) (testPlan, error) {
	f := &episode.Fields{File: "test_plan"}
	source := f.Object(task["test_plan"], "it")
	plan := testPlan{env: launch.ReadPolicy(f, f.Object(source["run_policy"], "run_policy"), "run_policy")}
	v2 := source["test_plan_version"] == planV2
	if profile := source["toolchain_profile"]; v2 && profile != pythonHost {
		f.Failf("toolchain_profile is %s, and only %q is known", episode.Show(profile), pythonHost)
	}
	for _, item := range f.List(source["commands"], "commands") {
		plan.commands = append(plan.commands, readTestCommand(f, f.Object(item, "a command"), v2))
	}
	if len(plan.commands) == 0 {
		f.Failf("it has no commands")
	}
	return plan, f.Err
}

func readTestCommand(f *episode.Fields, source canon.Object, v2 bool) testCommand {
	command := testCommand{
		cwd:      ".",
		timeout:  launch.ReadTimeout(f, source["timeout_seconds"], "a command's timeout_seconds"),
		expected: map[string][]int{"baseline": {0}, "patched": {0}},
	}
	if source["cwd"] != nil {
		command.cwd = f.String(source["cwd"], "a command's cwd")
	}
	identity := canon.Object{"cwd": command.cwd}
	if v2 {
		if command.tool = f.String(source["tool"], "a command's tool"); command.tool != "python3" && command.tool != "python" {
			f.Failf("a command's tool is %s, but %s admits only python3 and python", episode.Show(source["tool"]), pythonHost)
		}
		args := launch.ReadArguments(f, source["args"], "a command's args")
		command.argv, identity["tool"], identity["args"] = append([]string{command.tool}, args...), command.tool, canon.List(args...)
		for _, phase := range []string{"baseline", "patched"} {
			name := phase + ".allowed_exit_codes"
			if command.expected[phase] = f.Ints(f.Object(source[phase], phase)["allowed_exit_codes"], name, 0); len(command.expected[phase]) == 0 {
				f.Failf("%s is empty", name)
			}
		}
	} else {
		if command.argv = launch.ReadArguments(f, source["argv"], "a command's argv"); len(command.argv) == 0 {
			f.Failf("a command has no argv")
		}
		identity["argv"] = canon.List(launch.Shorten(command.argv)...)
	}
	command.id = canon.Encoder(canon.Append).ID("cmd", identity)
	return command
}

// dir is where the command runs, below the copy's root.
func (c testCommand) dir() (string, error) {
	if c.cwd == "" || c.cwd == "." {
		return ".", nil
	}
	return episode.SafePath(c.cwd)
}
