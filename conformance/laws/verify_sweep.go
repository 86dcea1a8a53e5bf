package laws

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/evidencekit/evidencekit/fixtures"
	"github.com/evidencekit/evidencekit/internal/canon"
)

// effect is what an edit does to the parsed, normalised values that a bundle seals.
type effect int

const (
	changesSealed effect = iota
	changesNothing
	unspecified
)

// sweep edits every JSON value and every file of one rich bundle.
type sweep struct {
	bundle fixtures.Bundle
	cases  [3][]Case
}

func sweepLaws(w wired) []Law {
	s := sweep{bundle: fixtures.Episode().Binary("logo.bin", "\x89PNG\r\n\x1a\n").Mode("NOTES", 0o755).Weight("lint", 0.125).Cap("lint", "not_applicable", 8.0)}
	files, err := s.bundle.Files(fixtures.Options{Strings: w.strings})
	if err != nil {
		panic(err) // The description asks for no verifier and no capability.
	}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		s.addFile(file)
		if isJSON(file) {
			s.addValue(file, "", fixtures.JSON(files[file]))
		}
	}
	return []Law{{
		ID: "sweep.sealed", Level: Hardened,
		Rule:  "Whichever sealed value or byte is changed, retyped or removed, the bundle is refused.",
		Why:   "Listed cases cover the mistakes that somebody thought of. This covers the one field that nobody did.",
		Cases: s.cases[changesSealed],
	}, {
		ID: "sweep.unsealed", Level: Hardened,
		Rule:  "An edit that leaves every sealed value as it was leaves the bundle closed.",
		Why:   "A verifier that seals more than the format does refuses honest bundles after harmless handling.",
		Cases: s.cases[changesNothing],
	}, {
		ID: "sweep.unspecified", Level: Hardened,
		Rule:  "Where the format is silent, any clean answer will do. A crash or a hang is none.",
		Why:   "Input that nobody specified still arrives, and must not take the verifier down.",
		Cases: s.cases[unspecified],
	}}
}

func isJSON(file string) bool { return strings.HasSuffix(file, ".json") }

func (s *sweep) add(name string, e effect, edit func(seed int64) fixtures.Edit) {
	outcomes := [...][]string{{"mismatch", "unavailable"}, {"closed"}, {"closed", "mismatch", "unavailable"}}
	c := expecting(name, vector{outcomes: outcomes[e], bundle: func(seed int64) fixtures.Bundle { return s.bundle.Alter(edit(seed)) }})
	c.Sampled = true
	s.cases[e] = append(s.cases[e], c)
}

func (s *sweep) addFile(file string) {
	rewrite := func(name string, e effect, words string, change func(text string, seed int64) string) {
		s.add(file+":"+name, e, func(seed int64) fixtures.Edit {
			return fixtures.Rewrite(file, func(text string) string { return change(text, seed) }).As(fmt.Sprintf(words, file))
		})
	}
	// Every file of the bundle ends with LF, which is white space in JSON and a line end in text.
	lastByte, lineEnd := changesSealed, changesSealed
	if isJSON(file) {
		lastByte, lineEnd = changesNothing, changesNothing
	} else if strings.HasPrefix(file, "subject/") && file != "subject/logo.bin" {
		lineEnd = changesNothing
	}
	s.add(file+":remove", changesSealed, func(int64) fixtures.Edit { return fixtures.Remove(file) })
	rewrite("flip", changesSealed, "flipped one bit of %q, chosen by the seed", func(text string, seed int64) string {
		places := sealedBytes(file, text)
		return flipByte(text, places[rand.New(rand.NewPCG(uint64(seed), uint64(len(text)))).IntN(len(places))])
	})
	rewrite("cut-half", changesSealed, "cut %q to half its length", func(text string, _ int64) string { return text[:len(text)/2] })
	rewrite("cut-last", lastByte, "cut the final LF off %q", func(text string, _ int64) string { return text[:len(text)-1] })
	// A patch with a CR keeps its id and may stop applying, which patch.bytes covers.
	if file != patchFile {
		rewrite("last-to-cr", lineEnd, "turned the final LF of %q into CR", func(text string, _ int64) string { return text[:len(text)-1] + "\r" })
	}
}

