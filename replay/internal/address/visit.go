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

// A Way is how the browser reaches the archive.
type Way int

// The three ways in.
const (
	Proxy  Way = iota // the browser asks for original URLs
	Path              // it asks for wayback paths
	Origin            // it asks each site's own origin under localhost
)

// A Visit is what stays the same while a person follows links: the way into the archive, the date
// and the collection. It turns original URLs into addresses that keep those.
type Visit struct {
	Way        Way
	Date       string  // the digits that were asked for; empty for all time
	Collection string  // empty for all
	Port       string  // the server's, as the browser knows it; empty for 80
	Labels     *Labels // remembers hashed labels; may be nil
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
		return wayback.Path()
	case site.Scheme == "ftp":
		return "http://localhost" + v.portSuffix() + wayback.Path()
	}
	site.Date, site.Collection = v.Date, v.Collection
	if !strings.HasPrefix(rest, "/") {
		rest = "/" + rest
	}
	return "http://" + v.Labels.Label(site) + Domain + v.portSuffix() + rest
}

func (v Visit) portSuffix() string {
	if v.Port == "" {
		return ""
	}
	return ":" + v.Port
}

// Escape returns an address fit for a header, between angle brackets or not: controls, spaces,
// quotes, brackets and bytes outside ASCII are escaped, as is a % that starts no escape.
func Escape(address string) string { return urlkey.Escape(address) }
