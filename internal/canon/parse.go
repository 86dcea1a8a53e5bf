package canon

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// The limits on a document. A parsed value takes far more memory than its text,
// so size alone is no bound; a snapshot of a million files has half of MaxValues.
const (
	MaxDepth  = 128
	MaxValues = 4_000_000
)

// The errors of a document beyond the limits.
var (
	ErrTooDeep = fmt.Errorf("it is nested deeper than the limit of %d levels", MaxDepth)
	ErrTooMany = fmt.Errorf("it holds more than the limit of %d values", MaxValues)
)

type parser struct {
	*jsontext.Decoder
	values int
}

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// Parse reads one strict JSON document, after a byte order mark if there is one.
// Duplicate keys, broken Unicode, NaN, infinities and trailing data are errors.
func Parse(data []byte) (any, error) {
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	dec := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(dec)
	// The maps that we fill find duplicates at no extra cost.
	dec.Reset(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true))
	value, err := parseValue(&parser{Decoder: dec})
	if err == nil && len(bytes.Trim(data[dec.InputOffset():], " \t\r\n")) > 0 {
		err = errors.New("data follows the end of the document")
	}
	if err != nil {
		return nil, located(err, data, dec.InputOffset())
	}
	return value, nil
}

func located(err error, data []byte, offset int64) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		err, offset = syntax.Err, min(syntax.ByteOffset, int64(len(data)))
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("it ends before the JSON value does")
	}
	return fmt.Errorf("line %d: %w", 1+bytes.Count(data[:offset], []byte("\n")), err)
}

func parseValue(dec *parser) (any, error) {
	token, err := dec.ReadToken()
	if err != nil {
		return nil, err
	}
	if dec.StackDepth() > MaxDepth {
		return nil, ErrTooDeep
	}
	if dec.values++; dec.values > MaxValues {
		return nil, ErrTooMany
	}
	switch token.Kind() {
	case '{':
		return parseObject(dec)
	case '[':
		return parseArray(dec)
	case '"':
		return token.String(), nil
	case '0':
		return parseNumber(token.String())
	case 'n':
		return nil, nil
	}
	return token.Bool(), nil
}

func parseObject(dec *parser) (any, error) {
	object := Object{}
	for {
		token, err := dec.ReadToken()
		if err != nil || token.Kind() == '}' {
			return object, err
		}
		key, before := token.String(), len(object)
		if object[key], err = parseValue(dec); err != nil {
			return nil, err
		}
		if len(object) == before {
			return nil, fmt.Errorf("duplicate key %q", key)
		}
	}
}

func parseArray(dec *parser) (any, error) {
	list := []any{}
	for dec.PeekKind() != ']' {
		item, err := parseValue(dec)
		if err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	_, err := dec.ReadToken()
	return list, err
}

func parseNumber(text string) (any, error) {
	if text == "-0" {
		return Number("0"), nil
	}
	if !strings.ContainsAny(text, ".eE") {
		return Number(text), nil
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return nil, fmt.Errorf("the number %.40s is infinite as a float", text)
	}
	return Float(value), nil
}
