package chains

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	fixture "github.com/evidencekit/evidencekit/fixtures/chains"
)

const (
	verifyRoute = "POST /v1/verify"
	listRoute   = "GET /v1/evidence"
	fetchRoute  = "GET /v1/evidence/{hash}"
	proofRoute  = "GET /v1/evidence/{hash}/proof"
	anchorRoute = "POST /v1/anchor"
	replayRoute = "POST /v1/replay"
)

// call is a request that a flaw may alter before it asks the reference, or in place of that.
type call struct {
	*http.Request
	body      fixture.Record
	query     url.Values
	reference http.Handler
}

type answer struct {
	status int
	body   fixture.Record
}

func notFound() answer { return answer{http.StatusNotFound, `{"detail":"Not Found"}`} }

// ask passes the call on as it now stands.
func (c call) ask() answer {
	request, recorder := c.Clone(c.Context()), httptest.NewRecorder()
	request.Body, request.URL.RawQuery = io.NopCloser(strings.NewReader(string(c.body))), c.query.Encode()
	c.reference.ServeHTTP(recorder, request)
	return answer{recorder.Code, fixture.Record(bytes.TrimSpace(recorder.Body.Bytes()))}
}

// get asks the reference something else.
func (c call) get(path string, query url.Values) answer {
	c.Request, c.query = c.Clone(c.Context()), query
	c.Method, c.URL.Path = http.MethodGet, path
	return c.ask()
}

// edited alters an answer that is a success.
func (a answer) edited(edit func(fixture.Record) fixture.Record) answer {
	if a.status == http.StatusOK {
		a.body = edit(a.body)
	}
	return a
}

func (a answer) items(pointer string) (items fixture.Chain) {
	var values []jsontext.Value
	_ = json.Unmarshal([]byte(a.body.Get(pointer)), &values)
	for _, value := range values {
		items = append(items, fixture.Record(value))
	}
	return items
}

func list(items fixture.Chain) fixture.Raw {
	return fixture.Raw("[" + strings.ReplaceAll(strings.TrimSpace(items.Lines()), "\n", ",") + "]")
}

func (a answer) listing(items fixture.Chain) answer {
	return a.edited(func(r fixture.Record) fixture.Record {
		return r.With("/evidence", list(items)).With("/count", len(items))
	})
}

// serving gives some routes to flaws. Suite api makes one call at a time, so they need no lock.
func serving(flaws map[string]func(call) answer) func(http.Handler) http.Handler {
	return func(reference http.Handler) http.Handler {
		mux := http.NewServeMux()
		mux.Handle("/", reference)
		for route, flaw := range flaws {
			mux.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				a := flaw(call{r, fixture.Record(body), r.URL.Query(), reference})
				w.WriteHeader(a.status)
				fmt.Fprint(w, a.body)
			})
		}
		return mux
	}
}

func flawed(name, law, route string, flaw func(call) answer) Mutant {
	return Mutant{Name: name, Law: law, Server: serving(map[string]func(call) answer{route: flaw})}
}

// editing alters a route's successes.
func editing(name, law, route string, edit func(fixture.Record) fixture.Record) Mutant {
	return flawed(name, law, route, func(c call) answer { return c.ask().edited(edit) })
}

func admitting(name, route string, admits func(key string) bool) Mutant {
	return flawed(name, "api.keys", route, func(c call) answer {
		if admits(c.Header.Get("X-API-Key")) {
			c.Header.Set("X-API-Key", Key)
		}
		return c.ask()
	})
}

