package export

import (
	"errors"
	"time"

	"revenant/index"
	"revenant/index/urlkey"
	"revenant/internal/seq"
)

// The index does not know a request's Referer, so the requests that follow a page in its source are read. The search
// ends at the first of these limits.
const (
	longestLoad       = 5 * time.Minute
	mostFollowing     = 2000
	mostOtherPages    = 20
	mostOtherRequests = 100 // in a row, that were for something else
)

// longestFrameDelay tells a frame from a page that a visitor went on to, where the request does not.
const longestFrameDelay = 10 * time.Second

// A referral is the search for what one page loaded.
type referral struct {
	*warcWriter
	page   *index.Capture
	pageID string // may be empty
	origin string
	// loaders has the URLs that a request of this page may have as its Referer: its own, and those of its scripts and styles.
	loaders map[string]bool
	// linked has the keys of what the page only links to. It is nil until it is needed.
	linked map[string]bool
	// sharesOrigin is set once a page of the same origin has followed that is not exported.
	sharesOrigin bool

	otherPages, otherRequests int
}

// writeReferred writes the captures whose requests say that a page loaded them.
func (w *warcWriter) writeReferred(page *index.Capture, pageID string) error {
	r := &referral{
		warcWriter: w, page: page, pageID: pageID, origin: urlkey.Split(page.URL).Origin(),
		loaders: map[string]bool{browserURL(page.URL): true},
	}
	signs := w.signsOf(page)
	if !signs.isRecorded {
		return nil // This crawler wrote no requests.
	}
	following := w.archive.Following
	if signs.navigates {
		following = w.archive.FollowingInTime // Webrecorder's downloads are not in the order of the visit.
	}
	seen := 0
	for c, err := range following(w.ctx, *page) {
		if err != nil {
			return err
		}
		seen++
		if seen > mostFollowing || c.Time.Sub(page.Time) > longestLoad || r.otherPages > mostOtherPages || r.otherRequests > mostOtherRequests {
			return nil
		}
		isWalked, err := w.isWalked(&c)
		if err != nil {
			return err
		}
		if isWalked {
			r.noteExported(&c)
			continue
		}
		if err := r.consider(&c); err != nil {
			return err
		}
	}
	return nil
}

// noteExported takes note of a following capture that is in the export. A page, even a frame, gets its own search.
func (r *referral) noteExported(c *index.Capture) {
	if isPage(c) {
		r.otherPages++
	} else {
		r.loaders[browserURL(c.URL)] = true
	}
}

// consider writes a capture if the page loaded it.
func (r *referral) consider(c *index.Capture) error {
	isLoaded, err := r.isLoaded(c)
	if err != nil {
		return err
	}
	if isLoaded {
		r.otherRequests = 0
		if !isPage(c) {
			r.noteExported(c)
		}
		return r.writeLoaded(c)
	}
	r.otherRequests++
	if isPage(c) {
		r.otherPages++
		r.sharesOrigin = r.sharesOrigin || urlkey.Split(c.URL).Origin() == r.origin
	}
	return nil
}

func (r *referral) isLoaded(c *index.Capture) (bool, error) {
	isByBrowser := r.signsOf(r.page).navigates
	if isPage(c) && !isByBrowser {
		return false, nil // Any other crawler finds frames as the export does, and gives a Referer to links too.
	}
	signs := r.signsOf(c)
	if isOurs, err := r.isOwnReferer(signs.referer, c); !isOurs || err != nil {
		return false, err
	}
	if r.pageID != "" && r.pageIDOf(c) != r.pageID {
		return false, nil
	}
	if signs.destination != "" {
		return signs.destination != "document", nil
	}
	if signs.navigates && c.Time.Sub(r.page.Time) > longestFrameDelay {
		return false, nil
	}
	isLinked, err := r.isLinked(c)
	return !isLinked, err
}

// isOwnReferer reports whether the Referer of a capture's request stands for the page.
func (r *referral) isOwnReferer(referer string, c *index.Capture) (bool, error) {
	if referer == "" || r.archive.Blocked(referer) {
		return false, nil
	}
	referer = browserURL(referer)
	switch {
	case referer == r.origin+"/" && urlkey.Split(c.URL).Origin() != r.origin:
		// Browsers tell another origin only that of the page, and so it stands for the last page from there.
		mayBeEarlier := c.Time.Equal(r.page.Time) && c.Offset < r.page.Offset
		return !r.sharesOrigin && !mayBeEarlier, nil
	case r.loaders[referer]:
		return true, nil
	case r.sharesOrigin || urlkey.Split(referer).Origin() != r.origin || !r.scope.contains(urlkey.Key(referer)):
		return false, nil
	}
	// A script can change its page's address to one that was never fetched.
	isCaptured, err := seq.Any(r.owner.Lookup(r.ctx, index.Query{URL: referer}))
	return !isCaptured, err
}

// isLinked reports whether a capture was fetched by following a plain link of the page, or a redirect from one.
func (r *referral) isLinked(c *index.Capture) (bool, error) {
	if r.linked == nil {
		page, err := r.describe(*r.page)
		if err != nil {
			return false, err
		}
		r.linked = map[string]bool{}
		err = r.walkLinks(page, func(t target) error {
			if !t.embedded {
				r.linked[urlkey.Key(t.url)] = true
			}
			return nil
		})
		// That a page's links cannot be read was reported when it was written.
		if errors.As(err, new(fatalError)) {
			return false, err
		}
	}
	if r.linked[c.Key] && c.Redirect != "" {
		r.linked[urlkey.Key(urlkey.Resolve(c.URL, c.Redirect))] = true
	}
	return r.linked[c.Key], nil
}
