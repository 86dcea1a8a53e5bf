package chain

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxRecordBytes bounds one record, so that a damaged file cannot fill memory.
const MaxRecordBytes = 16 << 20

// maxNumber is the last integer that RFC 8785 tells from its neighbours.
const maxNumber = 1<<53 - 1

var errTooLarge = fmt.Errorf("the record is larger than %d MiB", MaxRecordBytes>>20)

// Canonical gives the RFC 8785 form of a JSON value. It refuses duplicate keys,
// text that is not Unicode and numbers beyond ±(2^53 − 1).
func Canonical(value []byte) (jsontext.Value, error) {
	canonical := jsontext.Value(bytes.Clone(value))
	if err := canonical.Canonicalize(); err != nil {
		return nil, syntaxError(err)
	}
	if mayHoldLargeNumber(canonical) {
		return canonical, checkNumbers(value)
	}
	return canonical, nil
}

func syntaxError(err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("not valid JSON: it ends too early")
	case !ok:
		return err
	case errors.Is(err, jsontext.ErrDuplicateName):
		return fmt.Errorf("the key %.200q appears twice", syntax.JSONPointer)
	case syntax.JSONPointer != "":
		return fmt.Errorf("not valid JSON at %.200q: %w", syntax.JSONPointer, syntax.Err)
	}
	return fmt.Errorf("not valid JSON: %w", syntax.Err)
}

// mayHoldLargeNumber spares most records a second parse: in canonical form, a
// number near or beyond the limit has 16 digits in a row or a positive exponent.
func mayHoldLargeNumber(canonical []byte) bool {
	const run = 16
	// A run that ends at or after i cannot hold the last byte before i that is no digit.
	for i := run - 1; i < len(canonical); {
		digits := 0
		for digits < run && canonical[i-digits]-'0' <= 9 {
			digits++
		}
		if digits == run {
			return true
		}
		i += run - digits
	}
	return bytes.IndexByte(canonical, '+') >= 0 && bytes.Contains(canonical, []byte("e+"))
}

// checkNumbers looks at a valid value's numbers as they were written, before any rounding.
func checkNumbers(value []byte) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value))
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return nil
		}
		if token.Kind() == '0' && beyondLimit(token.String()) {
			return fmt.Errorf("the number %.40s at %.200q lies beyond ±(2^53 − 1); write it as a string", token.String(), decoder.StackPointer())
		}
	}
}

func beyondLimit(number string) bool {
	rounded, _ := strconv.ParseFloat(number, 64)
	if math.Abs(rounded) != maxNumber {
		return math.Abs(rounded) > maxNumber
	}
	exact, ok := new(big.Rat).SetString(number)
	return !ok || exact.Abs(exact).Cmp(big.NewRat(maxNumber, 1)) > 0
}

// member is one name and value of a canonical object, and the bytes that they span.
type member struct {
	// name keeps its quotes.
	name       []byte
	value      jsontext.Value
	start, end int
}

// valueEnd finds the end of the name or inner value that starts at i. Canonical JSON
// is valid and has no white space, so only brackets and strings need following.
func valueEnd(canonical []byte, i int) int {
	for depth := 0; ; i++ {
		switch canonical[i] {
		case '"':
			for i++; canonical[i] != '"'; i++ {
				if canonical[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth < 0 {
				return i
			}
		case ',', ':':
			if depth == 0 {
				return i
			}
		}
	}
}

func eachMember(object []byte, visit func(member)) {
	for start := 1; start < len(object)-1; {
		colon := valueEnd(object, start)
		end := valueEnd(object, colon+1)
		visit(member{object[start:colon], object[colon+1 : end : end], start, end})
		start = end + 1
	}
}

func allStrings(array []byte) bool {
	for start := 1; start < len(array)-1; start = valueEnd(array, start) + 1 {
		if array[start] != '"' {
			return false
		}
	}
	return true
}

// without copies a canonical object, leaving out one of its members.
func without(object []byte, m member) []byte {
	if object[m.end] == ',' {
		m.end++
	} else if object[m.start-1] == ',' {
		m.start--
	}
	return slices.Concat(object[:m.start], object[m.end:])
}

// with copies a compact object, adding a member at its end.
func with(object []byte, name, value string) []byte {
	added := `,"` + name + `":` + value + "}"
	if len(object) == len("{}") {
		added = added[1:]
	}
	return slices.Concat(object[:len(object)-1], []byte(added))
}
