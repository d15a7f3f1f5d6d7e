package replay

import (
	"fmt"
	"iter"
	"net"
	"time"

	"revenant/index"
	"revenant/internal/period"
	"revenant/replay/internal/address"
	"revenant/replay/internal/rewrite"
)

// maxCapturesCounted is where the banner stops counting, on each side of the capture shown.
const maxCapturesCounted = 250

// page tells the rewriter how a capture is being replayed.
func (x *exchange) page(c *index.Capture) rewrite.Page {
	page := rewrite.Page{
		URL:            x.url,
		Time:           c.Time,
		Visit:          x.visit,
		EscapesPercent: x.options.isBehindProxy && x.visit.Way != address.Proxy,
		Static:         c.Private,
		Destination:    x.destination.name(),
	}
	if x.visit.Way == address.Origin {
		page.Home = x.home()
	}
	if x.visit.Way == address.Path {
		page.Home = x.homeAddress
		page.Enters = !x.isReadable() && isRead(x.r)
	}
	page.Banner = !page.Static && x.wantsBanner()
	if x.modifier == address.Identity || x.modifier == "mp_" {
		page.Modifier = x.modifier
	}
	return page
}

func (x *exchange) wantsBanner() bool {
	if x.options.Banner == BannerAuto {
		return x.visit.Way != address.Proxy
	}
	return x.options.Banner == BannerOn
}

// labelBanner adds what the banner says of a capture. Only a payload that is rewritten needs that.
func (x *exchange) labelBanner(page *rewrite.Page, c *index.Capture) {
	page.Language = x.language().Tag.String()
	page.Dated = datedOf(c)
	page.Permalink = x.permalink(c)
}

func datedOf(c *index.Capture) rewrite.Dated {
	return rewrite.Dated{Date: c.Precision.Format(c.Time), Guessed: c.GuessedTime}
}

// permalink returns the wayback path of this very capture, at an address that needs no proxy and
// outlasts the listener that ForBrowser is for.
func (x *exchange) permalink(c *index.Capture) string {
	home := x.home()
	isOnBrowserPort := x.options.Port != x.mainPort
	if x.mainPort != "" && !x.isHosted() && (x.visit.Way == address.Proxy || isOnBrowserPort) {
		home = "http://" + net.JoinHostPort(x.reachableName(), x.mainPort)
	}
	place := address.Wayback{Collection: x.visit.Collection, Date: period.Timestamp(c.Time), URL: c.URL}
	return home + address.Escape(place.Path())
}

// addNeighbours finds the banner's links, if the page may be loaded into a window. It returns a
// text that changes when they do, for the ETag.
func (x *exchange) addNeighbours(page *rewrite.Page, c *index.Capture) (version string, err error) {
	if page.Destination != "" && page.Destination != "document" {
		return "", nil
	}
	collection := x.visit.Collection
	calendar := address.Wayback{Kind: address.Calendar, Collection: collection, URL: c.URL}
	n := rewrite.Neighbours{Captures: 1, Calendar: x.home() + address.Escape(calendar.Path()), Home: x.home() + "/"}
	n.Title = x.options.Identity.ShownTitle()
	n.HasContact = x.options.Identity.HasContact()
	page.Neighbours = func() rewrite.Neighbours { return n }
	if c.NotGET {
		return "", nil // No link can repeat such a request.
	}
	ctx := x.r.Context()
	shown, err := x.archive.ForPublic().PageOf(ctx, c, collection)
	if err != nil {
		return "", err
	}
	earlier := shown.History(ctx, period.Period{End: c.Time}, true)
	later := shown.History(ctx, period.Period{Start: c.Time.Add(time.Second)}, false)
	if n.Previous, err = x.nearest(earlier, &n); err != nil {
		return "", err
	}
	n.Next, err = x.nearest(later, &n)
	return fmt.Sprint(n.Previous, n.Next, n.Captures), err
}

// nearest returns a link to the first capture in a page's history that the banner may lead to, or
// nil. It adds to counts the number of those that Previous or Next would step through.
func (x *exchange) nearest(history iter.Seq2[index.Capture, error], counts *rewrite.Neighbours) (nearest *rewrite.Neighbour, err error) {
	seen := 0
	var last time.Time
	for c, err := range history {
		seen++
		if err != nil || seen > maxCapturesCounted {
			counts.More = true
			return nearest, err
		}
		if !showsPage(&c) || c.Time.Equal(last) {
			continue
		}
		last = c.Time
		counts.Captures++
		if nearest == nil {
			nearest = x.linkTo(&c)
		}
	}
	return nearest, nil
}

// showsPage reports whether a link to a capture would show a page at that date. Unlike
// Capture.HasContent it accepts an archived error page, which is a part of the URL's history.
func showsPage(c *index.Capture) bool {
	isRedirect := c.Status/100 == 3 && !c.Revisit
	return !c.Fragment && !c.NotGET && !isRedirect
}

// linkTo returns the banner's link to another capture.
func (x *exchange) linkTo(c *index.Capture) *rewrite.Neighbour {
	visit := x.visit
	visit.Date = period.Timestamp(c.Time)
	href := address.Escape(visit.Address(c.URL, ""))
	if visit.Way == address.Proxy {
		// An original URL cannot carry a date, so the link leads to a wayback path.
		place := address.Wayback{Collection: visit.Collection, Date: visit.Date, URL: c.URL}
		href = x.home() + address.Escape(place.Path())
	}
	return &rewrite.Neighbour{Dated: datedOf(c), Href: href}
}
