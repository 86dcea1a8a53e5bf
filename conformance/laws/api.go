package laws

import (
	"slices"

	"github.com/evidencekit/evidencekit/conformance/adapter"
)

func apiSuite() suite {
	return suite{
		name: API,
		laws: func(wired) []Law {
			return slices.Concat(apiStoreLaws(), apiKeyLaws(), apiListLaws(), apiProofLaws(), apiReplayLaws(), apiProfileLaws())
		},
		provided: func(impl adapter.Implementation) bool { return impl.API != nil },
		serial:   true,
	}
}

func apiCase(name string, run func(*apiTrial)) Case {
	return try(name, func(t *trial) { run(&apiTrial{trial: t, server: t.impl.API}) })
}

func apiProfileCase(name string, run func(*apiTrial)) Case {
	return apiCase(name, run).needing(apiProfile())
}

func apiProfile() capability {
	return chainProfileClaim("api-profile", func(t *trial) string { return t.impl.API.Profile })
}

func apiAnchoring() capability {
	return capability{name: "api-anchoring", missing: func(t *trial) string {
		return unless(t.impl.API.AllowAnchor, "anchoring may cost money, so it takes --allow-anchor")
	}}
}

func apiKeyed() capability {
	return capability{name: "api-keys", missing: func(t *trial) string {
		return unless(t.impl.API.Key != "", "no API key was given, so the server is taken to demand none")
	}}
}
