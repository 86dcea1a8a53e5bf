package canon

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// bytesPerFile is about what a path and its digest take.
const bytesPerFile = 112

// Append appends the canonical form of value to dst.
func Append(dst []byte, value any) []byte { return appendValue(dst, value, -1) }

// Indent is the form in which documents are stored: the canonical one, laid out for people.
func Indent(value any) []byte { return append(appendValue(make([]byte, 0, 1024), value, 0), '\n') }

// appendValue lays the value out at the given depth, or not at all if that is negative.
func appendValue(dst []byte, value any, depth int) []byte {
	inner := depth
	if depth >= 0 {
		inner++
	}
	switch v := value.(type) {
	case nil:
		return append(dst, "null"...)
	case bool:
		return strconv.AppendBool(dst, v)
	case Number:
		return append(dst, v...)
	case string:
		return appendString(dst, v)
	case []any:
		if len(v) == 0 {
			return append(dst, "[]"...)
		}
		separator := byte('[')
		for _, item := range v {
			dst = appendValue(newline(append(dst, separator), inner), item, inner)
			separator = ','
		}
		return append(newline(dst, depth), ']')
	case Object:
		if len(v) == 0 {
			return append(dst, "{}"...)
		}
		var few [16]string
		keys := few[:0]
		if len(v) > len(few) {
			// A large object is a snapshot's files. Growing step by step would touch five times the memory.
			keys, dst = make([]string, 0, len(v)), slices.Grow(dst, len(v)*bytesPerFile)
		}
		for key := range v {
			keys = append(keys, key)
		}
		slices.Sort(keys)
		separator := byte('{')
		for _, key := range keys {
			dst = append(appendString(newline(append(dst, separator), inner), key), ':')
			if depth >= 0 {
				dst = append(dst, ' ')
			}
			dst = appendValue(dst, v[key], inner)
			separator = ','
		}
		return append(newline(dst, depth), '}')
	}
	panic(fmt.Sprintf("canon: %T is not a JSON value", value))
}

func appendString(dst []byte, text string) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // Invalid UTF-8 becomes U+FFFD; Parse lets none in.
	return dst
}

func newline(dst []byte, depth int) []byte {
	if depth < 0 {
		return dst
	}
	dst = append(dst, '\n')
	for range depth {
		dst = append(dst, "  "...)
	}
	return dst
}
