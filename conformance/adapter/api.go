package adapter

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
)

// responseLimit bounds an answer's body.
const responseLimit = 64 << 20

// API is the server that suite api certifies. The suite stores records in it.
type API struct {
	// URL is what comes before /v1, such as http://127.0.0.1:8080.
	URL string
	// Key is sent in X-API-Key. Leave it empty for a server that demands none.
	Key string
	// AdminKey is sent to /v1/anchor; if empty, Key is.
	AdminKey string
	// AllowAnchor lets the suite call /v1/anchor, which on a real deployment may pay for a transaction.
	AllowAnchor bool
	// Profile is ChainProfile or empty.
	Profile string
	// Transport, if set, carries the requests.
	Transport http.RoundTripper
}

// Request is one call of a route.
type Request struct {
	Method string
	// Path starts with /v1 and may end in a query.
	Path string
	// Key is sent in X-API-Key, unless it is empty.
	Key string
	// Body is JSON, or nil.
	Body []byte
}

// Response is a server's answer, whatever its status.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
}

// Do sends one request. It follows no redirect, which would carry the key to another host.
func (a *API) Do(ctx context.Context, r Request) (Response, error) {
	request, err := http.NewRequestWithContext(ctx, r.Method, strings.TrimRight(a.URL, "/")+r.Path, bytes.NewReader(r.Body))
	if err != nil {
		return Response{}, fmt.Errorf("%w: %w", ErrNotStarted, err)
	}
	if r.Key != "" {
		request.Header.Set("X-API-Key", r.Key)
	}
	if r.Body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	client := http.Client{
		Transport:     cmp.Or(a.Transport, http.DefaultTransport),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if unreachable(err) {
		return Response{}, fmt.Errorf("%w: %w", ErrNotStarted, err)
	}
	if err != nil {
		return Response{}, &Error{Cause: fmt.Sprint("it gave no HTTP answer: ", err)}
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, responseLimit+1))
	switch {
	case err != nil:
		return Response{}, &Error{Cause: fmt.Sprint("its answer broke off: ", err)}
	case len(body) > responseLimit:
		return Response{}, &Error{Cause: fmt.Sprintf("its answer is larger than %d MiB", responseLimit>>20)}
	}
	return Response{response.StatusCode, response.Header, body}, nil
}

// unreachable tells a wrong address, scheme or certificate from a server that answers badly.
func unreachable(err error) bool {
	op, isOp := errors.AsType[*net.OpError](err)
	_, isCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	return isOp && op.Op == "dial" || isCertificate || errors.Is(err, http.ErrSchemeMismatch)
}
