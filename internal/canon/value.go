// Package canon is the episode format's canonical JSON and the ids made from it.
//
// Unknown keys are hashed too, so documents stay generic: a value is nil, a bool,
// a string, a Number, a []any or an Object.
package canon

import (
	"math"
	"strconv"
	"strings"
)

// Object is a JSON object.
type Object = map[string]any

// Number is a JSON number in its canonical spelling, which tells 1 from 1.0.
type Number string

// Int is n as a JSON integer.
func Int(n int) Number { return Number(strconv.Itoa(n)) }

// Float is a finite f as a JSON float.
func Float(f float64) Number {
	if size := math.Abs(f); size != 0 && (size < 1e-4 || size >= 1e16) {
		return Number(strconv.FormatFloat(f, 'e', -1, 64))
	}
	text := strconv.FormatFloat(f, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return Number(text)
}

// Int returns an integer's value, clamped to the range of int. It is false for a float.
func (n Number) Int() (int, bool) {
	if strings.ContainsAny(string(n), ".e") {
		return 0, false
	}
	value, _ := strconv.Atoi(string(n))
	return value, true
}

// Float returns the nearest float64. It is false for an integer beyond their range.
func (n Number) Float() (float64, bool) {
	value, err := strconv.ParseFloat(string(n), 64)
	return value, err == nil
}

// Get follows keys through nested objects, and gives nil where they lead nowhere.
func Get(value any, keys ...string) any {
	for _, key := range keys {
		object, _ := value.(Object)
		value = object[key]
	}
	return value
}

// List makes a JSON array of strings.
func List(items ...string) []any {
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = item
	}
	return list
}

// Nullable is text, or null if it is empty.
func Nullable(text string) any {
	if text == "" {
		return nil
	}
	return text
}
