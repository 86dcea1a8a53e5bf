package chain

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Verdict is what a verifier concluded.
type Verdict string

// The verdicts.
const (
	Pass         Verdict = "PASS"
	Fail         Verdict = "FAIL"
	Error        Verdict = "ERROR"
	Unverifiable Verdict = "UNVERIFIABLE"
)

// Valid reports whether v is one of the four.
func (v Verdict) Valid() bool { return v == Pass || v == Fail || v == Error || v == Unverifiable }

// Record is a sealed record. Its JSON values are in canonical form, and nil where absent.
type Record struct {
	Place
	Hash, Parent Hash

	VerifierID, VerifierVersion, Timestamp, EpisodeID string

	Verdict Verdict
	Score   float64

	// Completions, GroundTruth and Prompt are members of Input, and Result is one of Evidence.
	Input, Completions, GroundTruth, Prompt, Evidence, Result jsontext.Value
	// JSON is the whole record, unknown fields included.
	JSON jsontext.Value
	// Span is where a Log holds it.
	Span Span
}

// Span is a range of a file's bytes.
type Span struct{ Offset, Length int64 }

// Place names a record for the person who has to find it.
type Place struct {
	File string `json:"file"`
	Line int64  `json:"line"`
	// ID is the record's label, or empty if that could not be read.
	ID string `json:"id"`
}

