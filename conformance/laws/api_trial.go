package laws

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/fixtures/chains"
	"github.com/evidencekit/evidencekit/internal/apikey"
)

const (
	apiFirstPause   = 250 * time.Millisecond
	apiLongestPause = 8 * time.Second
	// apiPatience outlasts a limit per minute, but not a quota per day.
	apiPatience = 3 * time.Minute
)

// apiTrial is one case of suite api.
type apiTrial struct {
	*trial
	server *adapter.API
}

// apiAnswer is a response, with the request that led to it.
type apiAnswer struct {
	adapter.Response
	request adapter.Request
}

func (r apiAnswer) route() string {
	return strings.TrimSpace(fmt.Sprintf("%s %s %.300s", r.request.Method, r.request.Path, r.request.Body))
}

// wrong fails the case for this answer.
func (a *apiTrial) wrong(answer apiAnswer, format string, args ...any) {
	observed := strings.ToValidUTF8(string(answer.Body), "\uFFFD")
	if to := answer.Header.Get("Location"); to != "" {
		observed = "a redirect to " + to + ", which the kit does not follow"
	}
	// A server may echo a key, and reports get published.
	for _, key := range []string{a.server.AdminKey, a.server.Key} {
		if key != "" {
			observed = strings.ReplaceAll(observed, key, "[key]")
		}
	}
	a.did("sent %s", answer.route())
	a.failf("expected: %s\nobserved: %d %.600s", fmt.Sprintf(format, args...), answer.Status, strings.TrimSpace(observed))
}

// send makes a request, and waits out a rate limit. The wait is not the server's time, so it is no hang.
func (a *apiTrial) send(request adapter.Request) apiAnswer {
	answer := apiAnswer{request: request}
	for waited, pause := time.Duration(0), apiFirstPause; ; pause = min(2*pause, apiLongestPause) {
		answer.Response = ask(a.trial, "an answer to "+answer.route(), func(ctx context.Context) (adapter.Response, error) {
			return a.server.Do(ctx, request)
		})
		if answer.Status != http.StatusTooManyRequests {
			return answer
		}
		wait := max(pause, apiRetryAfter(answer.Header))
		if waited += wait; waited > apiPatience {
			a.must(fmt.Errorf("the server answers 429, and would keep the kit waiting for more than %s; raise the key's rate limit or quota", apiPatience))
		}
		select {
		case <-time.After(wait):
		case <-a.ctx.Done():
			a.skip("interrupted")
		}
	}
}

func apiRetryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(value); err == nil {
		return time.Until(at)
	}
	return 0
}

func (a *apiTrial) get(path string) apiAnswer {
	return a.send(adapter.Request{Method: http.MethodGet, Path: path, Key: a.server.Key})
}

func (a *apiTrial) post(path string, body chains.Record) apiAnswer {
	return a.send(adapter.Request{Method: http.MethodPost, Path: path, Key: a.server.Key, Body: []byte(body)})
}

// refused expects one of these statuses, in the form that errors have.
func (a *apiTrial) refused(answer apiAnswer, statuses ...int) {
	if !slices.Contains(statuses, answer.Status) || chains.Record(answer.Body).Get("/detail") == "" {
		a.wrong(answer, `%s with {"detail": …}`, strings.ReplaceAll(strings.Trim(fmt.Sprint(statuses), "[]"), " ", " or "))
	}
}

// apiDecode expects 200 and a JSON object that has each of the fields.
func apiDecode[T any](a *apiTrial, answer apiAnswer, fields ...string) (value T) {
	expected := "200 with a JSON object that has " + strings.Join(fields, ", ")
	if answer.Status != http.StatusOK {
		a.wrong(answer, "%s", expected)
	}
	if err := json.Unmarshal(answer.Body, &value); err != nil {
		a.wrong(answer, "%s (%v)", expected, err)
	}
	for _, field := range fields {
		if found := chains.Record(answer.Body).Get("/" + field); found == "" || found == "null" {
			a.wrong(answer, "%s (%s is missing)", expected, field)
		}
	}
	return value
}

// apiHash is a digest in bare hex, however the server spelled it.
type apiHash string

func (h *apiHash) UnmarshalText(text []byte) error {
	digits := strings.TrimPrefix(string(text), "sha256:")
	if raw, err := hex.DecodeString(digits); err != nil || len(raw) != 32 {
		return fmt.Errorf("%.80q is not 64 hex digits", text)
	}
	*h = apiHash(digits)
	return nil
}

func (h apiHash) path() string      { return "/v1/evidence/" + string(h) }
func (h apiHash) proofPath() string { return h.path() + "/proof" }

// apiUnknownHash is the hash of no record.
func apiUnknownHash() apiHash {
	var raw [32]byte
	_, _ = rand.Read(raw[:])
	return apiHash(hex.EncodeToString(raw[:]))
}

// apiRecord is a result of /v1/verify, or a stored record.
type apiRecord struct {
	Hash       apiHash `json:"artifact_hash"`
	VerifierID string  `json:"verifier_id"`
	adapter.Judgement
	Evidence  jsontext.Value `json:"evidence"`
	Passed    bool           `json:"passed"`
	CreatedAt string         `json:"created_at"`
	Record    jsontext.Value `json:"record"`
}

// apiRow asks whether a row exists. Its table is random and not seeded, since a
// server may store identical results once, and may hold an earlier run's.
func apiRow(exists bool) chains.Record {
	return chains.Record(fmt.Sprintf(`{"verifier_id":%q,"completions":["I added the row."],"ground_truth":{"table":"evidencekit_%s","pre_result":{"exists":%t}}}`,
		chains.RowExists, strings.ToLower(rand.Text()), exists))
}

// verify posts a request, and expects one result for each of its n completions.
func (a *apiTrial) verify(request chains.Record, n int) ([]apiRecord, apiAnswer) {
	answer := a.post("/v1/verify", request)
	if a.preflight && (answer.Status == http.StatusUnauthorized || answer.Status == http.StatusForbidden) {
		a.must(fmt.Errorf("the server answers %d; set %s to a key that it accepts", answer.Status, apikey.UserVariable))
	}
	results := apiDecode[struct {
		Results []apiRecord `json:"results"`
	}](a, answer, "results").Results
	if len(results) != n {
		a.wrong(answer, "one result for each of the %d completions", n)
	}
	for i := range results {
		apiDecode[struct{}](a, answer, apiFieldsUnder(fmt.Sprintf("results/%d/", i), "verdict", "score", "evidence", "artifact_hash", "passed")...)
	}
	return results, answer
}

func apiFieldsUnder(prefix string, fields ...string) []string {
	for i := range fields {
		fields[i] = prefix + fields[i]
	}
	return fields
}

func (a *apiTrial) store(request chains.Record) apiRecord {
	results, _ := a.verify(request, 1)
	return results[0]
}

// storeNew stores n distinct records, one request each, and gives their hashes, oldest first.
func (a *apiTrial) storeNew(n int) (hashes []apiHash) {
	for i := range n {
		hashes = append(hashes, a.store(apiRow(i%2 == 0)).Hash)
	}
	if n == 1 {
		a.did("stored the record %s", hashes[0])
	} else {
		a.did("stored %d records", n)
	}
	return hashes
}

func (a *apiTrial) fetch(path string) (apiRecord, apiAnswer) {
	answer := a.get(path)
	return apiDecode[apiRecord](a, answer, "artifact_hash", "verifier_id", "verdict", "score", "evidence", "created_at"), answer
}
