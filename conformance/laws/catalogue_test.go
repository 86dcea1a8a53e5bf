package laws

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the law tables of CONFORMANCE.md, and add the new cases to the list of released ids")

func TestIDsAreWellFormedAndUnique(t *testing.T) {
	lawID, caseName := regexp.MustCompile(`^[a-z-]+\.[a-z0-9.-]+$`), regexp.MustCompile(`^[\w./:~-]+$`)
	seen := map[string]bool{}
	claim := func(id string, wellFormed bool) {
		// Ids become file names, also where the file system ignores case.
		if folded := strings.ToLower(id); !wellFormed || seen[folded] {
			t.Errorf("%q is malformed or taken", id)
		} else {
			seen[folded] = true
		}
	}
	for _, law := range All() {
		claim(law.ID, lawID.MatchString(law.ID))
		if law.Rule == "" || law.Why == "" || len(law.Cases) == 0 || law.Level != Core && law.Level != Hardened {
			t.Errorf("%s lacks a rule, a reason, a level or cases", law.ID)
		}
		for _, c := range law.Cases {
			claim(c.ID, caseName.MatchString(c.ID) && c.Since <= Version())
		}
	}
}

func TestTheBatteryIsCovered(t *testing.T) {
	var origins []string
	for _, law := range All() {
		if law.Level == Core {
			origins = append(origins, law.Origin...)
		}
	}
	for name := range strings.FieldsSeq(read(t, "testdata/battery.txt")) {
		if !slices.Contains(origins, name) {
			t.Errorf("no core law stands for %s", name)
		}
	}
}

// Known failures and pinned catalogues rely on this: a listed case stays, under its version, and a new one gets the next.
func TestReleasedCasesStay(t *testing.T) {
	const path = "testdata/cases.txt"
	var now []string
	for _, law := range All() {
		for _, c := range law.Cases {
			now = append(now, fmt.Sprint(c.Since, " ", law.Level, " ", c.ID))
		}
	}
	released, newest := map[string]bool{}, 0
	for line := range strings.Lines(read(t, path)) {
		var version int
		_, _ = fmt.Sscan(line, &version)
		line = strings.TrimSpace(line)
		released[line], newest = true, max(newest, version)
		if !slices.Contains(now, line) {
			t.Errorf("the released case %q is gone or changed", line)
		}
	}
	for _, line := range now {
		switch {
		case released[line]:
		case newest == Version() || !strings.HasPrefix(line, fmt.Sprint(Version(), " ")):
			t.Errorf("%q is new, so it needs a Since and a Version of %d", line, newest+1)
		case !*update:
			t.Errorf("%q is not in %s; run this test with -update", line, path)
		}
	}
	if *update && !t.Failed() {
		write(t, path, strings.Join(now, "\n")+"\n")
	}
}

func TestConformancePageIsCurrent(t *testing.T) {
	const path, marker = "../../CONFORMANCE.md", "<!-- Generated from the catalogue: go test ./conformance/laws -update -->\n"
	prose, tables, _ := strings.Cut(read(t, path), marker)
	if *update {
		write(t, path, prose+marker+lawTables())
	} else if diff := cmp.Diff(tables, lawTables()); diff != "" {
		t.Errorf("CONFORMANCE.md is stale; run this test with -update (-page +catalogue):\n%s", diff)
	}
}

func lawTables() string {
	var page strings.Builder
	escape := strings.NewReplacer(`\`, `\\`, "|", `\|`, "<", "&lt;", "*", `\*`, "[", `\[`)
	for _, s := range suites() {
		for _, level := range []Level{Core, Hardened} {
			rows, cases, sweep := "", 0, ""
			for _, law := range s.list(wire(nil)) {
				if law.Level == level {
					rows += fmt.Sprintf("| `%s` | %s | %d |\n", law.ID, escape.Replace(law.Rule), len(law.Cases))
					if cases += len(law.Cases); law.Cases[0].Sampled {
						sweep = "A default run takes a sample of the `sweep` laws' cases, and `--exhaustive` takes all.\n\n"
					}
				}
			}
			if cases > 0 {
				fmt.Fprintf(&page, "\n### Suite `%s`, %s: %d cases\n\n%s| Law | Rule | Cases |\n|---|---|---:|\n%s", s.name, level, cases, sweep, rows)
			}
		}
	}
	return page.String()
}

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func write(t *testing.T, path, text string) {
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}
