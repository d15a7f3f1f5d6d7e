// Package rewrite makes an archived response work from the address at which it is replayed. It
// changes headers and documents as they stream, and serves the scripts that it adds to pages.
package rewrite

import (
	"strings"
	"time"

	"revenant/index/links"
	"revenant/replay/internal/address"
)

// A Page is a capture and the way in which it is being replayed.
type Page struct {
	URL   string    // the original URL that was asked for
	Time  time.Time // of the capture
	Visit address.Visit
	// Modifier is kept in the Location of a redirect, so that id_ leads to id_.
	Modifier string
	// Destination is the request's, as Sec-Fetch-Dest names it, if that is known. Only what a
	// browser shows as a page gets the shim, and frames need no Neighbours.
	Destination string
	// Static leaves scripts alone and adds none, for a page that may run none.
	Static bool
	// Banner adds the banner and the players.
	Banner bool
	// Neighbours is called, if set, only for a page that may show the banner.
	Neighbours func() Neighbours
}

// Neighbours is what the banner says of a capture's place among others. Links that are empty
// are not shown.
type Neighbours struct {
	Previous  *Neighbour `json:"previous,omitempty"`
	Next      *Neighbour `json:"next,omitempty"`
	Captures  int        `json:"captures,omitempty"`
	More      bool       `json:"more,omitempty"` // counting stopped at Captures
	Calendar  string     `json:"calendar,omitempty"`
	Permalink string     `json:"permalink,omitempty"`
	Home      string     `json:"home,omitempty"`
}

// A Neighbour is another capture of the same URL.
type Neighbour struct {
	Timestamp string `json:"timestamp"` // 14 digits
	Href      string `json:"href"`
}

// visit gives a link its address, unless the browser would find that unaided.
func (p *Page) visit(l links.Link) (string, bool) {
	switch ref := l.Raw; {
	case namesHost(ref):
	case p.Visit.Way == address.Origin:
		return "", false
	case ref[0] != '/' && ref[0] != '\\' && !mayClimb(ref):
		return "", false
	}
	return p.Visit.Address(l.URL, ""), true
}

// namesHost reports whether a reference may have a scheme or a host. Browsers ignore control
// characters in one, so any of those counts.
func namesHost(ref string) bool {
	if len(ref) > 1 && (ref[0] == '/' || ref[0] == '\\') && (ref[1] == '/' || ref[1] == '\\' || ref[1] < ' ') {
		return true
	}
	end := strings.IndexAny(ref, ":/?#")
	return ref[0] < ' ' || end >= 0 && ref[end] == ':'
}

// mayClimb reports whether a relative reference could leave its site's part of a wayback path.
func mayClimb(ref string) bool {
	return strings.Contains(ref, "..") || strings.Contains(ref, "%2e") || strings.Contains(ref, "%2E") ||
		strings.ContainsAny(ref, "\t\n\r")
}
