package packet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Script is a RERUN.sh that hands its folder and its arguments to an evidencekit command.
func Script(command string) []byte {
	return []byte(`#!/usr/bin/env bash
# Proves this folder's claims again. Set EVIDENCEKIT if evidencekit is not on PATH.
set -euo pipefail
# On exit code 1 evidencekit has named the gate itself.
trap '[ "$?" -eq 1 ] || echo "RERUN_RESULT: FAIL evidencekit could not run the gates"; exit 1' ERR
"${EVIDENCEKIT:-evidencekit}" ` + command + ` "$(dirname -- "$0")" "$@"
`)
}

// Init makes a folder, new or not, into an unsealed packet that requires the files that it holds.
func Init(ctx context.Context, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, name := range []string{ManifestFile, ScriptFile, HashFile, OutputDir} {
		if _, err := os.Lstat(filepath.Join(dir, name)); !errors.Is(err, fs.ErrNotExist) {
			return cmp.Or(err, fmt.Errorf("%s already exists, and a packet would overwrite it; move it away first", filepath.Join(dir, name)))
		}
	}
	dir, err := resolve(dir)
	if err != nil {
		return err
	}
	tree, err := hashTree(ctx, dir)
	if err != nil {
		return fmt.Errorf("this folder cannot be a packet: %w", err)
	}
	// A name that JSON cannot hold is still bound by the hash manifest.
	required := slices.DeleteFunc(tree.paths(), func(name string) bool { return !utf8.ValidString(name) })
	return Start(dir, Script("packet rerun"), required, "complete", "checksum", "authority")
}

// Start writes a script, and a manifest whose gates are of kinds that take no settings. It overwrites nothing.
func Start(dir string, script []byte, required []string, kinds ...string) error {
	type gates struct {
		RequiredFiles []string  `json:"required_files"`
		Gates         []heading `json:"gates"`
	}
	declared := struct {
		Format      string            `json:"manifest_format"`
		Plan        gates             `json:"plan"`
		Explanatory map[string]string `json:"explanatory"`
	}{Format: Format, Plan: gates{RequiredFiles: required}}
	for _, kind := range kinds {
		declared.Plan.Gates = append(declared.Plan.Gates, heading{Name: kind, Kind: kind})
	}
	text, err := json.Marshal(declared, jsontext.WithIndent("  "))
	if err == nil {
		err = createFile(filepath.Join(dir, ManifestFile), append(text, '\n'), 0o644)
	}
	if err != nil {
		return err
	}
	return createFile(filepath.Join(dir, ScriptFile), script, 0o755)
}

func createFile(path string, content []byte, mode fs.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return cmp.Or(err, file.Close())
}
