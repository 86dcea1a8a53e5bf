// Package chainmatch holds Gomega matchers for evidence chains and inclusion proofs.
//
// A matcher takes JSON as bytes or a string, or a value that encoding/json turns
// into it. For anything that is not a chain or a proof at all it returns an
// error, so that a negated matcher cannot pass on garbage.
package chainmatch

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
)

// matcher explains itself with what its last match found.
type matcher struct {
	subject, expected string
	match             func(text []byte) (ok bool, found string, err error)
	found             string
}

func (m *matcher) Match(actual any) (ok bool, err error) {
	text, err := jsonText(actual)
	if err == nil {
		ok, m.found, err = m.match(bytes.TrimPrefix(text, []byte("\uFEFF")))
	}
	if err != nil {
		return false, fmt.Errorf("this %T is not a %s: %w", actual, m.subject, err)
	}
	return ok, nil
}

func (m *matcher) FailureMessage(any) string {
	return fmt.Sprintf("Expected the %s to %s, but %s", m.subject, m.expected, m.found)
}

func (m *matcher) NegatedFailureMessage(any) string {
	return fmt.Sprintf("Expected the %s not to %s, but %s", m.subject, m.expected, m.found)
}

func jsonText(actual any) ([]byte, error) {
	switch value := reflect.ValueOf(actual); {
	case value.Kind() == reflect.String:
		return []byte(value.String()), nil
	case value.Kind() == reflect.Slice && value.Type().Elem().Kind() == reflect.Uint8:
		return value.Bytes(), nil
	}
	return json.Marshal(actual)
}
