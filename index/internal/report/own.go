package report

import (
	"slices"

	"revenant/index/internal/rules"
	"revenant/index/urlkey"
)

// An ownership tells a site's own URLs from other people's.
type ownership struct {
	*Reporter
	site  string        // the home of the last page's site
	spans []urlkey.Span // all beneath that home
}

// isOwn reports whether a link stays in its page's site, or is led there by the user's aliases.
func (o *ownership) isOwn(page, link string) bool {
	if site := urlkey.Site(page); site != o.site {
		o.site = site
		o.spans = urlkey.Beneath(site)
	}
	return o.isInSite(link) || o.isInSite(o.lastAlias(link))
}

func (o *ownership) isInSite(url string) bool {
	return contains(o.spans, urlkey.Key(url)) && sitePath(url) == sitePath(o.site)
}

// lastAlias returns the URL at which the aliases from a URL end, which is that URL if it has none.
func (r *Reporter) lastAlias(url string) string {
	aliases := r.view.Aliases()
	for range rules.LongestChain {
		_, target, found := aliases.Apply(url)
		if !found {
			break
		}
		url = target
	}
	return url
}

func contains(spans []urlkey.Span, key string) bool {
	return slices.ContainsFunc(spans, func(s urlkey.Span) bool { return s.Contains(key) })
}
