package verifiers

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/verify"
)

// decoding lets a lenient reader have the documents that the sound one refuses for the given cause.
func decoding(cause string, lenient func([]byte) (any, error)) Flaw {
	return changing(func(v *verify.Verifier) {
		v.Decode = func(data []byte) (any, error) {
			value, err := canon.Parse(data)
			if err != nil && strings.Contains(err.Error(), cause) {
				return lenient(data)
			}
			return value, err
		}
	})
}

// standardLibrary reads the first value with encoding/json, which takes the last of two keys and repairs Unicode.
func standardLibrary(data []byte) (any, error) {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err := decoder.Decode(&value)
	return everywhere(value, func(leaf any) any {
		if number, ok := leaf.(json.Number); ok {
			return canon.Number(number)
		}
		return leaf
	}), err
}

// rewriting reads a document with what the pattern matches replaced. A string that starts with "raw:" stands for the rest, as it is.
func rewriting(pattern, replacement string) func([]byte) (any, error) {
	return func(data []byte) (any, error) {
		value, err := canon.Parse(regexp.MustCompile(pattern).ReplaceAll(data, []byte(replacement)))
		return everywhere(value, func(leaf any) any {
			if text, ok := leaf.(string); ok && strings.HasPrefix(text, "raw:") {
				return canon.Number(text[len("raw:"):])
			}
			return leaf
		}), err
	}
}

func decoderMutants() []Mutant {
	return []Mutant{
		mutant("json.duplicate-keys", "takes the last of two keys", decoding("duplicate key", standardLibrary)),
		mutant("json.duplicate-keys", "looks for duplicates at the top level only", decoding("duplicate key", func(data []byte) (any, error) {
			if regexp.MustCompile(`(?m)^  "[^"]+": [^{\[\n]*, "|100\.0\n`).Match(data) {
				return nil, errors.New("duplicate key")
			}
			return standardLibrary(data)
		})),
		mutant("json.finite-numbers", "reads NaN, as Python does", decoding("invalid character", rewriting(`NaN`, `"raw:NaN"`))),
		mutant("json.finite-numbers", "lets 1e999 become Infinity", decoding("infinite", rewriting(`1e999`, `"raw:Infinity"`))),
		mutant("json.finite-numbers", "lets 1e999 become null, as JSON.stringify does", decoding("infinite", rewriting(`1e999`, `null`))),
		mutant("json.unicode", "repairs lone surrogates", decoding("surrogate", standardLibrary)),
		mutant("json.unicode", "repairs invalid UTF-8", decoding("UTF-8", standardLibrary)),
		mutant("json.syntax", "stops reading after the first value", decoding("data follows", standardLibrary)),
		mutant("json.syntax", "allows comments", decoding("invalid character", rewriting(`/\*.*?\*/`, ""))),
		mutant("json.syntax", "allows trailing commas", decoding("invalid character", rewriting(`,\s*}`, "}"))),
		mutant("json.deep-nesting", "crashes when its stack overflows", decoding("nested deeper", func([]byte) (any, error) { panic("maximum recursion depth exceeded") })),
		mutant("json.key-case", "matches the receipt's keys in any letter case", after("records", func(b *verify.Bundle) {
			for key, value := range b.Receipt {
				if lower := strings.ToLower(key); lower != key {
					b.Receipt[lower] = value
				}
			}
		})),
	}
}
