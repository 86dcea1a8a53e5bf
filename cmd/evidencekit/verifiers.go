package main

import (
	"github.com/spf13/cobra"

	"github.com/evidencekit/evidencekit/internal/reference/verify"
)

// addVerifierFlags adds the root flags that choose the verifiers.
func addVerifierFlags(*cobra.Command) {}

// newVerifier is the reference verifier as the flags wire it.
func newVerifier(*cobra.Command) (*verify.Verifier, error) { return verify.New(), nil }
