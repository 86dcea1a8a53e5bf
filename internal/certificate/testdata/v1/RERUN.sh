#!/usr/bin/env bash
# Proves this folder's claims again. Set EVIDENCEKIT if evidencekit is not on PATH.
set -euo pipefail
# On exit code 1 evidencekit has named the gate itself.
trap '[ "$?" -eq 1 ] || echo "RERUN_RESULT: FAIL evidencekit could not run the gates"; exit 1' ERR
"${EVIDENCEKIT:-evidencekit}" certificate rerun "$(dirname -- "$0")" "$@"