func (p Place) String() string {
	if p.ID == "" {
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d: record %.200q", p.File, p.Line, p.ID)
}

// fields are the members of a record that the format names.
type fields struct {
	id, verifierID, verifierVersion, timestamp, episodeID member
	input, evidence, verdict, score, parent, hash         member
}

// split puts a record into canonical form and finds its fields.
func split(raw []byte) (canonical jsontext.Value, f fields, err error) {
	if len(raw) > MaxRecordBytes {
		return nil, f, errTooLarge
	}
	if canonical, err = Canonical(raw); err != nil {
		return nil, f, err
	}
	if canonical.Kind() != '{' {
		return nil, f, fmt.Errorf("a record must be a JSON object, not %.40s", canonical)
	}
	eachMember(canonical, func(m member) {
		switch string(m.name) {
		case `"id"`:
			f.id = m
		case `"verifier_id"`:
			f.verifierID = m
		case `"verifier_version"`:
			f.verifierVersion = m
		case `"timestamp"`:
			f.timestamp = m
		case `"episode_id"`:
			f.episodeID = m
		case `"input"`:
			f.input = m
		case `"evidence"`:
			f.evidence = m
		case `"verdict"`:
			f.verdict = m
		case `"score"`:
			f.score = m
		case `"parent_hash"`:
			f.parent = m
		case `"content_hash"`:
			f.hash = m
		}
	})
	return canonical, f, nil
}

// parse reads a sealed record and checks it against its own hash.
func (p Parts) parse(raw []byte, r *Record) error {
	canonical, f, err := split(raw)
	if err != nil {
		r.ID = label(raw)
		return err
	}
	r.JSON = canonical
	var hashErr, parentErr error
	r.Hash, hashErr = declaredHash("content_hash", f.hash.value)
	if !absent(f.parent.value) {
		r.Parent, parentErr = declaredHash("parent_hash", f.parent.value)
	}
	if err := cmp.Or(r.fill(f), hashErr, parentErr); err != nil {
		return err
	}
	return p.content(r, p.digest(without(canonical, f.hash)))
}

// fill reads every field but the two hashes, and gives the first that is of the wrong form.
func (r *Record) fill(f fields) (err error) {
	need := func(ok bool, name, form string, value jsontext.Value) bool {
		if !ok && err == nil {
			err = wrongField(name, form, value)
		}
		return ok
	}
	text := func(name string, value jsontext.Value) string {
		need(value.Kind() == '"', name, "a string", value)
		return unquote(value)
	}
	r.ID = text("id", f.id.value)
	r.VerifierID = text("verifier_id", f.verifierID.value)
	r.VerifierVersion = text("verifier_version", f.verifierVersion.value)
	r.Timestamp, r.Verdict = unquote(f.timestamp.value), Verdict(unquote(f.verdict.value))
	r.Input, r.Evidence = f.input.value, f.evidence.value
	need(isTime(r.Timestamp), "timestamp", "an RFC 3339 time with its offset, such as 2026-01-31T09:30:00Z", f.timestamp.value)
	need(r.Verdict.Valid(), "verdict", "PASS, FAIL, ERROR or UNVERIFIABLE", f.verdict.value)
	r.Score, _ = strconv.ParseFloat(string(f.score.value), 64)
	need(f.score.value.Kind() == '0' && r.Score >= 0 && r.Score <= 1, "score", "a number from 0 to 1", f.score.value)
	if !absent(f.episodeID.value) {
		r.EpisodeID = text("episode_id", f.episodeID.value)
	}
	if need(f.input.value.Kind() == '{', "input", "an object with completions and ground_truth", f.input.value) {
		eachMember(f.input.value, r.fillInput)
		need(r.Completions.Kind() == '[' && allStrings(r.Completions), "input.completions", "a list of strings", r.Completions)
		need(r.GroundTruth.Kind() == '{', "input.ground_truth", "an object", r.GroundTruth)
	}
	if need(r.Evidence.Kind() == '{', "evidence", "an object with query and result", r.Evidence) {
		eachMember(r.Evidence, func(m member) {
			if string(m.name) == `"result"` && !absent(m.value) {
				r.Result = m.value
				need(m.value.Kind() == '{', "evidence.result", "an object or null", m.value)
			}
		})
	}
	return err
}

func (r *Record) fillInput(m member) {
	switch string(m.name) {
	case `"completions"`:
		r.Completions = m.value
	case `"ground_truth"`:
		r.GroundTruth = m.value
	case `"prompt"`:
		if !absent(m.value) {
			r.Prompt = m.value
		}
	}
}

func wrongField(name, form string, value jsontext.Value) error {
	if value == nil {
		return fmt.Errorf("%s is missing; it must be %s", name, form)
	}
	return fmt.Errorf("%s must be %s, not %.80s", name, form, value)
}

func absent(value jsontext.Value) bool { return value == nil || value.Kind() == 'n' }

// unquote gives a JSON string's text, and "" for any other value.
func unquote(value jsontext.Value) string {
	if value.Kind() != '"' {
		return ""
	}
	if bytes.IndexByte(value, '\\') < 0 {
		return string(value[1 : len(value)-1])
	}
	text, _ := jsontext.AppendUnquote(nil, value)
	return string(text)
}

func declaredHash(name string, value jsontext.Value) (Hash, error) {
	text := unquote(value)
	h, ok := ParseHash(text)
	if !ok || !strings.HasPrefix(text, hashPrefix) || strings.ContainsAny(text, "ABCDEF") {
		return Hash{}, wrongField(name, `"sha256:" and 64 lower-case hex digits`, value)
	}
	if h == (Hash{}) {
		return h, errors.New(name + " is all zeros, which is no record's hash; a first record's parent_hash is null")
	}
	return h, nil
}

// isTime allows what RFC 3339 does and the time package does not: lower case and a leap second.
// It refuses what only that package allows: a one-digit hour, a decimal comma and an offset beyond 23:59.
func isTime(text string) bool {
	const seconds = len("2006-01-02T15:04")
	if len(text) <= seconds || text[seconds] != ':' || strings.Contains(text, ",") {
		return false
	}
	if offset := text[len(text)-len("+07:00"):]; (offset[0] == '+' || offset[0] == '-') && (offset[1:3] > "23" || offset[4:] > "59") {
		return false
	}
	if strings.HasPrefix(text[seconds:], ":60") {
		text = text[:seconds] + ":59" + text[seconds+3:]
	}
	_, err := time.Parse(time.RFC3339, strings.ToUpper(text))
	return err == nil
}

// label finds the id of a record that may be malformed further on.
func label(raw []byte) string {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(raw), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if open, _ := decoder.ReadToken(); open.Kind() != '{' {
		return ""
	}
	for {
		name, err := decoder.ReadValue()
		if err != nil {
			return ""
		}
		isID := string(name) == `"id"`
		if value, err := decoder.ReadValue(); err != nil || isID {
			return strings.ToValidUTF8(unquote(value), "\uFFFD")
		}
	}
}
