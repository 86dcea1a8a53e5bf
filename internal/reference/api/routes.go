package api

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/evidencekit/evidencekit/internal/reference/chain"
)

const maxBodyBytes = 4 << 20

// refusal is an error that the client is told.
type refusal struct {
	status int
	detail string
}

func (r refusal) Error() string { return r.detail }

func refuse(status int, format string, args ...any) error {
	return refusal{status, fmt.Sprintf(format, args...)}
}

func (s *Server) newRoutes() *http.ServeMux {
	mux := http.NewServeMux()
	route(s, mux, "POST", "/v1/verify", s.verify)
	route(s, mux, "GET", "/v1/evidence", s.list)
	route(s, mux, "GET", "/v1/evidence/{hash}", s.fetch)
	route(s, mux, "GET", "/v1/evidence/{hash}/proof", s.proof)
	route(s, mux, "POST", "/v1/anchor", s.anchor)
	route(s, mux, "POST", "/v1/replay", s.replay)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		s.fail(w, r, refuse(http.StatusNotFound, "there is no such route"))
	})
	return mux
}

// route checks the method itself, because the mux's own refusal would not be JSON.
func route[T any](s *Server, mux *http.ServeMux, method, path string, handle func(*http.Request) (T, error)) {
	mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
		if r.Method != method {
			w.Header().Set("Allow", method)
			s.fail(w, r, refuse(http.StatusMethodNotAllowed, "this route takes %s", method))
			return
		}
		answer, err := handle(r)
		if err != nil {
			s.fail(w, r, err)
			return
		}
		respond(w, http.StatusOK, answer)
	})
}

// ServeHTTP answers one request.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := s.admit(r); err != nil {
		s.fail(w, r, err)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), workTimeout)
	defer cancel()
	r = r.WithContext(ctx)
	r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
	s.routes.ServeHTTP(w, r)
}

func (s *Server) admit(r *http.Request) error {
	if s.config.APIKey != "" {
		if user, admin := bears(r, s.config.APIKey), bears(r, s.config.AdminKey); !user && !admin {
			return refuse(http.StatusUnauthorized, "the X-API-Key header is missing or wrong")
		}
		return nil
	}
	// With no key, a web page in a local browser could otherwise write records or, by a name of its own, read them.
	host := (&url.URL{Host: r.Host}).Hostname()
	if !strings.EqualFold(host, "localhost") && !net.ParseIP(host).IsLoopback() || new(http.CrossOriginProtection).Check(r) != nil {
		return refuse(http.StatusForbidden, "a server without an API key answers only requests to a loopback address that come from no other site")
	}
	return nil
}

// bears compares digests, so that the time taken tells nothing of the key, not even its length.
func bears(r *http.Request, key string) bool {
	given, want := sha256.Sum256([]byte(r.Header.Get("X-API-Key"))), sha256.Sum256([]byte(key))
	return subtle.ConstantTimeCompare(given[:], want[:]) == 1 && key != ""
}

func (s *Server) fail(w http.ResponseWriter, r *http.Request, err error) {
	told, ok := errors.AsType[refusal](err)
	if !ok {
		s.config.Logger.Printf("%s %.200q: %v", r.Method, r.URL.Path, err)
		told = refusal{http.StatusInternalServerError, "the request failed; the server's standard error says why"}
	}
	respond(w, told.status, struct {
		Detail string `json:"detail"`
	}{told.detail})
}

func respond[T any](w http.ResponseWriter, status int, answer T) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	// A write fails only for a client that has gone.
	_ = json.MarshalEncode(jsontext.NewEncoder(w, jsontext.AllowInvalidUTF8(true)), answer)
}

// decode reads a body as strictly as a record; form describes it to a client that got it wrong.
func decode[T any](r *http.Request, form string) (request T, err error) {
	body, err := io.ReadAll(chain.Text(r.Body))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return request, refuse(http.StatusRequestEntityTooLarge, "the body is larger than %d MiB", maxBodyBytes>>20)
	}
	if err != nil {
		return request, refuse(http.StatusBadRequest, "the body could not be read: %v", err)
	}
	canonical, err := chain.Canonical(body)
	if err != nil {
		return request, refuse(http.StatusUnprocessableEntity, "the body: %v", err)
	}
	if err := json.Unmarshal(canonical, &request); err != nil {
		at := ""
		if semantic, ok := errors.AsType[*json.SemanticError](err); ok && semantic.JSONPointer != "" {
			at = fmt.Sprintf("; %.100s is of another type", semantic.JSONPointer)
		}
		return request, refuse(http.StatusUnprocessableEntity, "the body must be %s%s", form, at)
	}
	return request, nil
}
