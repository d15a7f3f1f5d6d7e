package replay

import (
	"fmt"
	"time"

	"revenant/index"
	"revenant/index/period"
	"revenant/replay/internal/address"
	"revenant/replay/internal/rewrite"
)

// capturesCounted is where the banner stops counting, on each side of the capture shown.
const capturesCounted = 250

// page tells the rewriter how a capture is being replayed.
func (x *exchange) page(c *index.Capture) rewrite.Page {
	page := rewrite.Page{URL: x.url, Time: c.Time, Visit: x.visit, Static: c.Private || x.needsOwnOrigin(), Destination: destinationOf(x.r)}
	page.Banner = !page.Static && (x.options.Banner == BannerOn || x.options.Banner == BannerAuto && x.visit.Way != address.Proxy)
	if x.modifier == address.Identity || x.modifier == "mp_" {
		page.Modifier = x.modifier
	}
	return page
}

// addNeighbours gives a page that may show the banner its links, and returns them as text.
func (x *exchange) addNeighbours(page *rewrite.Page, c *index.Capture) (version string, err error) {
	if page.Destination != "" && page.Destination != "document" {
		return "", nil
	}
	collection := x.visit.Collection
	n := rewrite.Neighbours{
		Captures:  1,
		Calendar:  x.home() + address.Escape(address.Wayback{View: address.Calendar, Collection: collection, URL: c.URL}.Path()),
		Permalink: x.home() + address.Escape(address.Wayback{Collection: collection, Date: period.Timestamp(c.Time), URL: c.URL}.Path()),
		Home:      x.home() + "/",
	}
	earlier := index.Query{Key: c.Key, Collection: collection, Period: period.Period{End: c.Time}, Reverse: true}
	later := index.Query{Key: c.Key, Collection: collection, Period: period.Period{Start: c.Time.Add(time.Second)}}
	if n.Previous, err = x.nearest(earlier, &n); err != nil {
		return "", err
	}
	n.Next, err = x.nearest(later, &n)
	page.Neighbours = func() rewrite.Neighbours { return n }
	return fmt.Sprint(n.Previous, n.Next, n.Captures), err
}

// nearest returns the first of a query's captures that shows a page, and counts them all.
func (x *exchange) nearest(query index.Query, counts *rewrite.Neighbours) (nearest *rewrite.Neighbour, err error) {
	seen := 0
	for c, err := range x.archive.Lookup(x.r.Context(), query) {
		if seen++; err != nil || seen > capturesCounted {
			counts.More = true
			return nearest, err
		}
		counts.Captures++
		if nearest != nil || c.Fragment || c.NotGET || c.Status/100 == 3 && !c.Revisit {
			continue
		}
		visit, home := x.visit, ""
		if visit.Date = period.Timestamp(c.Time); visit.Way == address.Proxy {
			visit.Way, home = address.Path, x.home() // an original URL cannot carry a date
		}
		nearest = &rewrite.Neighbour{Timestamp: visit.Date, Href: home + address.Escape(visit.Address(c.URL, ""))}
	}
	return nearest, nil
}