// sealedBytes lists the offsets at which a flipped bit surely changes a sealed
// value or breaks the file. In JSON, a changed key or created_at might not.
func sealedBytes(file, text string) []int {
	var places []int
	offset := 0
	for line := range strings.Lines(text) {
		start := 0
		if key, _, found := strings.Cut(line, `": `); found && isJSON(file) {
			start = len(key) + len(`": `)
		}
		for i := start; i < len(line) && !strings.Contains(line, `"created_at"`); i++ {
			places = append(places, offset+i)
		}
		offset += len(line)
	}
	return places
}

func (s *sweep) addValue(file string, pointer jsontext.Pointer, value any) {
	at := string(pointer)
	edit := func(how string, build func() fixtures.Edit) {
		s.add(file+":"+at+":"+how, valueEffect(file, at, how), func(int64) fixtures.Edit { return build() })
	}
	edit("change", func() fixtures.Edit { return changeValue(file, at, value) })
	edit("retype", func() fixtures.Edit { return fixtures.Set(file, at, ofAnotherType(value)) })
	if at != "" {
		edit("delete", func() fixtures.Edit { return fixtures.Delete(file, at) })
	}
	switch v := value.(type) {
	case jsonObject:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			s.addValue(file, pointer.AppendToken(key), v[key])
		}
	case []any:
		for i, item := range v {
			s.addValue(file, pointer.AppendToken(strconv.Itoa(i)), item)
		}
	}
}

func changeValue(file, pointer string, value any) fixtures.Edit {
	switch v := value.(type) {
	case jsonObject:
		return fixtures.Set(file, pointer+"/added", "text")
	case []any:
		return fixtures.Set(file, pointer+"/-", "added")
	case string:
		if pointer == "/created_at" {
			return fixtures.Set(file, pointer, "2027-02-03T04:05:06Z")
		}
		return changeText(file, pointer, otherEnding).As(fmt.Sprintf("changed the last character of %s in %s", pointer, file))
	case bool:
		return fixtures.Set(file, pointer, !v)
	case canon.Number:
		if n, isInt := v.Int(); isInt {
			return fixtures.Set(file, pointer, n+1)
		}
		f, _ := v.Float()
		return fixtures.Set(file, pointer, f+1)
	}
	return fixtures.Set(file, pointer, "text")
}

func ofAnotherType(value any) any {
	switch v := value.(type) {
	case jsonObject:
		return []any{"text"}
	case string:
		return 7
	case bool:
		return strconv.FormatBool(v)
	case canon.Number:
		return string(v)
	}
	return jsonObject{}
}

// valueEffect lists the exceptions. Every other value is hashed into some id.
func valueEffect(file, pointer, how string) effect {
	ownID := map[string]string{taskFile: "/task_id", rewardFile: "/reward_id", snapshotFile: "/snapshot_id", traceFile: "/trace_id", findingFile: "/finding_id"}
	switch {
	case how == "delete" && pointer == ownID[file]:
		return changesNothing
	case how == "change" && (file == receiptFile && pointer == "" || file == traceFile && (pointer == "" || pointer == "/events/0")):
		return changesNothing
	case file == manifestFile:
		return manifestEffect(pointer, how)
	}
	return changesSealed
}

// The manifest is in no id. It is held by what it points to, and the format does not say what a gap in it means.
func manifestEffect(pointer, how string) effect {
	defaultable := append(recordMembers(), artifactMembers("")[2:5]...)
	switch {
	case how == "change" && (pointer == "" || pointer == "/created_at"):
		return changesNothing
	case how == "change" && (pointer == "/members" || pointer == "/members/process"):
		return unspecified
	case how != "change" && (pointer == "/created_at" || strings.HasSuffix(pointer, "_truncated")):
		return unspecified
	case how == "delete" && (pointer == "/members/process" || slices.ContainsFunc(defaultable, func(m member) bool { return m.pointer == pointer })):
		return unspecified
	}
	return changesSealed
}
