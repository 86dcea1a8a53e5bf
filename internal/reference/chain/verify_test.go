package chain_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/evidencekit/evidencekit/fixtures/chains"
	"github.com/evidencekit/evidencekit/internal/reference/chain"
)

func honest(n int) chains.Chain { return new(chains.Maker).Honest(n) }

func file(t testing.TB, content string) string {
	path := filepath.Join(t.TempDir(), "log.jsonl")
	must(0, os.WriteFile(path, []byte(content), 0o644))
	return path
}

func verify(t testing.TB, path string) chain.Report {
	return chain.Verify(t.Context(), path, chain.Options{})
}

func forged(r chains.Record) chains.Record { return r.With("/verdict", "PASS") }

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func utf16(text string) string {
	return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text))
}

func TestEveryLayoutGivesOneResultAndNamesTheBrokenRecord(t *testing.T) {
	sealed := honest(4).Seal()
	// Two records and the bracket come before the third record of an indented array.
	arrayLine := int64(strings.Count(sealed[:2].Array(), "\n"))
	for name, layout := range map[string]struct {
		save func(chains.Chain) string
		line int64
	}{
		"plain":           {chains.Chain.Lines, 3},
		"crlf":            {func(c chains.Chain) string { return crlf(c.Lines()) }, 3},
		"blank lines":     {func(c chains.Chain) string { return "\n \n" + strings.ReplaceAll(c.Lines(), "\n", " \n\t\n") }, 7},
		"no final feed":   {func(c chains.Chain) string { return strings.TrimSpace(c.Lines()) }, 3},
		"byte order mark": {func(c chains.Chain) string { return "\uFEFF" + c.Lines() }, 3},
		"utf-16":          {func(c chains.Chain) string { return utf16(crlf(c.Lines())) }, 3},
		"array":           {chains.Chain.Array, arrayLine},
		"windows array":   {func(c chains.Chain) string { return "\uFEFF" + crlf("\n"+strings.TrimSpace(c.Array())) }, arrayLine + 1},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			g.Expect(verify(t, file(t, layout.save(sealed)))).To(Equal(verify(t, file(t, sealed.Lines()))))
			path := file(t, layout.save(sealed.Edit(2, forged)))
			report := verify(t, path)
			g.Expect(report.Outcome).To(Equal(chain.Mismatch))
			g.Expect(report.Broken).To(HaveValue(Equal(chain.Place{File: path, Line: layout.line, ID: sealed[2].ID()})))
		})
	}
}

func TestADirectoryIsOrderedByItsLinks(t *testing.T) {
	sealed := honest(5).Seal()
	for name, c := range map[string]struct {
		records      chains.Chain
		file, broken string
	}{
		"honest":      {sealed, "", ""},
		"forged":      {sealed.Edit(2, forged), "000003.json", sealed[2].ID()},
		"gap":         {sealed.Pick(0, 2, 3, 4), "000003.json", sealed[2].ID()},
		"no first":    {sealed[1:], "000004.json", sealed[1].ID()},
		"own parent":  {sealed[:1].Edit(0, func(r chains.Record) chains.Record { return r.With("/parent_hash", r.Hash()) }), "000001.json", sealed[0].ID()},
		"hash is off": {sealed.Edit(1, func(r chains.Record) chains.Record { return r.Without("/content_hash") }), "000004.json", sealed[1].ID()},
	} {
		t.Run(name, func(t *testing.T) {
			g, dir := NewWithT(t), t.TempDir()
			g.Expect(c.records.WriteDir(dir)).To(Succeed())
			for _, stray := range []string{"README.md", ".DS_Store", "._000001.json"} {
				g.Expect(os.WriteFile(filepath.Join(dir, stray), []byte("\x00"), 0o644)).To(Succeed())
			}
			if report := verify(t, dir); c.broken == "" {
				g.Expect(report).To(Equal(verify(t, file(t, sealed.Lines()))))
			} else {
				g.Expect(report.Outcome).To(Equal(chain.Mismatch))
				g.Expect(report.Broken).To(HaveValue(Equal(chain.Place{File: filepath.Join(dir, c.file), Line: 1, ID: c.broken})))
			}
		})
	}
}

func TestTheFirstBrokenRecordIsNamedAcrossBatches(t *testing.T) {
	sealed := honest(1500).Seal()
	for _, text := range []string{sealed.Edit(1400, forged).Edit(902, forged).Lines(), sealed.Edit(902, forged).Array()} {
		report := verify(t, file(t, text))
		NewWithT(t).Expect([]any{report.Records, report.Broken.ID}).To(HaveExactElements(int64(902), sealed[902].ID()))
	}
}

func TestMalformedFilesNameTheirCause(t *testing.T) {
	sealed := honest(2).Seal()
	array, huge := strings.TrimSpace(sealed.Array()), `{"id":"big","a":"`+strings.Repeat("x", chain.MaxRecordBytes)+`"}`
	for want, text := range map[string]string{
		":3: not valid JSON":                   sealed.Lines() + "oops\n",
		"must be a JSON object, not 42":        "42\n",
		`"/verdict" appears twice`:             `{"verdict":"PASS",` + sealed.Lines()[1:],
		"must be on one line":                  strings.Trim(strings.ReplaceAll(array, "\n  ", "\n"), "[]"),
		"a carriage return alone":              strings.ReplaceAll(sealed.Lines(), "\n", "\r"),
		"ends too early":                       array[:len(array)-1],
		"something follows the array":          array + "\n[]",
		`record "big": the record is larger`:   huge + "\n",
		`:2: record "big": the record`:         "[\n" + huge + "]",
		"64 lower-case hex digits":             string(sealed[0].With("/content_hash", "sha256:"+strings.ToUpper(sealed[0].Hash()[7:]))) + "\n",
		"parent_hash is all zeros":             string(sealed[0].With("/parent_hash", "sha256:"+strings.Repeat("0", 64)).Seal()) + "\n",
		"the records before it are missing":    sealed[1:].Lines(),
		"which only the first record may lack": sealed.Pick(0, 0).Lines(),
	} {
		if report := verify(t, file(t, text)); report.Outcome != chain.Mismatch || !strings.Contains(report.Err().Error(), want) {
			t.Errorf("got %s: %.300v; want a mismatch with %q", report.Outcome, report.Err(), want)
		}
	}
}

