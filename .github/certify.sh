#!/usr/bin/env bash
# The body of the action: builds the kit and runs it with the lines of FLAGS and COMMAND.
set -euo pipefail

args=(certify)
add_lines() {
  while IFS= read -r line; do
    line=${line%$'\r'}
    [ -z "$line" ] || args+=("$line")
  done <<< "$1"
}
add_lines "$FLAGS"
# Even with no command, -- keeps certify from judging its own reference and passing.
args+=(--)
add_lines "$COMMAND"

CGO_ENABLED=0 go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/evidencekit" ./cmd/evidencekit
exec "$RUNNER_TEMP/evidencekit" "${args[@]}"
