package certify

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/evidencekit/evidencekit/conformance/adapter"
	"github.com/evidencekit/evidencekit/internal/apikey"
)

// APISettings are the options of suite api. Its keys come from the environment.
type APISettings struct {
	URL         string `toml:"url"`
	AllowAnchor bool   `toml:"allow_anchor"`
	// Profile is the one that the server claims, if any.
	Profile string `toml:"profile"`
}

func (a *APISettings) flags(set *pflag.FlagSet) {
	set.StringVar(&a.URL, "url", a.URL, "suite api: the server's `URL`; records are written to it, with the key in "+apikey.UserVariable)
	set.BoolVar(&a.AllowAnchor, "allow-anchor", a.AllowAnchor, "suite api: also call /v1/anchor, which may cost money, with the key in "+apikey.AdminVariable)
	set.StringVar(&a.Profile, "api-profile", a.Profile, "suite api: claim the `PROFILE` "+adapter.ChainProfile)
}

// adapter is the user's own implementation, or nil if the settings name none.
func (a APISettings) adapter(s Settings) (*adapter.API, error) {
	if a.URL == "" {
		if len(s.Command) > 0 || a.Profile != "" {
			return nil, errors.New("suite api judges a running server, so it needs --url URL")
		}
		return nil, nil
	}
	base, err := url.Parse(a.URL)
	switch {
	case err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" || strings.ContainsAny(a.URL, "?#"):
		return nil, errors.New("--url must be of the form http://HOST:PORT or https://HOST/PATH")
	case base.User != nil:
		return nil, fmt.Errorf("--url must hold no password, as it is shown in reports; the key goes in %s", apikey.UserVariable)
	}
	server := &adapter.API{URL: strings.TrimSuffix(strings.TrimRight(a.URL, "/"), "/v1"), AllowAnchor: a.AllowAnchor, Profile: a.Profile}
	if server.Key, server.AdminKey, err = apikey.FromEnvironment(); err == nil {
		err = knownProfile(a.Profile)
	}
	if err != nil {
		return nil, err
	}
	anchoring := "It will not anchor them, as --allow-anchor is not given."
	if a.AllowAnchor {
		anchoring = "It will also anchor them, and whatever else is waiting."
	}
	fmt.Fprintf(os.Stderr, "Suite api will write records to %s, and cannot remove them. %s\n", server.URL, anchoring)
	return server, nil
}
