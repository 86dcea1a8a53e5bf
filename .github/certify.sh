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
args+=(--)
add_lines "$COMMAND"

# With nothing to judge, certify would judge its own reference and pass.
if [ -z "$COMMAND" ] && [ ! -f evidencekit.toml ] && [[ $FLAGS != *--config* && $FLAGS != *--url* ]]; then
  echo "::error::Give the action a command, or add an evidencekit.toml."
  exit 2
fi

go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/evidencekit" ./cmd/evidencekit
exec "$RUNNER_TEMP/evidencekit" "${args[@]}"
