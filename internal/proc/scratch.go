package proc

import (
	"context"
	"os"
)

type scratchKey struct{}

// WithScratch names the folder that programs run for ctx get as their TMPDIR,
// so that what a killed program leaves there can be removed.
func WithScratch(ctx context.Context, dir string) context.Context {
	return context.WithValue(ctx, scratchKey{}, dir)
}

// Environ is our own environment, with the TMPDIR of WithScratch and then extra.
func Environ(ctx context.Context, extra ...string) []string {
	env := os.Environ()
	if dir, ok := ctx.Value(scratchKey{}).(string); ok {
		env = append(env, "TMPDIR="+dir)
	}
	return append(env, extra...)
}
