package index

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"revenant/index/internal/captures"
	"revenant/index/internal/text/extract"
	"revenant/index/internal/text/ledger"
	"revenant/index/internal/text/query"
	"revenant/index/internal/text/ranking"
	"revenant/index/internal/text/words"
)

// The index is not certain of the order of words, nor knows each date of a page, so candidates are
// checked against their captures, best first, within these budgets.
const (
	maxFailedChecks = 1000
	maxChecks       = 5000
	// These two count only the checks that give no hit of the page. The time is for slow disks.
	maxCheckedBytes = 24 << 20
	maxCheckingTime = 5 * time.Second
	// checksForTotal is the number of candidates up to which all are checked, for an exact total.
	checksForTotal = 150

	maxCountedCaptures = 1000
)

// A search is one call of Search. It keeps the first error.
type search struct {
	archive *Archive
	ctx     context.Context
	asked   SearchQuery
	query   *query.Query

	needsText  bool // the query has phrases
	lagging    bool // captures have been removed that the index still has
	checks     int
	failed     int   // of the checks
	bytes      int64 // of the payloads read
	spent      time.Duration
	skipped    bool // a candidate was not checked
	starved    bool // the budget ran out before the page was full
	hits       []Hit
	message    messageHit // of the candidate that is being checked, if it is mail
	err        error
	early      map[*ranking.Candidate]*earlyCheck
	superseded map[string]bool // nil until a message matches
}

func (s *search) beginChecks() (err error) {
	s.needsText = s.query.NeedsText()
	s.lagging, err = yieldsAny(s.archive.store.Gone())
	return err
}

// judge is a ranking.Judge that gathers the hits of the page that was asked for.
func (s *search) judge(candidates []*ranking.Candidate, position int) ranking.Verdict {
	doubtful := s.needsText || s.lagging || candidates[0].Doubtful
	leadsToPage := position >= 0 && position < s.asked.Offset+s.asked.Limit
	onPage := s.isOnPage(position)
	exhausted := s.err != nil || s.failed >= maxFailedChecks || s.checks >= maxChecks || s.bytes >= maxCheckedBytes || s.spent >= maxCheckingTime
	if wanted := onPage || leadsToPage && doubtful || s.canCheckAll(len(candidates)); !wanted || exhausted {
		if s.skipped = true; !doubtful && !onPage {
			return ranking.Confirmed
		}
		s.starved = s.starved || leadsToPage
		return ranking.Unchecked
	}

	began, bytes := time.Now(), s.bytes
	verdict, err := s.checkInTurn(candidates, position)
	if s.checks++; err != nil {
		s.err = err
	}
	if verdict == ranking.Rejected {
		s.failed++
	}
	if onPage && verdict != ranking.Rejected {
		s.bytes = bytes
	} else {
		s.spent += time.Since(began)
	}
	return verdict
}

// canCheckAll reports whether checking the candidates that are left would make the total certain, and cheaply.
func (s *search) canCheckAll(left int) bool { return !s.skipped && s.checks+left <= checksForTotal }

func (s *search) isOnPage(position int) bool {
	return position >= s.asked.Offset && position < s.asked.Offset+s.asked.Limit
}

