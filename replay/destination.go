package replay

import (
	"net/http"
	"strings"
)

// A destination is what a browser says that it wants a response for: a page, a frame, an image, a
// script's fetch, and so on. All code that depends on that asks this type.
//
// Browsers send the Sec-Fetch headers only to localhost and over HTTPS. Elsewhere the answers are
// guessed from Accept. Any client can forge these headers, so a destination chooses only the form
// of a response, and never whether a capture may be shown.
type destination struct {
	declared string // Sec-Fetch-Dest, or empty if it was not sent
	guessed  string // what Accept suggests, in the same words; set only if declared is empty
	accept   string

	navigates     bool // Sec-Fetch-Mode says that a window or a frame is being loaded
	wantsUpgrade  bool // Upgrade-Insecure-Requests was sent, which browsers do only when they navigate
	isCrossSite   bool // Sec-Fetch-Site says that another site asks
	isGET         bool
	isOldProtocol bool // the client speaks HTTP/1.0, as browsers of the archive's period do
}

// destinationOf reads the headers in which a browser describes its request.
func destinationOf(r *http.Request) destination {
	d := destination{
		declared:      r.Header.Get("Sec-Fetch-Dest"),
		accept:        r.Header.Get("Accept"),
		navigates:     r.Header.Get("Sec-Fetch-Mode") == "navigate",
		wantsUpgrade:  r.Header.Get("Upgrade-Insecure-Requests") != "",
		isCrossSite:   r.Header.Get("Sec-Fetch-Site") == "cross-site",
		isGET:         r.Method == http.MethodGet,
		isOldProtocol: !r.ProtoAtLeast(1, 1),
	}
	if d.declared == "" {
		d.guessed = guessDestination(r, d.accept)
	}
	return d
}

// guessDestination tells a page from a style sheet and from everything else. Accept cannot tell a
// script from a fetch, so both are "empty". The result is "" if the request may be for a page.
func guessDestination(r *http.Request, accept string) string {
	// Firefox, Chromium and Safari all name Gecko, and they ask for XHTML whenever they load a page.
	isFromBrowserPage := r.Referer() != "" && strings.Contains(r.UserAgent(), "Gecko")
	mayBePage := accept == "" || strings.Contains(accept, "xhtml")
	switch {
	case mayBePage || !isFromBrowserPage:
		return ""
	case strings.HasPrefix(accept, "text/css"):
		return "style"
	}
	return "empty"
}

// name returns the destination in the words of Sec-Fetch-Dest. It is empty if the browser did not
// say and the request may be for a page.
func (d destination) name() string {
	if d.declared != "" {
		return d.declared
	}
	return d.guessed
}

// isWindow reports whether a browser is loading a page into a window with a GET. Without
// Sec-Fetch-Dest, a frame cannot be told from a window.
func (d destination) isWindow() bool {
	switch {
	case !d.isGET:
		return false
	case d.declared != "":
		return d.declared == "document"
	}
	return d.navigates || d.wantsUpgrade
}

// isPage reports whether a current browser is loading something to show in a window or a frame, as
// opposed to saving it.
func (d destination) isPage() bool {
	switch d.declared {
	case "document", "frame", "iframe":
		return true
	case "":
		return d.wantsUpgrade && strings.HasPrefix(d.accept, "text/html")
	}
	return false
}

// isBaseOfLinks reports whether a browser will resolve relative links against the response's address.
func (d destination) isBaseOfLinks() bool {
	return d.navigates || d.wantsUpgrade || d.name() == "style"
}

// isForeignFrame reports whether another site is loading a page into a frame.
func (d destination) isForeignFrame() bool {
	return d.isCrossSite && (d.declared == "frame" || d.declared == "iframe")
}

// isEmbedded reports whether the response is certainly for a part of a page, such as an image or a
// script, where an error needs no HTML.
func (d destination) isEmbedded() bool {
	switch d.declared {
	case "image", "style", "script", "font", "audio", "video":
		return true
	}
	return !d.isOldProtocol && d.prefersImageOrStyle()
}

// mayBeSeen reports whether a person may see the response, in a window or in a frame.
func (d destination) mayBeSeen() bool {
	switch d.declared {
	case "", "document", "frame", "iframe":
		// Safari and older versions of Chromium put WebP first when they ask for an image.
		return !d.prefersImageOrStyle() && !strings.HasPrefix(d.accept, "image/webp")
	}
	return false
}

// prefersImageOrStyle reports whether Accept begins as it does when a current browser loads an
// image or a style sheet. Other image types prove nothing, since old browsers list them for pages.
func (d destination) prefersImageOrStyle() bool {
	return strings.HasPrefix(d.accept, "image/avif") || strings.HasPrefix(d.accept, "text/css")
}
