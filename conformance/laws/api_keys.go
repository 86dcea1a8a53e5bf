package laws

import (
	"cmp"
	"crypto/rand"
	"net/http"

	"github.com/evidencekit/evidencekit/conformance/adapter"
)

type apiRoute func(*apiTrial) adapter.Request

func apiKeyLaws() []Law {
	wrong := func(string) string { return "evidencekit-" + rand.Text() }
	read := func(path func(apiHash) string) apiRoute {
		return func(a *apiTrial) adapter.Request {
			return adapter.Request{Method: http.MethodGet, Path: path(a.storeNew(1)[0])}
		}
	}
	verify := func(*apiTrial) adapter.Request {
		return adapter.Request{Method: http.MethodPost, Path: "/v1/verify", Body: []byte(apiRow(true))}
	}
	replay := func(a *apiTrial) adapter.Request {
		return adapter.Request{Method: http.MethodPost, Path: "/v1/replay", Body: []byte(apiReplayBody(a.storeNew(1)[0]))}
	}
	anchor := func(*apiTrial) adapter.Request { return adapter.Request{Method: http.MethodPost, Path: "/v1/anchor"} }
	return []Law{{
		ID: "api.keys", Level: Core,
		Rule: "A wrong key is 401 on every route, and a missing one is refused.",
		Why:  "One open route is enough to read the evidence, or to add to it.",
		Cases: []Case{
			apiLockedOut("verify", verify, wrong),
			apiLockedOut("fetch", read(apiHash.path), wrong),
			apiLockedOut("list", read(func(apiHash) string { return "/v1/evidence?limit=1" }), wrong),
			apiLockedOut("proof", read(apiHash.proofPath), wrong),
			apiLockedOut("replay", replay, wrong).needing(apiProfile()),
			// This route takes a key of its own, and vr.dev forbids every other.
			apiLockedOut("anchor", anchor, wrong, http.StatusForbidden).needing(apiAnchoring()),
			apiLockedOut("one-character-short", read(apiHash.path), func(key string) string { return cmp.Or(key[:len(key)-1], wrong(key)) }),
			apiLockedOut("one-character-more", read(apiHash.path), func(key string) string { return key + "x" }),
			// A server may offer a caller without a key to pay instead.
			apiLockedOut("no-key", read(apiHash.path), func(string) string { return "" }, http.StatusPaymentRequired, http.StatusForbidden),
		},
	}}
}

func apiLockedOut(name string, route apiRoute, key func(right string) string, also ...int) Case {
	return apiCase(name, func(a *apiTrial) {
		request := route(a)
		if request.Key = key(a.server.Key); request.Key != "" && request.Key == a.server.AdminKey {
			request.Key += "x"
		}
		a.did("used another key than the right one, or none")
		a.refused(a.send(request), append([]int{http.StatusUnauthorized}, also...)...)
	}).needing(apiKeyed())
}