func (s *search) check(candidate *ranking.Candidate, onPage bool) (ranking.Verdict, error) {
	c, original, err := s.captureOf(candidate)
	if c == nil || err != nil {
		return ranking.Rejected, err
	}
	if !onPage && !s.needsText {
		return ranking.Confirmed, nil
	}
	hit, verdict := Hit{Capture: *c, Type: string(candidate.Kind()), Sender: s.message.From}, ranking.Confirmed
	var body *words.Text
	hit.Title, body, err = s.textOf(candidate, c, original)
	if _, offline := errors.AsType[*SourceError](err); offline {
		document, _, readErr := s.archive.text.ledger.Document(candidate.ID)
		hit.Title, hit.Offline, err = document.Title, true, readErr
	}
	switch {
	case err != nil:
		return ranking.Rejected, err
	case s.needsText && body == nil:
		verdict = ranking.Unknown
	case s.needsText && !s.query.Matches(s.message.fields, words.Split(hit.Title), body, words.Split(extract.URLWords(c.URL))):
		return ranking.Rejected, nil
	}
	if onPage {
		for _, f := range s.query.Snippet(words.Split(hit.Title)) {
			hit.Heading = append(hit.Heading, Fragment(f))
		}
		if body != nil {
			for _, f := range s.query.Snippet(body) {
				hit.Snippet = append(hit.Snippet, Fragment(f))
			}
		}
		hit.Captures, err = s.countCaptures(c.Key)
		s.hits = append(s.hits, hit)
	}
	return verdict, err
}

// captureOf returns the capture to show for a document: its latest in the period, or its earliest
// when the oldest come first. It is nil if none can be shown.
func (s *search) captureOf(candidate *ranking.Candidate) (_, original *Capture, err error) {
	if s.message = (messageHit{}); candidate.Kind() == extract.Mail {
		return s.messageOf(candidate.Key)
	}
	a := s.archive
	_, collection := ledger.SplitID(candidate.ID)
	q := Query{Key: candidate.Key, Period: candidate.Period(), Private: s.asked.Private, Reverse: s.asked.Sort != OldestFirst}
	for c, err := range a.Lookup(s.ctx, q) {
		if err != nil {
			return nil, nil, err
		}
		if c.Collection != collection || !mayBeHit(&c.row) {
			continue
		}
		payload, _, err := a.text.ledger.Payload(payloadID(&c.row, collection))
		if err != nil {
			return nil, nil, err
		}
		if payload.Document != candidate.ID {
			continue
		}
		if original, err := a.Original(s.ctx, c); !errors.Is(err, ErrNoOriginal) {
			return &c, &original, err
		}
	}
	return nil, nil, nil
}

// textOf returns a document's text. Where that needs no source, it comes even with a SourceError.
func (s *search) textOf(candidate *ranking.Candidate, c, original *Capture) (title string, body *words.Text, err error) {
	found := content{kind: candidate.Kind()}
	if found.kind.HasText() && !found.kind.IsDocument() {
		if found, err = s.archive.readContent(s.ctx, c, original, false); err != nil {
			return "", nil, err
		}
		s.bytes += max(int64(len(found.Body)), min(original.Size, extract.MaxMarkup))
		return titleOf(&found, c.URL), words.Split(found.Body), nil
	}
	if found.Title, found.Body, _, err = s.archive.text.ledger.Text(candidate.ID); err != nil {
		return "", nil, err
	}
	s.bytes += int64(len(found.Body))
	if found.kind == extract.Mail {
		return cmp.Or(found.Title, "(no subject)"), words.Split(s.message.shownText(found.Body)), s.archive.reachable(s.ctx, &original.row)
	}
	return titleOf(&found, c.URL), words.Split(found.Body), s.archive.reachable(s.ctx, &original.row)
}

func (s *search) countCaptures(key string) (count int, err error) {
	for _, err := range s.archive.Lookup(s.ctx, Query{Key: key, Collection: s.asked.Collection, Private: s.asked.Private}) {
		if err != nil {
			return count, err
		}
		if count++; count == maxCountedCaptures {
			break
		}
	}
	return count, nil
}

// reachable returns a SourceError if a row's payload cannot be had. It reads nothing while the
// source is in its place.
func (a *Archive) reachable(ctx context.Context, row *captures.Row) error {
	source, _ := a.store.Source(row.Place.Source)
	if _, err := os.Stat(filePath(&source, &row.Place)); err == nil {
		return nil
	}
	message, _, err := a.openAnyCopy(ctx, row, a.blocked.Load())
	if err != nil {
		return err
	}
	return message.Body.Close()
}
