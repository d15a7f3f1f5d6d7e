package storage

import (
	"errors"
	"net/url"
	"regexp"
	"strings"
)

// Redact returns a path or URL fit for a message. A user name, a password, a query and a fragment
// are each replaced by "…", since any of them may be a secret.
func Redact(location string) string {
	public := WithoutQuery(location)
	if HasCredentials(location) {
		scheme, _, _ := strings.Cut(location, "://")
		at := strings.LastIndexByte(location, '@')
		if at >= len(public) {
			// The @ may end a password that holds a question mark, or be part of a token.
			return scheme + "://…"
		}
		return scheme + "://…" + public[at:] + queryMark(location, public)
	}
	return public + queryMark(location, public)
}

// queryMark returns the placeholder for what WithoutQuery has cut from a location.
func queryMark(location, public string) string {
	if len(public) == len(location) {
		return ""
	}
	return location[len(public):len(public)+1] + "…"
}

// WithoutQuery cuts a URL before its query or fragment. A path or an s3 URL has neither, and stays whole.
func WithoutQuery(location string) string {
	_, _, isS3 := splitS3(location)
	end := strings.IndexAny(location, "?#")
	if isS3 || end < 0 || !strings.Contains(location[:end], "://") {
		return location
	}
	return location[:end]
}

// HasCredentials reports whether a URL holds a user name or a password.
func HasCredentials(location string) bool {
	scheme, rest, isURL := strings.Cut(location, "://")
	server := serverOf(location)
	if !isURL || !strings.Contains(rest, "@") || !strings.ContainsAny(server, "@:") {
		return false
	}
	// Either the colon starts a port and the @ is in the path, or a password contains a slash.
	parsed, err := url.Parse(scheme + "://" + server)
	return err != nil || parsed.User != nil || !IsRemote(location) || strings.HasSuffix(server, ":")
}

// withoutURL returns the cause of a failed request without the URL, and with any query in its text
// hidden.
func withoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return redactedError{failure.Err}
	}
	return err
}

// quotedQuery matches a query where net/http quotes what a server sent, such as a bad redirect.
var quotedQuery = regexp.MustCompile(`\?(?:[^"\\]|\\.)*`)

type redactedError struct{ cause error }

func (e redactedError) Error() string { return quotedQuery.ReplaceAllString(e.cause.Error(), "?…") }
func (e redactedError) Unwrap() error { return e.cause }
