package adapter_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"

	"github.com/evidencekit/evidencekit/conformance/adapter"
)

func TestAChainCommandsAnswers(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the commands need a POSIX shell")
	}
	for script, want := range map[string]string{
		`echo fine`: "closed",
		`exit 1`:    "mismatch",
		`echo '{"outcome":"mismatch","broken":{"id":"ev_2"}}'; exit 1`: "mismatch at ev_2",
		`echo '{"outcome":"mismatch"}'`:                                "its exit code says closed",
		`echo '{"outcome":"closed","ok":false}'`:                       `"ok": false`,
		`echo 'checking {"outcome":"closed"}'`:                         "one JSON report and nothing else",
		`echo 'Traceback (most recent call last):' >&2; exit 1`:        "it crashed",
		`exit 3`: "it crashed",
	} {
		report, err := adapter.Command{Argv: []string{"sh", "-c", script, "{log}"}}.Chain().Verify(t.Context(), "log")
		got := string(report.Outcome)
		if report.Detailed {
			got += " at " + report.Broken
		}
		if err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %q, %v; want %s", script, got, err, want)
		}
	}
}

func TestAnAPIKeyFollowsNoRedirect(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer elsewhere.Close()
	server := httptest.NewServer(http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect))
	defer server.Close()
	response, err := (&adapter.API{URL: server.URL}).Do(t.Context(), adapter.Request{Method: "GET", Path: "/v1/evidence", Key: "secret"})
	if err != nil || response.Status != http.StatusTemporaryRedirect {
		t.Errorf("got %d, %v", response.Status, err)
	}
}

func TestAnAPIThatIsNotReachedIsNotBlamed(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer server.Close()
	for url, blamed := range map[string]bool{server.URL: true, strings.Replace(server.URL, "http:", "https:", 1): false} {
		_, err := (&adapter.API{URL: url}).Do(t.Context(), adapter.Request{Method: "GET", Path: "/v1/evidence"})
		if err == nil || errors.Is(err, adapter.ErrNotStarted) == blamed {
			t.Errorf("%s: got %v", url, err)
		}
	}
}
