package certify

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/evidencekit/evidencekit/conformance/laws"
)

// sampleSize is how many cases of each law of the sweep a default run takes.
const sampleSize = 16

// Item is one case with its law.
type Item struct {
	Law  *laws.Law
	Case laws.Case
}

// Plan is what a run will do, and what it would have to do to show conformance.
type Plan struct {
	// Items are the cases to run, in the catalogue's order.
	Items []Item
	// Required are the cases of the same suites, at both levels, that no filter may drop.
	Required []Item
	// Catalogue is every case of every suite and version.
	Catalogue []Item
}

// Plan selects cases from a catalogue. With no suite named, it takes those that covers admits.
func (s Settings) Plan(catalogue []laws.Law, covers func(laws.Suite) bool) (Plan, error) {
	for _, suite := range s.Suites {
		if !covers(laws.Suite(suite)) {
			return Plan{}, fmt.Errorf("nothing was given for suite %s to judge; see its section of CONFORMANCE.md", suite)
		}
	}
	var plan Plan
	globs, used := compileGlobs(s.Laws), make([]bool, len(s.Laws))
	for i := range catalogue {
		law := &catalogue[i]
		chosen := slices.Contains(s.Suites, string(law.Suite)) || len(s.Suites) == 0 && covers(law.Suite)
		sample := s.sample(law)
		for _, c := range law.Cases {
			item := Item{law, c}
			plan.Catalogue = append(plan.Catalogue, item)
			if !chosen || c.Since > s.Catalogue {
				continue
			}
			drawn := !c.Sampled || sample[c.ID]
			if drawn {
				plan.Required = append(plan.Required, item)
			}
			if s.Level != "" && s.Level != string(law.Level) {
				continue
			}
			wanted := len(globs) == 0 && (drawn || s.Exhaustive)
			for j, glob := range globs {
				// A glob that names cases reaches those outside the sample too.
				if glob.matches(item) && (drawn || s.Exhaustive || strings.Contains(s.Laws[j], "/")) {
					wanted, used[j] = true, true
				}
			}
			if wanted {
				plan.Items = append(plan.Items, item)
			}
		}
	}
	if j := slices.Index(used, false); j >= 0 {
		return plan, unusedGlob(s.Laws[j], globs[j], plan.Catalogue)
	}
	if len(plan.Items) == 0 {
		return plan, errors.New("the suites and the level select no case")
	}
	return plan, nil
}

func unusedGlob(text string, g glob, catalogue []Item) error {
	if i := slices.IndexFunc(catalogue, g.matches); i >= 0 {
		law := catalogue[i].Law
		return fmt.Errorf("--law %s selects nothing in this run: %s is of suite %s, level %s", text, law.ID, law.Suite, law.Level)
	}
	return fmt.Errorf("--law %s selects nothing; `evidencekit laws` lists the ids", text)
}

// sample draws by a hash of seed and id, so a case's place does not depend on the others.
func (s Settings) sample(law *laws.Law) map[string]bool {
	var tickets []string
	for _, c := range law.Cases {
		if c.Sampled && c.Since <= s.Catalogue {
			sum := sha256.Sum256(fmt.Append(nil, s.Seed, " ", c.ID))
			tickets = append(tickets, string(sum[:])+c.ID)
		}
	}
	slices.Sort(tickets)
	drawn := map[string]bool{}
	for _, ticket := range tickets[:min(len(tickets), sampleSize)] {
		drawn[ticket[sha256.Size:]] = true
	}
	return drawn
}

// Matches reports whether a glob, as --law takes it, names the law or one of its cases.
func Matches(pattern string, law laws.Law) bool {
	g := compileGlobs([]string{pattern})[0]
	return slices.ContainsFunc(law.Cases, func(c laws.Case) bool { return g.matches(Item{&law, c}) })
}

// glob matches a whole law id or case id. `*` is any text, slashes too, and `?` any one character.
type glob struct {
	exact   string
	pattern *regexp.Regexp
}

func compileGlobs(texts []string) []glob {
	globs := make([]glob, len(texts))
	for i, text := range texts {
		globs[i].exact = text
		if strings.ContainsAny(text, "*?") {
			quoted := regexp.QuoteMeta(strings.ToValidUTF8(text, "\uFFFD"))
			globs[i].pattern = regexp.MustCompile("^" + strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(quoted) + "$")
		}
	}
	return globs
}

func (g glob) matches(item Item) bool {
	if g.pattern == nil {
		return g.exact == item.Case.ID || g.exact == item.Law.ID
	}
	return g.pattern.MatchString(item.Case.ID) || g.pattern.MatchString(item.Law.ID)
}
