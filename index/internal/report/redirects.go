package report

import (
	"context"
	"iter"
	"net/url"
	"strings"

	"revenant/index/internal/text/extract"
	"revenant/index/internal/view"
	"revenant/index/urlkey"
	"revenant/internal/seq"
)

// A Move is the latest redirect by which a site says that it has moved to another.
type Move struct {
	Site    view.Site
	Capture view.Capture // that says so
	To      string
	Refresh bool // it is a page that refreshes, and not an HTTP redirect
}

// Moves yields, by key, the sites beneath a URL, or all if it is empty, that have a redirect or
// a refresh to another site. Each comes with the latest, unless that leads to a blocked URL.
func (r *Reporter) Moves(ctx context.Context, url string) iter.Seq2[Move, error] {
	return seq.Of(func(emit func(Move) error) error {
		for site, err := range r.sitesIn(ctx, url) {
			var move Move
			if err == nil {
				move, err = r.lastMove(ctx, site)
			}
			if err == nil && move.To != "" && !r.view.Blocked(move.To) {
				err = emit(move)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *Reporter) lastMove(ctx context.Context, site view.Site) (last Move, err error) {
	isInside := func(url string) bool { return urlkey.Key(urlkey.Site(url)) == site.Key }
	for c, err := range r.view.Lookup(ctx, view.Query{URL: site.URL, Match: urlkey.Prefix}) {
		if err != nil {
			return last, err
		}
		if last.To != "" && !c.Time.After(last.Capture.Time) {
			continue
		}
		to, err := r.leadsTo(ctx, &c)
		if err != nil {
			return last, err
		}
		if to != "" && isInside(c.URL) && !isInside(to) && !namesTarget(c.URL, to) {
			last = Move{Site: site, Capture: c, To: to, Refresh: c.Redirect == ""}
		}
	}
	return last, nil
}

// leadsTo returns where a capture sends a browser on to, if anywhere.
func (r *Reporter) leadsTo(ctx context.Context, c *view.Capture) (string, error) {
	if c.Redirect != "" {
		return urlkey.Resolve(c.URL, c.Redirect), nil
	}
	if strings.HasPrefix(c.MIME, "image/") {
		return "", nil
	}
	links, err := r.links.Links(ctx, c)
	for _, link := range links {
		if link.Role == extract.Refreshed {
			return link.URL, nil
		}
	}
	return "", err
}

// namesTarget recognises a script that counts clicks on links, such as jump.cgi?http://example.org/.
func namesTarget(from, to string) bool {
	_, query, _ := strings.Cut(from, "?")
	target, err := url.Parse(to)
	return err == nil && query != "" && strings.Contains(strings.ToLower(query), strings.ToLower(target.Hostname()))
}
