package address

import (
	"strings"

	"revenant/index/urlkey"
)

// Reserved starts the paths that are Revenant's own on every replayed origin.
const Reserved = "/__revenant/"

// Go starts a path that ends in an absolute URL, and redirects to the site origin for that URL. The
// shim uses it for labels that only the server can work out.
const Go = Reserved + "go/"

// Source goes before a path on a site origin, for the payload unchanged. From that the shim learns how a style
// spelled its URLs.
const Source = Reserved + "source"

// Entrance goes before a wayback path, for the page that takes a browser to where that capture can
// run its scripts.
const Entrance = Reserved + "enter"

// Keyed starts a path that goes on with a key, and then as a wayback path does.
const Keyed = Reserved + "key/"

// CutKey splits a path into its key, which is empty if it has none, and the rest.
func CutKey(path string) (key, rest string) {
	after, isKeyed := strings.CutPrefix(path, Keyed)
	if !isKeyed {
		return "", path
	}
	key, rest, _ = strings.Cut(after, "/")
	return key, "/" + rest
}

// A Way is how the browser reaches the archive.
type Way int

// The three ways in.
const (
	Proxy  Way = iota // the browser asks for original URLs
	Path              // it asks for wayback paths
	Origin            // it asks each site's own origin
)

// A Visit is what stays the same while a person follows links: the way into the archive, the date
// and the collection. It turns original URLs into addresses that keep those.
type Visit struct {
	Way        Way
	Date       string  // the digits that were asked for; empty for all time
	Collection string  // empty for all
	Server     Server  // as the browser knows it
	Labels     *Labels // remembers hashed labels; may be nil
	Key        string  // that wayback paths lie under; may be empty
}

// BasePath returns what goes before the server's own paths on the origin that the browser is at.
func (v Visit) BasePath() string {
	if v.Way != Path {
		return ""
	}
	return v.Server.BasePath
}

// Prefix returns what goes before the visit's wayback paths.
func (v Visit) Prefix() string { return v.BasePath() + v.KeyPath() }

// KeyPath returns the part of Prefix that has the key, or "" if there is none.
func (v Visit) KeyPath() string {
	if v.Key == "" {
		return ""
	}
	return Keyed + v.Key
}

// Address returns where the browser must go for an absolute URL. The modifier is used in wayback
// paths only. A URL whose scheme is not http, https or ftp is returned as it is.
func (v Visit) Address(absoluteURL, modifier string) string {
	if v.Way == Proxy {
		return absoluteURL
	}
	site, rest, ok := SiteOf(absoluteURL)
	if !ok {
		return absoluteURL
	}
	wayback := Wayback{Collection: v.Collection, Date: v.Date, Modifier: modifier, URL: absoluteURL}
	switch {
	case v.Way == Path:
		return v.Prefix() + wayback.Path()
	case site.Scheme == "ftp":
		return v.Server.Home() + wayback.Path()
	}
	site.Date, site.Collection = v.Date, v.Collection
	if !strings.HasPrefix(rest, "/") {
		rest = "/" + rest
	}
	return v.Server.SiteOrigin(v.Labels.Label(site)) + rest
}

// Escape returns an address fit for a header, between angle brackets or not: controls, spaces,
// quotes, brackets and bytes outside ASCII are escaped, as is a % that starts no escape.
func Escape(address string) string { return urlkey.Escape(address) }
