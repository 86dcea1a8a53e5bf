package certify

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ConfigName is the config file that is read from the working directory unless another is named.
const ConfigName = "evidencekit.toml"

// ReadConfig reads a config file over the defaults. Its relative paths start at its own folder.
func ReadConfig(path string) (Settings, error) {
	s := Defaults()
	text, err := readText(path)
	if err != nil {
		return s, err
	}
	meta, err := toml.Decode(text, &s)
	switch {
	case meta.IsDefined("impl", "command"):
		err = errors.New("command stands below [impl], which makes it a signal; move it above")
	case meta.Type("command") == "String":
		err = errors.New(`command must be a list of words, such as ["node", "verify.js", "{dir}"]`)
	}
	if err == nil && len(meta.Undecoded()) > 0 {
		err = fmt.Errorf("unknown key %q", meta.Undecoded()[0].String())
	}
	if err == nil {
		err = s.validate()
	}
	if err != nil {
		return s, fmt.Errorf("%s: %w", path, err)
	}
	s.Dir, s.configured = filepath.Dir(path), true
	s.KnownFailures = from(s.Dir, s.KnownFailures)
	return s, nil
}

// from makes a relative path start at dir.
func from(dir, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// readText reads a file that a person wrote, in whichever Unicode encoding its byte order mark names.
func readText(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(data))
	return text, err
}
