// Package rewrite makes an archived response work from the address at which it is replayed. It
// changes headers and documents as they stream, and serves the scripts that it adds to pages.
package rewrite

import (
	"strings"
	"time"

	"revenant/internal/links"
	"revenant/replay/internal/address"
)

// A Page is a capture and the way in which it is being replayed.
type Page struct {
	URL   string    // the original URL that was asked for
	Time  time.Time // of the capture
	Visit address.Visit
	// Modifier is kept in the Location of a redirect, so that id_ leads to id_.
	Modifier string
	// Destination is what the browser wants the response for, in the words of Sec-Fetch-Dest, or
	// empty if that is not known. Only what a browser shows as a page gets the shim, and only a
	// window needs Neighbours.
	Destination string
	// Static is for a page that may run no scripts. Its own are left unchanged, and none are added.
	Static bool
	// EscapesPercent escapes each % in a link's path that starts no escape, which reverse proxies refuse.
	EscapesPercent bool
	// Enters makes the shim leave for address.Entrance before the page's own scripts run.
	Enters bool
	// Home is the UI's address, for a page on a site origin, on the content host or under a key.
	// Under a key it may be empty, and the shim then takes the origin in the address bar.
	Home string
	// Banner adds the banner and the players.
	Banner bool
	// Language is the code of the banner's language.
	Language string
	// Dated and Permalink are what the banner says of this capture, in a window or in a frame.
	Dated     Dated
	Permalink string
	// Neighbours is called, if set, only for a page that may show the banner.
	Neighbours func() Neighbours
}

// Dated is as much as is known of a capture's date.
type Dated struct {
	Date    string `json:"date"` // such as 1999, 1999-05 or 1999-05-17
	Guessed bool   `json:"guessed,omitempty"`
}

// Neighbours is what the banner says of a capture's place among others. Links that are empty
// are not shown.
type Neighbours struct {
	Previous *Neighbour `json:"previous,omitempty"`
	Next     *Neighbour `json:"next,omitempty"`
	Captures int        `json:"captures,omitempty"`
	More     bool       `json:"more,omitempty"` // counting stopped at Captures
	Calendar string     `json:"calendar,omitempty"`
	Home     string     `json:"home,omitempty"`

	Title      string `json:"title,omitempty"`      // of the archive
	HasContact bool   `json:"hasContact,omitempty"` // a takedown can be asked for
}

// A Neighbour is another capture of the same page.
type Neighbour struct {
	Dated
	Href string `json:"href"`
}

// staysInArchive reports whether a browser will resolve a reference to its address in the archive anyway,
// so that it needs no change.
func (p *Page) staysInArchive(ref string) bool {
	if p.EscapesPercent && escapePath(ref) != ref || namesHost(ref) {
		return false
	}
	return p.Visit.Way == address.Origin || !isSlash(ref[0]) && !mayClimb(ref)
}

// rewriteLink returns the address in the archive of a link that does not stay there by itself.
func (p *Page) rewriteLink(l links.Link) (string, bool) {
	if p.EscapesPercent {
		l.URL = escapePath(l.URL)
	}
	return p.Visit.Address(l.URL, ""), true
}

// escapePath escapes what comes before a URL's query and fragment, if that has a percent sign.
func escapePath(url string) string {
	end := strings.IndexAny(url, "?#")
	if end < 0 {
		end = len(url)
	}
	if !strings.Contains(url[:end], "%") {
		return url
	}
	return address.Escape(url[:end]) + url[end:]
}

// namesHost reports whether a reference may have a scheme or a host. Browsers ignore control
// characters, so one near the start may hide either.
func namesHost(ref string) bool {
	if ref[0] < ' ' {
		return true
	}
	if len(ref) > 1 && isSlash(ref[0]) && (isSlash(ref[1]) || ref[1] < ' ') {
		return true
	}
	end := strings.IndexAny(ref, ":/?#")
	return end >= 0 && ref[end] == ':'
}

// isSlash reports whether browsers read c as a slash in a URL.
func isSlash(c byte) bool { return c == '/' || c == '\\' }

// mayClimb reports whether a relative reference could leave its site's part of a wayback path.
func mayClimb(ref string) bool {
	return strings.Contains(ref, "..") || strings.Contains(ref, "%2e") || strings.Contains(ref, "%2E") ||
		strings.ContainsAny(ref, "\t\n\r")
}