func storeMutants() []Mutant {
	byResult := map[string]answer{}
	return []Mutant{
		editing("says passed whatever the verdict", "api.verify", verifyRoute, func(r fixture.Record) fixture.Record { return r.With("/results/0/passed", true) }),
		flawed("judges only the first completion", "api.verify", verifyRoute, func(c call) answer {
			c.body = c.body.With("/completions", []string{c.body.Text("/completions/0")})
			return c.ask()
		}),
		editing("does not store the evidence", "api.stored", fetchRoute, func(r fixture.Record) fixture.Record { return r.With("/evidence", fixture.Raw("{}")) }),
		flawed("finds a record by the start of its hash", "api.not-found", fetchRoute, func(c call) answer {
			for _, r := range c.get("/v1/evidence", nil).items("/evidence") {
				if strings.HasPrefix(c.PathValue("hash"), r.Text("/artifact_hash")[:12]) {
					return answer{http.StatusOK, r}
				}
			}
			return c.ask()
		}),
		flawed("falls over on a malformed body", "api.bad-request", verifyRoute, func(c call) answer {
			if a := c.ask(); a.status != http.StatusUnprocessableEntity {
				return a
			}
			return answer{http.StatusInternalServerError, "Internal Server Error"}
		}),
		flawed("hashes the result and not the input", "api.distinct-hashes", verifyRoute, func(c call) answer {
			result := string(c.body.Get("/ground_truth/table") + c.body.Get("/ground_truth/pre_result/exists"))
			if _, ok := byResult[result]; !ok {
				byResult[result] = c.ask()
			}
			return byResult[result]
		}),
		admitting("leaves the list open", listRoute, func(string) bool { return true }),
		admitting("leaves anchoring open", anchorRoute, func(string) bool { return true }),
		admitting("checks a key only if there is one", fetchRoute, func(key string) bool { return key == "" }),
		admitting("compares as much of the key as was sent", fetchRoute, func(key string) bool { return key != "" && strings.HasPrefix(Key, key) }),
		flawed("has no replay route", "api.replay-route", replayRoute, func(call) answer { return notFound() }),
		editing("replays everything as a pass", "api.profile-replay", replayRoute, func(r fixture.Record) fixture.Record {
			return r.With("/replayed", fixture.Raw(`{"verdict":"PASS","score":1}`))
		}),
		editing("returns the record without its link", "api.profile-record", fetchRoute, func(r fixture.Record) fixture.Record { return r.Without("/record/parent_hash") }),
	}
}

func listMutants() []Mutant {
	limit := func(c call) int {
		n, _ := strconv.Atoi(cmp.Or(c.query.Get("limit"), "100"))
		return n
	}
	return []Mutant{
		flawed("lists the oldest first", "api.list", listRoute, func(c call) answer {
			a := c.ask()
			items := a.items("/evidence")
			slices.Reverse(items)
			return a.listing(items)
		}),
		flawed("clamps the limit", "api.limit", listRoute, func(c call) answer {
			c.query.Set("limit", strconv.Itoa(min(max(limit(c), 1), 1000)))
			return c.ask()
		}),
		flawed("lists everything by default", "api.limit", listRoute, func(c call) answer {
			c.query.Set("limit", cmp.Or(c.query.Get("limit"), "1000"))
			return c.ask()
		}),
		flawed("ignores the filter", "api.filter", listRoute, func(c call) answer {
			c.query.Del("verifier_id")
			return c.ask()
		}),
		flawed("filters after limiting", "api.filter", listRoute, func(c call) answer {
			verifier := c.query.Get("verifier_id")
			c.query.Del("verifier_id")
			a := c.ask()
			return a.listing(slices.DeleteFunc(a.items("/evidence"), func(r fixture.Record) bool { return verifier != "" && r.Text("/verifier_id") != verifier }))
		}),
		flawed("pages by offset", "api.profile-paging", listRoute, func(c call) answer {
			offset, _ := strconv.Atoi(c.query.Get("cursor"))
			end := offset + limit(c)
			a := c.get("/v1/evidence", url.Values{"limit": {strconv.Itoa(end)}, "verifier_id": c.query["verifier_id"]})
			if a.body.Text("/next_cursor") != "" {
				a.body = a.body.With("/next_cursor", strconv.Itoa(end))
			}
			items := a.items("/evidence")
			return a.listing(items[min(offset, len(items)):])
		}),
	}
}
