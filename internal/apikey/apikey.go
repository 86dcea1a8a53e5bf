// Package apikey reads the evidence API's keys, for the server and for the suite.
// They come from the environment, since arguments show in a process list and config files get committed.
package apikey

import (
	"fmt"
	"os"
	"strings"
	"unicode"
)

// The variables that hold the keys.
const (
	UserVariable  = "EVIDENCEKIT_API_KEY"
	AdminVariable = "EVIDENCEKIT_ADMIN_KEY"
)

// FromEnvironment gives the two keys; one that is not set is empty.
func FromEnvironment() (user, admin string, err error) {
	if user, err = read(UserVariable); err == nil {
		admin, err = read(AdminVariable)
	}
	return user, admin, err
}

func read(variable string) (string, error) {
	// HTTP drops the white space around a header's value, such as the line end of a key's file.
	key := strings.TrimSpace(os.Getenv(variable))
	if strings.ContainsFunc(key, unicode.IsControl) {
		return "", fmt.Errorf("%s holds a line break or another control character, which no HTTP header can carry", variable)
	}
	return key, nil
}
