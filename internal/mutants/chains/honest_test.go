package chains

import (
	"context"
	"errors"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/conformance/laws"
	fixture "github.com/evidencekit/evidencekit/fixtures/chains"
)

// passes demands that every case passes, but for skips that name one of the capabilities.
func passes(t *testing.T, results map[string]laws.Result, lacking ...string) {
	t.Helper()
	lacked := map[string]bool{}
	for id, result := range results {
		switch {
		case result.Status == laws.Skip && len(result.Capabilities) == 1 && slices.Contains(lacking, result.Capabilities[0]):
			lacked[result.Capabilities[0]] = true
		case result.Status != laws.Pass:
			t.Errorf("%s: %+v", id, result)
		}
	}
	if len(lacked) != len(lacking) {
		t.Errorf("cases skipped for %v, want for each of %v", lacked, lacking)
	}
}

// yesOrNo answers with nothing but valid or not.
func yesOrNo(run job) job {
	return func(ctx context.Context, path string) (report, error) {
		r, err := run(ctx, path)
		if r.Outcome != adapter.Closed {
			r.Outcome = adapter.Mismatch
		}
		return report{Outcome: r.Outcome}, err
	}
}

func TestHonestChainsAreNotAccused(t *testing.T) {
	salted := hashing(func(r fixture.Record) fixture.Record { return "v2" + r })
	salted.Verify, salted.Audit = yesOrNo(salted.Verify), yesOrNo(salted.Audit)
	right := reference()
	for name, honest := range map[string]struct {
		chain   *adapter.Chain
		lacking string
	}{
		"the reference":                  {right, ""},
		"another hashing, and yes or no": {salted, "profile"},
		"a verifier that seals nothing": {
			&adapter.Chain{Profile: adapter.ChainProfile, Verify: yesOrNo(right.Verify), VerifyCheckpoint: right.VerifyCheckpoint},
			"append checkpoint audit regression curate curate-episode reports",
		},
		"a writer that verifies nothing": {
			&adapter.Chain{Profile: adapter.ChainProfile, Append: right.Append},
			"verify checkpoint verify-checkpoint audit regression curate curate-episode",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var lacking []string
			for job := range strings.FieldsSeq(honest.lacking) {
				lacking = append(lacking, "chain-"+job)
			}
			passes(t, run(t, adapter.Implementation{Chain: honest.chain}, "chain."), lacking...)
		})
	}
}

func TestAChainThatNobodyCanSealIsNotRun(t *testing.T) {
	runner := laws.NewRunner(adapter.Implementation{Chain: &adapter.Chain{Verify: reference().Verify}}, laws.Options{})
	defer func() { _ = runner.Close() }()
	if _, err := runner.Preflight(t.Context(), laws.Chain); err == nil || !strings.Contains(err.Error(), "append") {
		t.Errorf("got %v, want an error that names the job append", err)
	}
}

func asItIs(reference http.Handler) http.Handler { return reference }

func TestTheReferenceServerPassesAgainOnItsOwnRecords(t *testing.T) {
	t.Parallel()
	impl := adapter.Implementation{API: serve(t, asItIs)}
	passes(t, run(t, impl, "api."))
	passes(t, run(t, impl, "api."))
}

func TestSortedPairsBreakOnlyTheLawAboutInteriorNodes(t *testing.T) {
	t.Parallel()
	server := serve(t, (&batches{}).server())
	server.Profile = ""
	results := run(t, adapter.Implementation{API: server}, "api.")
	const interior = "api.interior-node/parent-of-a-leaf"
	if results[interior].Status != laws.Fail {
		t.Errorf("%s: %+v", interior, results[interior])
	}
	delete(results, interior)
	passes(t, results, "api-profile")
}

func TestOtherWritersDoNotFailAServer(t *testing.T) {
	t.Parallel()
	busy := serving(map[string]func(call) answer{verifyRoute: func(c call) answer {
		other := c
		other.body = `{"verifier_id":"vr/database.row.exists","completions":["somebody else's"],"ground_truth":{}}`
		other.ask()
		return c.ask()
	}})
	passes(t, run(t, adapter.Implementation{API: serve(t, busy)}, "api."))
}

func TestNothingIsAnchoredUnlessAllowed(t *testing.T) {
	t.Parallel()
	server := serve(t, serving(map[string]func(call) answer{anchorRoute: func(c call) answer {
		t.Error("/v1/anchor was called")
		return c.ask()
	}}))
	server.AllowAnchor = false
	passes(t, run(t, adapter.Implementation{API: server}, "api."), "api-anchoring")
}

func limited(refusals int32, retryAfter string) func(http.Handler) http.Handler {
	var seen atomic.Int32
	return func(reference http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if seen.Add(1) > refusals {
				reference.ServeHTTP(w, r)
				return
			}
			w.Header().Set("Retry-After", retryAfter)
			w.WriteHeader(http.StatusTooManyRequests)
		})
	}
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	t.Parallel()
	passes(t, run(t, adapter.Implementation{API: serve(t, limited(2, ""))}, "api.verify/"))
}

func TestWhatIsNotTheServersFaultEndsTheRun(t *testing.T) {
	t.Parallel()
	wrongKey := serve(t, asItIs)
	wrongKey.Key = "another"
	for want, server := range map[string]*adapter.API{"429": serve(t, limited(1, "86400")), "EVIDENCEKIT_API_KEY": wrongKey} {
		runner := laws.NewRunner(adapter.Implementation{API: server}, laws.Options{})
		if _, err := runner.Preflight(t.Context(), laws.API); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that names %s", err, want)
		}
		_ = runner.Close()
	}
}

func TestAFailureShowsNoKey(t *testing.T) {
	t.Parallel()
	echo := serving(map[string]func(call) answer{verifyRoute: func(c call) answer {
		return answer{http.StatusInternalServerError, fixture.Record("bad header " + c.Header.Get("X-API-Key"))}
	}})
	result := run(t, adapter.Implementation{API: serve(t, echo)}, "api.verify/pass")["api.verify/pass"]
	if result.Status != laws.Fail || !strings.Contains(result.Message, "bad header [key]") {
		t.Errorf("got %+v", result)
	}
}

func TestAFalseClaimOfTheProfileFailsACaseAndNotTheKit(t *testing.T) {
	right := reference()
	claimant := &adapter.Chain{Profile: adapter.ChainProfile, VerifyCheckpoint: right.VerifyCheckpoint}
	claimant.Append = func(ctx context.Context, log string, lines []byte) (report, error) {
		r, err := right.Append(ctx, log, lines)
		return r, errors.Join(err, os.WriteFile(log, []byte(strings.ReplaceAll(read(log), "sha256:", "blake2b:")), 0o644))
	}
	result := run(t, adapter.Implementation{Chain: claimant}, "chain.checkpoint-holds/grown")["chain.checkpoint-holds/grown"]
	if result.Status != laws.Fail || !strings.Contains(result.Message, "as the profile says") {
		t.Errorf("got %+v", result)
	}
}
