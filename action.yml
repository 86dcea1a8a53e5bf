name: evidencekit
description: Certify a verifier of AI agents' evidence, and annotate the run with each broken law.
branding:
  icon: check-circle
  color: green
inputs:
  command:
    description: The implementation's program and arguments, one per line. Leave it out to take them from evidencekit.toml.
    default: ""
  flags:
    description: Arguments for `evidencekit certify`, one per line.
    default: ""
  working-directory:
    description: Where the command runs and evidencekit.toml lies.
    default: .
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version: "1.26"
        cache: false
    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      # The inputs travel in the environment, so that no shell ever reads them as code.
      env:
        COMMAND: ${{ inputs.command }}
        FLAGS: ${{ inputs.flags }}
      run: bash "$GITHUB_ACTION_PATH/.github/certify.sh"
