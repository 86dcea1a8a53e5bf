package api

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/evidencekit/evidencekit/fixtures/chains"
	"github.com/evidencekit/evidencekit/internal/reference/chain"
	"github.com/evidencekit/evidencekit/internal/reference/replay"
	"github.com/evidencekit/evidencekit/matchers/chainmatch"
)

const row = chains.Record(`{"verifier_id":"vr/database.row.exists","completions":["done"],"ground_truth":{"pre_result":{"exists":true}}}`)

type served struct {
	*WithT
	*Server
}

func newLog(t *testing.T) string { return filepath.Join(t.TempDir(), "log.jsonl") }

func open(t *testing.T, config Config) served {
	config.Verifiers = replay.Builtin()
	server, err := Open(t.Context(), config)
	NewWithT(t).Expect(err).To(Succeed())
	t.Cleanup(func() { _ = server.Close() })
	return served{NewWithT(t), server}
}

// call makes a request such as "GET /v1/evidence", with headers as names and values in turn.
func (s served) call(route string, body chains.Record, headers ...string) (int, chains.Record) {
	method, path, _ := strings.Cut(route, " ")
	request, recorder := httptest.NewRequest(method, "http://127.0.0.1:8080"+path, strings.NewReader(string(body))), httptest.NewRecorder()
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	s.ServeHTTP(recorder, request)
	return recorder.Code, chains.Record(recorder.Body.String())
}

func (s served) status(route string, body chains.Record, headers ...string) int {
	status, _ := s.call(route, body, headers...)
	return status
}

func (s served) ok(route string, body chains.Record) chains.Record {
	status, answer := s.call(route, body)
	s.ExpectWithOffset(1, status).To(Equal(http.StatusOK), string(answer))
	return answer
}

func (s served) add() string { return s.ok("POST /v1/verify", row).Text("/results/0/artifact_hash") }

func edit(t *testing.T, path string, change func(chains.Chain) chains.Chain) {
	content, _ := os.ReadFile(path)
	records, _ := chains.Parse(content)
	NewWithT(t).Expect(os.WriteFile(path, []byte(change(records).Lines()), 0o644)).To(Succeed())
}

func TestRecordsAndAnchorsSurviveARestart(t *testing.T) {
	config := Config{Log: newLog(t)}
	s := open(t, config)
	anchored := s.add()
	s.add()
	root := s.ok("POST /v1/anchor", "").Text("/merkle_root")
	pending, proof, listed := s.add(), s.ok("GET /v1/evidence/"+anchored+"/proof", ""), s.ok("GET /v1/evidence?limit=2", "")
	s.Expect(Open(t.Context(), config)).Error().To(MatchError(ContainSubstring("another server")))
	s.Expect(s.Close()).To(Succeed())

	s = open(t, config)
	s.Expect(s.ok("GET /v1/evidence/"+anchored+"/proof", "")).To(And(Equal(proof), chainmatch.ProveInclusion(anchored, root)))
	s.Expect(s.ok("GET /v1/evidence?limit=2", "")).To(Equal(listed))
	last := s.ok("GET /v1/evidence?limit=1&cursor="+listed.Text("/next_cursor"), "")
	s.Expect([]string{last.Text("/evidence/0/artifact_hash"), string(last.Get("/next_cursor"))}).To(HaveExactElements(anchored, "null"))
	s.Expect(s.status("GET /v1/evidence/"+pending+"/proof", "")).To(Equal(404))
	s.Expect(s.ok("POST /v1/anchor", "").Differs(`{"batch_id":2,"leaf_count":3}`)).To(BeEmpty())
	s.Expect(chain.VerifyAgainst(t.Context(), config.Log, s.anchors.path(2), config.Log+".key.pub", chain.Options{}).AnchoredRecords).To(BeEquivalentTo(3))
}

func storedFiles(t *testing.T) Config {
	dir := t.TempDir()
	NewWithT(t).Expect(os.CopyFS(dir, os.DirFS("../chain/testdata/v1"))).To(Succeed())
	return Config{Log: filepath.Join(dir, "log.jsonl")}
}

