package packet

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// fenceGate writes out a code block of a Markdown file and compares it with its pinned copies.
type fenceGate struct {
	heading
	Source string `json:"source"`
	// Language and Block choose among several blocks; Block counts from 1.
	Language string   `json:"language"`
	Block    int      `json:"block"`
	Output   string   `json:"output"`
	Copies   []string `json:"copies"`
}

func (g *fenceGate) validate() error {
	switch {
	case len(g.Copies) == 0:
		return errors.New("copies must name at least one file")
	case g.Block < 0:
		return errors.New("block counts from 1")
	case g.Output != "" && !strings.HasPrefix(g.Output, OutputDir+"/"):
		return fmt.Errorf("output must lie in %s/", OutputDir)
	}
	g.Output = cmp.Or(g.Output, OutputDir+"/"+g.Name+".txt")
	return cmp.Or(validPaths("source", g.Source), validPaths("output", g.Output), validPaths("copies", g.Copies...))
}

func (g *fenceGate) static() bool {
	return !isOutput(g.Source) && !slices.ContainsFunc(g.Copies, isOutput)
}

func (g *fenceGate) check(r *run) error {
	source, err := readFile(r.dir, g.Source)
	if err != nil {
		return err
	}
	block, err := g.choose(string(source))
	if err != nil {
		return fmt.Errorf("%q: %w", g.Source, err)
	}
	written := strings.ReplaceAll(block, "\r\n", "\n")
	for _, name := range g.Copies {
		pinned, err := readFile(r.dir, name)
		if err != nil {
			return err
		}
		if string(pinned) != written && string(pinned) != block {
			return fmt.Errorf("the code block of %q differs from %q %s", g.Source, name, firstDifference(written, string(pinned)))
		}
	}
	if r.static {
		return nil
	}
	path := filepath.Join(r.dir, g.Output)
	return cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(written), 0o644))
}

func (g *fenceGate) choose(markdown string) (string, error) {
	blocks, err := fencedBlocks(markdown, g.Language)
	which := "fenced code blocks"
	if g.Language != "" {
		which += " of language " + g.Language
	}
	switch {
	case err != nil:
		return "", err
	case g.Block == 0 && len(blocks) > 1:
		return "", fmt.Errorf("it has %d %s; choose one with language or block", len(blocks), which)
	case max(g.Block, 1) > len(blocks):
		return "", fmt.Errorf("it has %d %s, and the plan asks for number %d", len(blocks), which, max(g.Block, 1))
	}
	return blocks[max(g.Block, 1)-1], nil
}

// fencedBlocks finds CommonMark's top-level fenced code blocks: all, or those of one language.
func fencedBlocks(markdown, language string) ([]string, error) {
	var (
		blocks               []string
		body                 strings.Builder
		fence                string
		wanted               bool
		indent, start, count int
	)
	for line := range strings.Lines(strings.TrimPrefix(markdown, byteOrderMark)) {
		count++
		text := strings.TrimLeft(line, " ")
		spaces := len(line) - len(text)
		marks := ""
		if spaces < 4 && (strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~")) {
			marks = text[:len(text)-len(strings.TrimLeft(text, text[:1]))]
		}
		info := strings.Fields(text[len(marks):])
		switch {
		case fence != "" && strings.HasPrefix(marks, fence) && len(info) == 0:
			if fence = ""; wanted {
				blocks = append(blocks, body.String())
			}
		case fence != "":
			body.WriteString(line[min(spaces, indent):])
		case marks != "" && (marks[0] == '~' || !strings.Contains(text[len(marks):], "`")):
			fence, indent, start = marks, spaces, count
			wanted = language == "" || len(info) > 0 && info[0] == language
			body.Reset()
		}
	}
	if fence != "" {
		return nil, fmt.Errorf("the code block that opens on line %d is never closed", start)
	}
	return blocks, nil
}

// firstDifference names the first line on which two texts part.
func firstDifference(got, pinned string) string {
	a, b := strings.SplitAfter(got, "\n"), strings.SplitAfter(pinned, "\n")
	i := 0
	for i < min(len(a), len(b))-1 && a[i] == b[i] {
		i++
	}
	return fmt.Sprintf("on line %d: got %.200q, pinned %.200q", i+1, a[i], b[i])
}
