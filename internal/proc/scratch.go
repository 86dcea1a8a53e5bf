package proc

import (
	"context"
	"os"
)

type scratchKey struct{}

// WithScratch gives the programs run for ctx a TMPDIR, so that what a killed one
// leaves there can be removed. The folder is asked for only when one is run.
func WithScratch(ctx context.Context, dir func() string) context.Context {
	return context.WithValue(ctx, scratchKey{}, dir)
}

// Environ is our own environment, with the TMPDIR of WithScratch and then extra.
func Environ(ctx context.Context, extra ...string) []string {
	env := os.Environ()
	if dir, ok := ctx.Value(scratchKey{}).(func() string); ok {
		env = append(env, "TMPDIR="+dir())
	}
	return append(env, extra...)
}
