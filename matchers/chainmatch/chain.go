package chainmatch

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/onsi/gomega/types"
)

// BeAValidChain succeeds for JSON Lines or a JSON array of records whose hashes
// and links hold under profile evidencekit.chain.v1.
func BeAValidChain() types.GomegaMatcher {
	return chainMatcher("be valid", func(broken *string) bool { return broken == nil })
}

// BeBrokenAt succeeds for a chain whose first broken record has this id.
func BeBrokenAt(id string) types.GomegaMatcher {
	return chainMatcher(fmt.Sprintf("be broken at record %q", id), func(broken *string) bool { return broken != nil && *broken == id })
}

func chainMatcher(expected string, wanted func(brokenID *string) bool) types.GomegaMatcher {
	return &matcher{subject: "chain", expected: expected, match: func(text []byte) (bool, string, error) {
		records, err := parseChain(text)
		if err != nil {
			return false, "", err
		}
		parent := "null"
		for i, r := range records {
			if cause := r.check(parent); cause != nil {
				var id string
				_ = json.Unmarshal(r.fields["id"], &id)
				return wanted(&id), fmt.Sprintf("it is first broken at record %d, %q: %v", i+1, id, cause), nil
			}
			parent = r.field("content_hash")
		}
		return wanted(nil), fmt.Sprintf("all %d of its records verify", len(records)), nil
	}}
}

type record struct {
	text   jsontext.Value
	fields map[string]jsontext.Value
}

func parseChain(text []byte) (records []record, err error) {
	// These two break a record, but do not make the whole something other than a chain.
	lenient := json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var values []jsontext.Value
	if jsontext.Value(text).Kind() == '[' {
		if err := json.Unmarshal(text, &values, lenient); err != nil {
			return nil, err
		}
	} else {
		for line := range bytes.Lines(text) {
			if len(bytes.TrimSpace(line)) > 0 {
				values = append(values, line)
			}
		}
	}
	sealed := false
	for i, value := range values {
		r := record{text: value}
		if json.Unmarshal(value, &r.fields, lenient) != nil || r.fields == nil {
			return nil, fmt.Errorf("record %d is not a JSON object: %.60q", i+1, []byte(value))
		}
		records, sealed = append(records, r), sealed || r.fields["content_hash"] != nil
	}
	if !sealed {
		return nil, errors.New("it holds no record with a content_hash")
	}
	return records, nil
}

// field gives a member in canonical form, and null for one that is absent.
func (r record) field(name string) string {
	value := r.fields[name].Clone()
	if value.Canonicalize() != nil {
		return "null"
	}
	return string(value)
}

func (r record) check(parent string) error {
	if err := checkTokens(r.text); err != nil {
		return err
	}
	unsealed := maps.Clone(r.fields)
	delete(unsealed, "content_hash")
	canonical, err := json.Marshal(unsealed)
	if err == nil {
		err = (*jsontext.Value)(&canonical).Canonicalize()
	}
	switch hash := fmt.Sprintf(`"sha256:%x"`, sha256.Sum256(canonical)); {
	case err != nil:
		return err
	case r.field("content_hash") != hash:
		return fmt.Errorf("its content_hash is %s, and its content hashes to %s", r.field("content_hash"), hash)
	case r.field("parent_hash") != parent:
		return fmt.Errorf("its parent_hash is %s, and should be %s", r.field("parent_hash"), parent)
	}
	return nil
}

// checkTokens refuses duplicate keys, text that is not Unicode and numbers that RFC 8785 may round.
func checkTokens(text []byte) error {
	const limit = 1<<53 - 1
	decoder := jsontext.NewDecoder(bytes.NewReader(text))
	for {
		token, err := decoder.ReadToken()
		if err != nil || decoder.StackDepth() == 0 {
			return err
		}
		if token.Kind() != '0' {
			continue
		}
		rounded, _ := strconv.ParseFloat(token.String(), 64)
		beyond := math.Abs(rounded) > limit
		if math.Abs(rounded) == limit {
			exact, ok := new(big.Rat).SetString(token.String())
			beyond = !ok || exact.Abs(exact).Cmp(big.NewRat(limit, 1)) > 0
		}
		if beyond {
			return fmt.Errorf("the number %.40s lies beyond ±(2^53 − 1)", token.String())
		}
	}
}
