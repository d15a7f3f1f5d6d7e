package jobs

import (
	"errors"
	"fmt"
	"strings"

	"revenant/cmd/revenant/internal/console"
	"revenant/cmd/revenant/internal/control"
	"revenant/index"
	"revenant/index/urlkey"
	"revenant/internal/wayback"
)

// forTargets calls act for each message that the typed argument names. If it is not the id of a
// message, act is called once with the argument as a URL.
func forTargets(a *index.Archive, typed string, act func(target string) error) error {
	messages, err := a.MessageIDs(typed)
	if errors.Is(err, index.ErrNoMessage) {
		return fmt.Errorf("%s: %w; a message's id is the end of its address in the reader, /mail/ID", console.Plain(typed), err)
	}
	if err != nil {
		return err
	}
	if messages == nil {
		url, err := ruleURL(typed)
		if err != nil {
			return err
		}
		return act(url)
	}
	for _, message := range messages {
		if err := act(message); err != nil {
			return err
		}
	}
	return nil
}

// ruleURL returns the URL for a block or a share, from an address as people paste it. It refuses
// an address that would silently cover nothing.
func ruleURL(typed string) (string, error) {
	url := urlkey.Normalize(PastedURL(typed))
	if strings.HasSuffix(url, "/*") {
		url = strings.TrimSuffix(url, "*")
	}
	parts := urlkey.Split(url)
	switch {
	case !isAddress(parts, typed):
		return "", control.UsageError("%q is not an address or the id of a message: give one such as www.example.org/~kim/", typed)
	case strings.Contains(parts.Authority, "*") || strings.HasSuffix(url, "*"):
		return "", control.UsageError(
			"%s has a wildcard, but a block or a share is one address and all beneath it: name each host or folder", typed)
	case strings.ContainsAny(parts.Authority, " \t"):
		return "", control.UsageError("%q is not an address: give one such as www.example.org/~kim/", typed)
	case strings.Contains(parts.Authority, ".localhost"):
		return "", control.UsageError("%s is where this server shows the page: give the page's original address", typed)
	}
	return url, nil
}

// isAddress tells an address from a plain word or a search such as sender:ann, which also have the
// form of a URL once they are normalized.
func isAddress(parts urlkey.Parts, typed string) bool {
	if !parts.HasAuthority {
		wrapsURL := strings.Contains(parts.Path, "://") // Crawlers write such as urn:thumbnail:http://example.org/.
		return parts.Scheme == "mailto" || wrapsURL
	}
	typedWithScheme := strings.HasPrefix(strings.ToLower(strings.TrimSpace(typed)), parts.Scheme+"://")
	isIPv6 := strings.HasPrefix(parts.Authority, "[")
	if typedWithScheme || isIPv6 {
		return parts.Authority != ""
	}
	// Parts.Server would drop a default port, which here is a sign that a host is meant.
	name, port, _ := strings.Cut(parts.Authority, ":")
	if port != "" {
		return strings.Trim(port, "0123456789") == ""
	}
	return strings.Contains(name, ".") || name == "localhost" || name == "mailbag"
}

// PastedURL returns the page that a wayback address shows, and any other address as it is.
func PastedURL(typed string) string {
	if pasted, ok := wayback.ParsePasted(typed); ok {
		return pasted.URL
	}
	return strings.TrimSpace(typed)
}