func TestFilesOfTheFirstReleaseAreStillServed(t *testing.T) {
	config := storedFiles(t)
	s := open(t, config)
	hash := s.ok("GET /v1/evidence", "").Text("/evidence/1/artifact_hash")
	checkpoint, _ := os.ReadFile(config.Log + ".anchors/000001.checkpoint")
	s.Expect(s.ok("GET /v1/evidence/"+hash+"/proof", "").Text("/checkpoint")).To(BeEquivalentTo(checkpoint))
	s.Expect(s.ok("POST /v1/anchor", "").Text("/status")).To(Equal("no_evidence"))
}

func TestALogThatBreaksItsAnchorsIsNotServed(t *testing.T) {
	for want, spoil := range map[string]func(log string){
		"was cut": func(log string) { edit(t, log, func(c chains.Chain) chains.Chain { return c[:2] }) },
		"was rewritten": func(log string) {
			edit(t, log, func(c chains.Chain) chains.Chain { return c.Pick(1, 0, 2).Seal() })
		},
		`:2: record "ev_3"`:  func(log string) { edit(t, log, func(c chains.Chain) chains.Chain { return c.Pick(0, 2) }) },
		"the key that signs": func(log string) { _ = os.Remove(log + ".key") },
		"another key":        func(log string) { _ = os.WriteFile(log+".key", []byte(chains.NewKey(0).Private), 0o600) },
	} {
		config := storedFiles(t)
		spoil(config.Log)
		NewWithT(t).Expect(Open(t.Context(), config)).Error().To(MatchError(ContainSubstring(want)))
	}
}

func TestOtherWritersRecordsAreServedAndReplayed(t *testing.T) {
	s, maker := open(t, Config{Log: newLog(t)}), new(chains.Maker)
	s.add()
	for want, record := range map[string]chains.Record{
		`{"outcome":"mismatch","original":{"verdict":"PASS","score":1},"replayed":{"verdict":"FAIL","score":0}}`: maker.Row(false).Judged("PASS", 1),
		`{"outcome":"unavailable","replayed":null}`:                                                              maker.Row(true).With("/verifier_version", "9"),
	} {
		draft, _ := chain.NewDraft([]byte(record))
		receipts, err := chain.Log{Path: s.config.Log}.Append(t.Context(), draft)
		s.Expect(err).To(Succeed())
		s.Expect(s.ok("POST /v1/replay", chains.Record("{}").With("/artifact_hash", receipts[0].Hash)).Differs(chains.Record(want))).To(BeEmpty())
	}
}

func TestAnEditUnderTheServerIsNeverServed(t *testing.T) {
	s := open(t, Config{Log: newLog(t)})
	first, second := s.add(), s.add()
	s.add()
	root := s.ok("POST /v1/anchor", "").Text("/merkle_root")
	edit(t, s.config.Log, func(c chains.Chain) chains.Chain {
		return c.Edit(0, func(r chains.Record) chains.Record { return r.With("/verdict", "FAIL") })
	})
	s.Expect(s.status("GET /v1/evidence/"+first, "")).To(Equal(500))
	// A proof comes from the index, so it does not notice.
	s.Expect(s.ok("GET /v1/evidence/"+second+"/proof", "")).To(chainmatch.ProveInclusion(second, root))

	edit(t, s.config.Log, func(c chains.Chain) chains.Chain { return c[:2] })
	before, _ := os.ReadFile(s.config.Log)
	s.Expect(s.status("POST /v1/verify", row)).To(Equal(500))
	s.Expect(os.ReadFile(s.config.Log)).To(Equal(before))
}

func TestConcurrentRequestsLeaveOneChain(t *testing.T) {
	s := open(t, Config{Log: newLog(t)})
	var (
		clients sync.WaitGroup
		proofs  [12]chains.Record
	)
	for i := range proofs {
		clients.Go(func() {
			_, stored := s.call("POST /v1/verify", row)
			s.call("POST /v1/anchor", "")
			_, proofs[i] = s.call("GET /v1/evidence/"+stored.Text("/results/0/artifact_hash")+"/proof", "")
		})
	}
	clients.Wait()
	for _, proof := range proofs {
		s.Expect(proof).To(chainmatch.ProveInclusion(proof.Text("/artifact_hash"), proof.Text("/merkle_root")))
	}
	s.Expect(chain.Verify(t.Context(), s.config.Log, chain.Options{})).To(And(HaveField("OK", true), HaveField("Records", int64(len(proofs)))))
}