func TestFieldsMustHaveTheirForm(t *testing.T) {
	for pointer, values := range map[string]struct{ good, bad []chains.Raw }{
		"/id":                 {[]chains.Raw{`""`}, []chains.Raw{`7`}},
		"/verifier_id":        {nil, []chains.Raw{`null`}},
		"/verdict":            {[]chains.Raw{`"UNVERIFIABLE"`}, []chains.Raw{`"pass"`, `true`}},
		"/score":              {[]chains.Raw{`0`, `1.0`, `1e-7`}, []chains.Raw{`1.01`, `-0.1`, `"1"`, `null`}},
		"/episode_id":         {[]chains.Raw{`null`}, []chains.Raw{`3`}},
		"/input/completions":  {[]chains.Raw{`[]`}, []chains.Raw{`"a"`, `["a",null]`}},
		"/input/ground_truth": {[]chains.Raw{`{}`}, []chains.Raw{`null`}},
		"/evidence/result":    {[]chains.Raw{`null`}, []chains.Raw{`[]`}},
		"/timestamp": {
			[]chains.Raw{`"2016-12-31t23:59:60z"`, `"2026-01-31T09:30:00.123456+05:30"`, `"2026-01-31T09:30:00-23:59"`},
			[]chains.Raw{`"2026-01-31T09:30:00"`, `1769851800`, `"2026-01-31T9:30:00Z"`, `"2026-01-31T09:30:00,5Z"`, `"2026-01-31T09:30:00+24:00"`, `"2026-01-31T09:30:00-05:60"`},
		},
		"/evidence/query": {
			[]chains.Raw{`9007199254740991`, `-9007199254740991.0`, `9007199254740990.9`, `"9007199254740992e+3"`, `1e-999`},
			[]chains.Raw{`9007199254740992`, `-9007199254740991.1`, `1e16`, `[1e21]`, `1e999999999`},
		},
	} {
		for i, value := range append(values.good, values.bad...) {
			record := honest(1)[0].With(pointer, value)
			_, appendErr := chain.NewDraft([]byte(record))
			for _, err := range []error{appendErr, verify(t, file(t, chains.Chain{record}.Seal().Lines())).Err()} {
				if good := i < len(values.good); good != (err == nil) || !good && !strings.Contains(err.Error(), filepath.Base(pointer)) {
					t.Errorf("%s as %s: %v", pointer, value, err)
				}
			}
		}
	}
}

func property(t *testing.T, check func(*rapid.T)) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		must(0, seed.Set("1"))
	}
	rapid.Check(t, check)
}

func TestALargeNumberIsFoundAtAnyOffset(t *testing.T) {
	property(t, func(r *rapid.T) {
		before, number := rapid.StringMatching(`[0-9a]{0,40}`).Draw(r, "before"), rapid.Int64Range(1<<53-3, 1<<62).Draw(r, "number")
		if _, err := chain.Canonical(fmt.Appendf(nil, "[%q,%d]", before, number)); (err == nil) != (number < 1<<53) {
			r.Fatalf("got %v", err)
		}
	})
}

func TestAChangedByteClosesOnlyIfItChangesNoValue(t *testing.T) {
	sealed := honest(3).Seal()
	path := file(t, "")
	property(t, func(r *rapid.T) {
		text := []byte(sealed.Lines())
		text[rapid.IntRange(0, len(text)-1).Draw(r, "at")] = rapid.Byte().Draw(r, "byte")
		must(0, os.WriteFile(path, text, 0o644))
		read, _ := chains.Parse(text)
		same := slices.EqualFunc(read, sealed, func(a, b chains.Record) bool { return chains.Raw(a).Equals(chains.Raw(b)) })
		if report := verify(t, path); report.OK != same {
			r.Fatalf("%+v for\n%s", report, text)
		}
	})
}

func TestAnInterruptedVerifyDoesNotClose(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	report := chain.Verify(ctx, file(t, honest(3).Seal().Lines()), chain.Options{Visit: func(*chain.Record) error {
		cancel()
		return nil
	}})
	NewWithT(t).Expect(report.Outcome).To(Equal(chain.Unavailable))
}

func TestFieldsAreFoundWhateverTheirNeighboursHold(t *testing.T) {
	path := file(t, "")
	tricky := rapid.StringOf(rapid.RuneFrom([]rune("\"\\{}[],:a\n\u2028")))
	property(t, func(r *rapid.T) {
		id, text := tricky.Draw(r, "id"), tricky.Draw(r, "text")
		record := honest(1)[0].With("/id", id).With("/input/completions", []string{text, text}).
			With("/b"+text, map[string][]any{text: {text, map[string]string{"content_hash": text}}})
		must(0, os.WriteFile(path, []byte(chains.Chain{record}.Seal().Lines()), 0o644))
		var got string
		report := chain.Verify(t.Context(), path, chain.Options{Visit: func(read *chain.Record) error {
			got = read.ID
			return nil
		}})
		if !report.OK || got != id {
			r.Fatalf("id %q, %+v for %s", got, report, record)
		}
	})
}
