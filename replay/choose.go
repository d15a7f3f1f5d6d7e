package replay

import (
	"context"
	"errors"
	"net/http"

	"revenant/index"
	"revenant/index/period"
	"revenant/index/urlkey"
)

// walkLimit is how many captures are looked at on each side of the date once a usable one is in
// hand. Only a URL whose captures are nearly all errors, or under another spelling, gets that far.
const walkLimit = 10_000

// A flaw makes a capture a last resort. The lesser flaws come first.
type flaw int

const (
	flawless   flaw = iota
	partial         // only part of the file
	loops           // a redirect that leads back to the request
	noContent       // a 304 or the answer to a HEAD: a header without its payload
	noOriginal      // a revisit whose original is absent
)

// A search resolves one request.
type search struct {
	ctx             context.Context
	archive         *index.Archive
	request         Request
	followRedirects bool // look for loops of several steps

	looping map[string]bool // by the target of a redirect
	absent  string          // the digest of the last original that was not found
}

// borrowed is what a revisit gets from its original.
type borrowed struct {
	status   int
	redirect string
	flaw     flaw
}

// A choice is the best capture of one key so far.
type choice struct {
	found    bool
	capture  index.Capture
	redirect string // the absolute URL that the capture redirects to
	rank     rank
	flaw     flaw
}

func (c *choice) usable() bool { return c.found && c.flaw == flawless }

func (s *search) query() index.Query {
	return index.Query{Collection: s.request.Collection, Private: s.request.Private}
}

func (s *search) key(url string) string {
	return urlkey.RequestKey(url, s.request.Method, s.request.ContentType, s.request.Body)
}

// choose walks a URL's captures outwards from the end of the date, first back and then forward,
// and stops in each direction when no capture further out could be better.
func (s *search) choose(url string) (best choice, err error) {
	ranker := newRanker(url, s.request.Date)
	query := s.query()
	query.Key, query.Period, query.Reverse = s.key(url), period.Period{End: s.request.Date.End}, true
	if err := s.walk(query, &ranker, &best); err != nil {
		return choice{}, err
	}
	end := s.request.Date.End
	if end.IsZero() || best.usable() && ranker.beatsAllFrom(best.rank, end) {
		return best, nil
	}
	query.Period, query.Reverse = period.Period{Start: end}, false
	err = s.walk(query, &ranker, &best)
	return best, err
}

func (s *search) walk(query index.Query, ranker *ranker, best *choice) error {
	seen := 0
	for c, err := range s.archive.Lookup(s.ctx, query) {
		if err != nil {
			return err
		}
		if seen++; best.usable() && (seen > walkLimit || ranker.beatsAllFrom(best.rank, c.Time)) {
			return nil
		}
		if err := s.consider(&c, ranker, best); err != nil {
			return err
		}
	}
	return nil
}

// consider makes c the choice if it is better. Flaws cost lookups, so they are sought only in a
// capture that could win.
func (s *search) consider(c *index.Capture, ranker *ranker, best *choice) error {
	own := borrowed{status: c.Status, redirect: c.Redirect}
	borrowsStatus := c.Revisit && (c.Status == 0 || c.Status == http.StatusNotModified)
	if borrowsStatus {
		own.status = http.StatusOK
	}
	if best.usable() && !ranker.rank(c, own.status).before(best.rank) {
		return nil
	}
	if c.Revisit {
		original, err := s.original(c)
		if err != nil {
			return err
		}
		if own.flaw = original.flaw; borrowsStatus {
			own = original
		}
	}
	next := choice{found: true, rank: ranker.rank(c, own.status), flaw: max(own.flaw, ownFlaw(c, own.status))}
	if next.flaw == flawless && own.status/100 == 3 && own.redirect != "" {
		next.redirect = urlkey.Resolve(s.addressShown(c, ranker.url), own.redirect)
		looping, err := s.leadsBack(next.redirect)
		if err != nil {
			return err
		}
		if looping {
			next.flaw = loops
		}
	}
	if !best.found || next.flaw < best.flaw || next.flaw == best.flaw && next.rank.before(best.rank) {
		next.capture = *c
		*best = next
	}
	return nil
}

func ownFlaw(c *index.Capture, status int) flaw {
	switch {
	case status == http.StatusNotModified, status < http.StatusOK, c.Fragment && c.Size == 0 && status/100 == 2:
		return noContent
	case c.Fragment:
		return partial
	}
	return flawless
}

func (s *search) original(revisit *index.Capture) (borrowed, error) {
	absent := borrowed{status: http.StatusOK, flaw: noOriginal}
	// A revisit for a 304 finds its original by date, so its digest says nothing of its neighbours.
	byDigest := revisit.Digest != "" && revisit.Status != 0 && revisit.Status != http.StatusNotModified
	if byDigest && revisit.Digest == s.absent {
		return absent, nil
	}
	original, err := s.archive.Original(s.ctx, *revisit)
	if errors.Is(err, index.ErrNoOriginal) {
		s.absent = revisit.Digest
		return absent, nil
	}
	if err != nil {
		return borrowed{}, err
	}
	lent := borrowed{status: original.Status, redirect: original.Redirect}
	if original.Fragment {
		lent.flaw = partial
	}
	return lent, nil
}
