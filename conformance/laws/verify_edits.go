package laws

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/fixtures"
	"github.com/evidencekit/evidencekit/internal/canon"
)

// jsonObject is shorthand in the tables.
type jsonObject = map[string]any

// offByOneDigit changes the last character of a string, where a check on a prefix does not look.
func offByOneDigit(file, pointer string) fixtures.Edit {
	return changeText(file, pointer, otherEnding).As(fmt.Sprintf("changed the last digit of %s in %s", pointer, file))
}

func otherEnding(text string) string {
	if strings.HasSuffix(text, "0") {
		return text[:len(text)-1] + "1"
	}
	return text[:max(len(text)-1, 0)] + "0"
}

func changeText(file, pointer string, change func(string) string) fixtures.Edit {
	return fixtures.Change(file, pointer, func(old any) any { return change(old.(string)) })
}

// renameKey gives a key of the object at pointer another name.
func renameKey(file, pointer, from, to string) fixtures.Edit {
	return fixtures.Change(file, pointer, func(old any) any {
		object := old.(jsonObject)
		object[to] = object[from]
		delete(object, from)
		return object
	}).As(fmt.Sprintf("renamed the key %q to %q in %s", from, to, file))
}

// copyKey gives the value of one key of the object at pointer a second key.
func copyKey(file, pointer, from, to string) fixtures.Edit {
	return fixtures.Change(file, pointer, func(old any) any {
		object := old.(jsonObject)
		object[to] = object[from]
		return object
	}).As(fmt.Sprintf("listed %q a second time as %q in %s", from, to, file))
}

func appendText(file, text string) fixtures.Edit {
	return fixtures.Rewrite(file, func(old string) string { return old + text }).As(fmt.Sprintf("appended %q to %q", text, file))
}

func flipByte(text string, at int) string {
	return text[:at] + string([]byte{text[at] ^ 1}) + text[at+1:]
}

func flipLastByte(file string) fixtures.Edit {
	return fixtures.Rewrite(file, func(text string) string { return flipByte(text, len(text)-1) }).As(fmt.Sprintf("flipped a bit in the last byte of %q", file))
}

func lineEnds(file, ending string) fixtures.Edit {
	return fixtures.Rewrite(file, func(text string) string { return strings.ReplaceAll(text, "\n", ending) }).
		As(fmt.Sprintf("turned each LF of %q into %q", file, ending))
}

// reverseKeys writes a JSON file on one line with every object's keys in falling order.
func reverseKeys(file string) fixtures.Edit {
	return fixtures.Rewrite(file, func(text string) string { return reversed(fixtures.JSON(text)) }).As("wrote the keys of " + file + " in reverse order")
}

func reversed(value any) string {
	var items []string
	switch v := value.(type) {
	case jsonObject:
		for _, key := range slices.Backward(slices.Sorted(maps.Keys(v))) {
			items = append(items, reversed(key)+":"+reversed(v[key]))
		}
		return "{" + strings.Join(items, ",") + "}"
	case []any:
		for _, item := range v {
			items = append(items, reversed(item))
		}
		return "[" + strings.Join(items, ",") + "]"
	}
	return string(canon.Append(nil, value))
}

// member is a file that the manifest names.
type member struct{ name, file, pointer string }

// recordMembers are the members without which a bundle cannot be opened.
func recordMembers() []member {
	return []member{
		{"receipt", receiptFile, "/members/receipt"}, {"task", taskFile, "/members/task"}, {"reward", rewardFile, "/members/reward"},
		{"snapshot", snapshotFile, "/members/snapshot"}, {"trace", traceFile, "/members/trace"}, {"subject", "subject", "/members/subject"},
	}
}

func artifactMembers(signal string) []member {
	return []member{
		{"finding", findingFile, "/members/finding"}, {"patch", patchFile, "/members/patch"},
		{"stdout", stdoutFile, "/members/process/stdout"}, {"stderr", stderrFile, "/members/process/stderr"},
		{"violations", violationsFile, "/members/process/policy_violations"}, {"evidence", evidenceFile(signal), "/members/verifiers/" + signal},
	}
}

// moveTo moves the member, and has the manifest name it by the given spelling.
func (m member) moveTo(path, spelling string) []fixtures.Edit {
	return []fixtures.Edit{fixtures.Move(m.file, path), fixtures.Set(manifestFile, m.pointer, spelling)}
}

// linkedOut moves a file or directory beside the bundle and leaves a symlink to it.
func linkedOut(name string) []fixtures.Edit {
	return []fixtures.Edit{fixtures.Move(name, "../outside"), fixtures.Symlink(name, strings.Repeat("../", 1+strings.Count(name, "/"))+"outside")}
}

// longText is longer than the buffers that verifiers read with.
func longText(unit string) string { return strings.Repeat(unit, (1<<20+1<<12)/len(unit)) }
