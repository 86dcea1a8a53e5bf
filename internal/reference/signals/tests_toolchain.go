package signals

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/proc"
	"github.com/evidencekit/evidencekit/internal/reference/episode"
)

const versionTimeout = 30 * time.Second

// findTools maps each tool of a plan to its executable on our own PATH.
func (p testPlan) findTools() (map[string]string, error) {
	paths := map[string]string{}
	for _, command := range p.commands {
		if command.tool == "" {
			continue
		}
		path, err := exec.LookPath(command.tool)
		if err == nil {
			path, err = filepath.Abs(path)
		}
		if err != nil {
			return nil, fmt.Errorf("the test plan needs %s, which this host lacks: %w", command.tool, err)
		}
		paths[command.tool] = path
	}
	return paths, nil
}

// Toolchain describes, for the execution facts, the tools that the task's test
// plan runs. It is nil if the plan names none or is malformed.
func Toolchain(ctx context.Context, task canon.Object) (canon.Object, error) {
	plan, malformed := readTestPlan(task)
	if malformed != nil {
		return nil, nil
	}
	paths, err := plan.findTools()
	if len(paths) == 0 {
		return nil, err
	}
	resolved := canon.Object{}
	for tool, path := range paths {
		if resolved[tool], err = describeTool(ctx, path); err != nil {
			return nil, fmt.Errorf("the test plan's tool %s: %w", path, err)
		}
	}
	return canon.Object{"profile": pythonHost, "resolved": resolved}, nil
}

func describeTool(ctx context.Context, path string) (canon.Object, error) {
	ctx, cancel := context.WithTimeout(ctx, versionTimeout)
	defer cancel()
	stdout, stderr := proc.Buffer{Limit: 4096}, proc.Buffer{Limit: 4096}
	if _, err := proc.Run(ctx, proc.Spec{Argv: []string{path, "--version"}, Stdout: &stdout, Stderr: &stderr}); err != nil {
		return nil, err
	}
	version, _, _ := bytes.Cut(bytes.TrimSpace(append(stdout.Bytes, stderr.Bytes...)), []byte("\n"))
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	digest, err := episode.Digest(ctx, file)
	return canon.Object{"version": string(bytes.TrimSpace(version)), "executable_digest": digest}, err
}
