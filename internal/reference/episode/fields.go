package episode

import (
	"fmt"
	"slices"

	"github.com/evidencekit/evidencekit/internal/canon"
)

// Fields reads typed values out of a document and remembers the first that had
// another type. A value that is absent or null reads as empty, unless it is required.
type Fields struct {
	// File names the document in errors.
	File string
	Err  error
}

// Failf records an error unless there is one already.
func (f *Fields) Failf(format string, args ...any) {
	if f.Err == nil {
		f.Err = fmt.Errorf("%s: %w", f.File, fmt.Errorf(format, args...))
	}
}

func typed[T any](f *Fields, value any, name, want string) T {
	v, ok := value.(T)
	if !ok && value != nil {
		f.Failf("%s is %s, not %s", name, Show(value), want)
	}
	return v
}

// Required passes a value on, and records an error if it is absent or null.
func (f *Fields) Required(value any, name string) any {
	if value == nil {
		f.Failf("%s is missing", name)
	}
	return value
}

// Object reads an object.
func (f *Fields) Object(value any, name string) canon.Object {
	return typed[canon.Object](f, value, name, "an object")
}

// List reads an array.
func (f *Fields) List(value any, name string) []any { return typed[[]any](f, value, name, "a list") }

// String reads a string.
func (f *Fields) String(value any, name string) string {
	return typed[string](f, value, name, "a string")
}

// Bool reads a boolean.
func (f *Fields) Bool(value any, name string) bool {
	return typed[bool](f, value, name, "true or false")
}

// Strings reads an array of strings.
func (f *Fields) Strings(value any, name string) []string {
	list := f.List(value, name)
	items := make([]string, len(list))
	for i, item := range list {
		items[i] = f.String(f.Required(item, "an entry of "+name), "an entry of "+name)
	}
	return items
}

// Float reads a number that must be there.
func (f *Fields) Float(value any, name string) float64 {
	number, ok := typed[canon.Number](f, f.Required(value, name), name, "a number").Float()
	if !ok {
		f.Failf("%s is too large", name)
	}
	return number
}

// Ints reads an array of integers, or gives fallback if it is absent.
func (f *Fields) Ints(value any, name string, fallback ...int) []int {
	if value == nil {
		return fallback
	}
	items := []int{}
	for _, item := range f.List(value, name) {
		number, isNumber := item.(canon.Number)
		n, isInt := number.Int()
		if !isNumber || !isInt || canon.Int(n) != number {
			f.Failf("%s holds %s, not a machine integer", name, Show(item))
		}
		items = append(items, n)
	}
	return items
}

// Show writes a value for a message, cut short if it is long.
func Show(value any) string {
	text := string(canon.Append(nil, value))
	if short := fmt.Sprintf("%.100s", text); short != text {
		return short + "…"
	}
	return text
}

// Keys lists a map's keys in order.
func Keys[V any](m map[string]V) []string {
	keys := make([]string, 0, len(m))
	for key := range m {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return keys
}
