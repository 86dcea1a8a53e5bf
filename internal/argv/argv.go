// Package argv reads a command that was given as one string.
package argv

import (
	"errors"
	"fmt"

	"github.com/mattn/go-shellwords"
)

// Split follows a shell's quoting, and expands nothing.
func Split(command string) ([]string, error) {
	parser := &shellwords.Parser{}
	words, err := parser.Parse(command)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the command %q has an unclosed quote or a bare parenthesis", command)
	// The parser stops at these, and would drop the rest without a word.
	case parser.Position >= 0:
		return nil, fmt.Errorf("the command %q holds one of ; & | < >, but no shell runs it; quote that, or use sh -c", command)
	case len(words) == 0:
		return nil, errors.New("the command is empty")
	}
	return words, nil
}