func TestBadRequestsAreExplainedAndStoreNothing(t *testing.T) {
	s := open(t, Config{Log: newLog(t)})
	const verify = "POST /v1/verify"
	for _, c := range []struct {
		route string
		body  chains.Record
		want  string
	}{
		{verify, row.With("/completions/0", strings.Repeat("x", maxBodyBytes)), "413 .*4 MiB"},
		{verify, row.With("/completions", make([]string, maxCompletions+1)), "413 .*1000 completions"},
		{verify, row.With("/completions", make([]string, 900)).With("/ground_truth/page", strings.Repeat("x", 100_000)), "413 .*64 MiB"},
		{verify, row.With("/completions", chains.Raw(`["a",7]`)), "422 .*/completions/1"},
		{verify, row.With("/completions", chains.Raw(`["a",null]`)), `422 .*\[string\]`},
		{verify, row.With("/ground_truth/pre_result", true), "422 .*pre_result"},
		{verify, row.With("/ground_truth/id", chains.Raw("9007199254740993")), "422 .*/ground_truth/id"},
		{verify, `{"completions":[],` + row[1:], "422 .*twice"},
		{verify, "", "422 .*ends too early"},
		{"POST /v1/replay", "{}", "422 .*artifact_hash"},
		{"GET /v1/evidence?cursor=7", "", "422 cursor"},
		{"GET /v1/evidence?verifier_id=a;b", "", "422 the query"},
		{"GET /v1/evidence/%ff", "", "404 no record"},
		{"GET /v1/anchor", "", "405 .*POST"},
		{"GET /v2", "", "404 .*route"},
	} {
		status, answer := s.call(c.route, c.body)
		s.Expect(fmt.Sprint(status, " ", answer.Text("/detail"))).To(MatchRegexp(c.want))
	}
	s.Expect(os.ReadFile(s.config.Log)).To(BeEmpty())
}

func TestARequestsEpisodeAndPromptAreStored(t *testing.T) {
	s := open(t, Config{Log: newLog(t)})
	s.ok("POST /v1/verify", "\uFEFF"+row.With("/episode_id", "ep").With("/prompt", "Add it.").With("/ground_truth/query", "SELECT 1"))
	record := chains.Record(s.ok("GET /v1/evidence", "").Get("/evidence/0/record"))
	s.Expect([]string{record.Text("/episode_id"), record.Text("/input/prompt"), record.Text("/evidence/query")}).To(HaveExactElements("ep", "Add it.", "SELECT 1"))
}

func TestWhichKeyOpensWhat(t *testing.T) {
	for _, c := range []struct {
		user, admin string
		// The statuses of listing and of anchoring, with no key, the user's and the admin's.
		want string
	}{
		{"user", "admin", "[401 401 200 403 200 200]"},
		{"user", "", "[401 401 200 200 401 401]"},
		{"", "admin", "[200 401 200 401 200 200]"},
	} {
		s := open(t, Config{Log: newLog(t), APIKey: c.user, AdminKey: c.admin})
		var got []int
		for _, key := range []string{"", "user", "admin"} {
			got = append(got, s.status("GET /v1/evidence", "", "X-API-Key", key), s.status("POST /v1/anchor", "", "X-API-Key", key))
		}
		s.Expect(fmt.Sprint(got)).To(Equal(c.want))
	}
}

func TestWithoutAKeyOnlyThisMachineIsServed(t *testing.T) {
	s := open(t, Config{Log: newLog(t)})
	s.Expect(s.status("GET /v1/evidence", "", "Host", "[::1]:8080")).To(Equal(200))
	s.Expect(s.status("GET /v1/evidence", "", "Host", "localhost")).To(Equal(200))
	s.Expect(s.status("GET /v1/evidence", "", "Host", "rebound.example")).To(Equal(403))
	s.Expect(s.status("POST /v1/verify", row, "Origin", "https://other.example")).To(Equal(403))

	for address, loopback := range map[string]bool{"127.0.0.1": true, "::1": true, "": false, "0.0.0.0": false, "::": false, "192.0.2.1": false} {
		s.Expect(mayListen(net.ParseIP(address), "") == nil).To(Equal(loopback), address)
		s.Expect(mayListen(net.ParseIP(address), "key")).To(Succeed())
	}
}
