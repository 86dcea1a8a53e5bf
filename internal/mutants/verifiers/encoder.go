package verifiers

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"

	"github.com/evidencekit/evidencekit/internal/canon"
	"github.com/evidencekit/evidencekit/internal/reference/verify"
)

// The encoder writes a Number as it is, so these flaws use one for any text of their own making.

func numbers(spell func(text string, value float64, isInt bool) string) Flaw {
	return hashing(func(value any) any {
		number, ok := value.(canon.Number)
		if !ok {
			return value
		}
		f, _ := number.Float()
		_, isInt := number.Int()
		return canon.Number(spell(string(number), f, isInt))
	})
}

func quotingStrings(quote func(string) string) Flaw {
	return hashing(func(value any) any {
		if text, ok := value.(string); ok {
			return canon.Number(quote(text))
		}
		return value
	})
}

func quote(text string) string { return string(canon.Append(nil, text)) }

func sortingKeys(compare func(a, b string) int) Flaw {
	return hashing(func(value any) any {
		object, ok := value.(canon.Object)
		if !ok {
			return value
		}
		var members []string
		for _, key := range slices.SortedFunc(maps.Keys(object), compare) {
			members = append(members, quote(key)+":"+string(canon.Append(nil, object[key])))
		}
		return canon.Number("{" + strings.Join(members, ",") + "}")
	})
}

func asciiOnly(text string) string {
	var out strings.Builder
	for _, unit := range utf16.Encode([]rune(quote(text))) {
		if unit < 0x80 {
			out.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}

func encoderMutants() []Mutant {
	return []Mutant{
		mutant("canonical.numbers", "reads integers as doubles", numbers(func(text string, f float64, isInt bool) string {
			if isInt {
				return strconv.FormatFloat(f, 'f', -1, 64)
			}
			return text
		})),
		mutant("canonical.numbers", "writes one-digit exponents, as Rust does", numbers(func(text string, _ float64, _ bool) string { return strings.Replace(text, "e-0", "e-", 1) })),
		mutant("canonical.numbers", "turns to exponents at 1e21, as JavaScript does", numbers(func(text string, f float64, isInt bool) string {
			if !isInt && f >= 1e16 && f < 1e21 {
				return strconv.FormatFloat(f, 'f', 1, 64)
			}
			return text
		})),
		mutant("canonical.numbers", "loses the sign of zero", numbers(func(text string, f float64, _ bool) string {
			if f == 0 {
				return strings.TrimPrefix(text, "-")
			}
			return text
		})),
		mutant("canonical.strings", "escapes HTML, as encoding/json does", quotingStrings(func(text string) string {
			data, _ := json.Marshal(text)
			return string(data)
		})),
		mutant("canonical.strings", "escapes U+2028, as Go does even with HTML escaping off", quotingStrings(func(text string) string {
			return strings.ReplaceAll(quote(text), "\u2028", `\u2028`)
		})),
		mutant("canonical.strings", "leaves ensure_ascii on", quotingStrings(asciiOnly)),
		mutant("canonical.strings", "writes escapes in upper case", quotingStrings(func(text string) string { return strings.ReplaceAll(quote(text), `\u001f`, `\u001F`) })),
		mutant("canonical.strings", "has no short escape for backspace", quotingStrings(func(text string) string { return strings.ReplaceAll(quote(text), `\b`, `\u0008`) })),
		mutant("canonical.strings", "normalises to NFC", quotingStrings(func(text string) string { return quote(norm.NFC.String(text)) })),
		mutant("canonical.strings", "sorts keys by UTF-16 unit", sortingKeys(func(a, b string) int {
			return slices.Compare(utf16.Encode([]rune(a)), utf16.Encode([]rune(b)))
		})),
		mutant("canonical.strings", "sorts keys as they are quoted", sortingKeys(func(a, b string) int { return strings.Compare(quote(a), quote(b)) })),
		mutant("honest.closes", "sorts keys with localeCompare", sortingKeys(func(a, b string) int { return strings.Compare(strings.ToLower(a)+" "+a, strings.ToLower(b)+" "+b) })),
		mutant("canonical.strings", "puts integer keys first, as a JavaScript object does", sortingKeys(func(a, b string) int {
			index := func(key string) string {
				if n, err := strconv.ParseUint(key, 10, 32); err == nil {
					return fmt.Sprintf("0%010d", n)
				}
				return "1" + key
			}
			return strings.Compare(index(a), index(b))
		})),
		mutant("canonical.strings", "loses __proto__ when it copies an object", hashing(func(value any) any {
			if object, ok := value.(canon.Object); ok {
				delete(object, "__proto__")
			}
			return value
		})),
		mutant("canonical.spellings", "demands that evidence files be spelled as it writes them", also("evidence-files", func(b *verify.Bundle) bool {
			for signal, evidence := range b.Evidence {
				if data, _ := os.ReadFile(b.Dir + "/" + b.Paths["verifiers."+signal]); string(data) != string(canon.Indent(evidence)) {
					return false
				}
			}
			return true
		})),
	}
}
