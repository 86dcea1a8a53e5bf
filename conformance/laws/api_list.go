package laws

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/evidencekit/evidencekit/fixtures/chains"
)

const (
	apiDefaultLimit = 100
	apiMaxLimit     = 1000
)

type apiPage struct {
	Evidence   []apiRecord `json:"evidence"`
	Count      int         `json:"count"`
	NextCursor string      `json:"next_cursor"`
}

func (p apiPage) index(h apiHash) int {
	return slices.IndexFunc(p.Evidence, func(r apiRecord) bool { return r.Hash == h })
}

func (a *apiTrial) list(query string) (apiPage, apiAnswer) {
	answer := a.get(strings.TrimSuffix("/v1/evidence?"+query, "?"))
	page := apiDecode[apiPage](a, answer, "evidence", "count")
	if page.Count != len(page.Evidence) {
		a.wrong(answer, "count is %d, the length of the list, and not %d", len(page.Evidence), page.Count)
	}
	return page, answer
}

func apiFilter(verifier string, limit int) string {
	return fmt.Sprintf("verifier_id=%s&limit=%d", url.QueryEscape(verifier), limit)
}

func apiListLaws() []Law {
	return []Law{{
		ID: "api.list", Level: Core,
		Rule: "The list holds what was stored, newest first.",
		Why:  "With a limit, any other order hides the recent records for good.",
		Cases: []Case{
			apiCase("newest-first", apiNewestFirst),
			apiCase("as-stored", func(a *apiTrial) {
				stored := a.store(apiRow(false))
				page, answer := a.list(fmt.Sprint("limit=", apiMaxLimit))
				if i := page.index(stored.Hash); i < 0 || !page.Evidence[i].sameAs(stored) {
					a.wrong(answer, "the list has %s, with %s %v and evidence %s", stored.Hash, stored.Verdict, stored.Score, stored.Evidence)
				}
			}),
		},
	}, {
		ID: "api.limit", Level: Core,
		Rule: "The list's limit is from 1 to 1000 and 100 by default; any other is 422.",
		Why:  "A limit that is ignored or quietly changed makes a client believe that it has seen everything.",
		Cases: []Case{
			apiCase("one", func(a *apiTrial) { a.listsExactly("limit=1", 1) }),
			apiCase("three", func(a *apiTrial) { a.listsExactly("limit=3", 3) }),
			apiCase("default", func(a *apiTrial) { a.listsExactly("", apiDefaultLimit) }),
			apiBadLimit("zero", "0"),
			apiBadLimit("negative", "-1"),
			apiBadLimit("above-the-most", "1001"),
			apiBadLimit("text", "many"),
		},
	}, {
		ID: "api.filter", Level: Core,
		Rule: "A list by verifier holds that verifier's records and no others.",
		Why:  "A regression run starts from this list.",
		Cases: []Case{
			apiCase("two-verifiers", apiTwoVerifiers),
			apiListsNothing("unknown-verifier", "evidencekit/no.such.verifier"),
			apiListsNothing("part-of-an-id", "vr/database.row.exist"),
		},
	}}
}

// apiNewestFirst stores records until two have different times, since a coarse clock makes them equally new.
func apiNewestFirst(a *apiTrial) {
	older, _ := a.fetch(a.storeNew(1)[0].path())
	newer := older
	for pause := 2 * time.Millisecond; newer.CreatedAt == older.CreatedAt && pause < 2*time.Second; pause *= 8 {
		time.Sleep(pause)
		newer, _ = a.fetch(a.storeNew(1)[0].path())
	}
	page, answer := a.list(fmt.Sprint("limit=", apiMaxLimit))
	if first, second := page.index(newer.Hash), page.index(older.Hash); first < 0 || second <= first {
		a.wrong(answer, "%s is listed before the older %s (they are at %d and %d, where -1 is nowhere)", newer.Hash, older.Hash, first, second)
	}
}

// listsExactly first makes sure that the server holds more than n records.
func (a *apiTrial) listsExactly(query string, n int) {
	more := fmt.Sprint("limit=", n+1)
	if page, _ := a.list(more); page.Count <= n {
		a.storeNew(n + 1 - page.Count)
	}
	for _, want := range []struct {
		query string
		count int
	}{{more, n + 1}, {query, n}} {
		if page, answer := a.list(want.query); page.Count != want.count {
			a.wrong(answer, "a list of %d, as the server holds at least %d records (it lists %d)", want.count, n+1, page.Count)
		}
	}
}

func apiBadLimit(name, limit string) Case {
	return apiCase(name, func(a *apiTrial) { a.refused(a.get("/v1/evidence?limit="+limit), http.StatusUnprocessableEntity) })
}

func apiTwoVerifiers(a *apiTrial) {
	verifiers := []string{chains.RowExists}
	other := chains.Record(`{"completions":["It is up."],"ground_truth":{"pre_result":{"status_code":200}}}`).With("/verifier_id", chains.StatusOK)
	// A server need not have a second verifier.
	if a.post("/v1/verify", other).Status == http.StatusOK {
		a.did("stored a record of %s", chains.StatusOK)
		verifiers = append(verifiers, chains.StatusOK)
	}
	a.storeNew(2)
	for _, verifier := range verifiers {
		// With a limit of 1, a server that filters after limiting finds nothing.
		for _, limit := range []int{1, apiDefaultLimit} {
			page, answer := a.list(apiFilter(verifier, limit))
			if page.Count == 0 || page.Count > limit || slices.ContainsFunc(page.Evidence, func(r apiRecord) bool { return r.VerifierID != verifier }) {
				a.wrong(answer, "from 1 to %d records, all of %s", limit, verifier)
			}
		}
	}
}

func apiListsNothing(name, verifier string) Case {
	return apiCase(name, func(a *apiTrial) {
		a.storeNew(1)
		if page, answer := a.list(apiFilter(verifier, 1)); page.Count != 0 {
			a.wrong(answer, "an empty list")
		}
	})
}
