package bench

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"

	"github.com/evidencekit/evidencekit/fixtures"
)

// build writes one bundle whose subject has that many more text files of that size.
func (b *Bench) build(name string, files, size int) (string, error) {
	// Each file is another window on one text, so they all differ and take no memory.
	text, subject := sourceText(size+files), map[string]string{}
	for i := range files {
		subject[fmt.Sprintf("src/%03d/file%d.txt", i/100, i)] = text[i : i+size]
	}
	folder := filepath.Join(b.Dir, name)
	if err := os.Mkdir(folder, 0o755); err != nil {
		return "", err
	}
	bundle := fixtures.Episode().Subject(subject)
	built, err := bundle.Build(folder, fixtures.Options{Strings: b.Strings})
	return built.Dir, err
}

// buildMany writes a folder of small bundles, each with its own content and id.
func (b *Bench) buildMany(ctx context.Context, name string, count int) (string, error) {
	parent := filepath.Join(b.Dir, name)
	if err := os.Mkdir(parent, 0o755); err != nil {
		return "", err
	}
	for i := 0; i < count && ctx.Err() == nil; i++ {
		built, err := fixtures.Episode().Build(parent, fixtures.Options{Strings: b.Strings, Seed: int64(i)})
		if err == nil {
			err = os.Rename(built.Dir, filepath.Join(parent, strconv.Itoa(i)))
		}
		if err != nil {
			return "", err
		}
	}
	return parent, ctx.Err()
}

// sourceText is ASCII in lines of about 60 characters, like source code.
func sourceText(size int) string {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOP0123456789 (){};=., \t\n"
	text := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(text)
	for i, random := range text {
		text[i] = alphabet[int(random)%len(alphabet)]
	}
	return string(text)
}
