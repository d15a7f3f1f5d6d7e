package search

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"revenant/index/internal/fulltext"
	"revenant/index/internal/payload"
	"revenant/index/internal/text/engine"
	"revenant/index/internal/text/extract"
	"revenant/index/internal/text/query"
	"revenant/index/internal/text/ranking"
	"revenant/index/internal/text/words"
	"revenant/index/internal/view"
)

// The index is not certain of word order, and does not know every date of a page. So candidates are
// checked against their captures, best first, within these budgets.
const (
	maxRejectedChecks = 1000
	maxChecks         = 5000
	// These two count only the checks that do not add a hit to the page. The time limit is for slow disks.
	maxCheckedBytes = 24 << 20
	maxCheckingTime = 5 * time.Second
	// checksForTotal is the number of candidates up to which all are checked, for an exact total.
	checksForTotal = 150

	maxCountedCaptures = 1000
)

const noSubject = "(no subject)"

// A search is one call of Search. It keeps the first error.
type search struct {
	*Searcher
	ctx     context.Context
	asked   Query
	query   *query.Query
	filter  *view.DocumentFilter
	request *engine.Request
	counts  *engine.Counts // as the engine first gave them

	overruled engine.Spans // the keys that may have captures for which isPassedOver is true

	// admitting is held by admits, which the engine may call from several goroutines.
	admitting sync.Mutex
	// admittedRevisits has the answers for the matches whose original may be withheld, by id. Those beyond
	// maxChecks are left out unchecked.
	admittedRevisits map[string]bool
	revisitsCutShort bool

	shownDates    map[string]int64 // by id
	orderCutShort bool             // too few of those were looked up to be sure of the page's order

	rejectedIDs  map[string]bool
	needsText    bool // the query depends on word order
	hasRemovals  bool // captures have been removed that the index still has
	checks       int
	rejected     int           // how many of the checks rejected their candidate
	bytes        int64         // how much has been read, towards maxCheckedBytes
	spent        time.Duration // towards maxCheckingTime
	skipped      bool          // a candidate was not checked
	pageCutShort bool          // the budget ran out before the page was full
	hits         []Hit
	message      messageHit // of the candidate that is being checked, if it is mail
	err          error
	checked      map[*engine.Match]*checkResult
	superseded   map[string]bool // the ids of superseded messages; nil until a message matches

	pictureDoubt   fulltext.Doubt
	listedPictures map[string]bool // by doctable.ContentOf, if the query asks for distinct pictures
}

func (s *search) begin() (err error) {
	s.filter, err = s.view.Documents()
	if err != nil {
		return err
	}
	s.overruled, err = s.view.OverruledKeys(s.ctx)
	if err != nil {
		return err
	}
	s.request = s.newRequest()
	s.admittedRevisits = map[string]bool{}
	s.shownDates = map[string]int64{}
	s.rejectedIDs = map[string]bool{}
	s.needsText = s.query.NeedsText()
	if s.excludesByText() {
		s.request.Excluded = nil
		s.needsText = true
	}
	s.hasRemovals, err = s.view.HasRemovals()
	return cmp.Or(err, s.includeLentWords())
}

// beginListing forgets the hits of an earlier, shorter list of matches. What its checks have spent of the
// budgets stays spent.
func (s *search) beginListing() {
	s.hits = nil
	s.checked = nil
	s.skipped = false
	s.listedPictures = map[string]bool{}
}

// judge is a ranking.Judge that gathers the hits of the page that was asked for.
func (s *search) judge(candidates []*engine.Match, position int) ranking.Verdict {
	if s.rejectedIDs[candidates[0].ID] {
		return ranking.Rejected
	}
	doubtful := s.needsText || s.hasRemovals || s.request.IsDoubtful(&candidates[0].Attributes)
	leadsToPage := position >= 0 && position < s.asked.Offset+s.asked.Limit
	onPage := s.isOnPage(position)
	wanted := onPage || leadsToPage && doubtful || s.canCheckAll(len(candidates)) || s.needsBetterEstimate()
	if !wanted || s.err != nil || s.isBudgetSpent() {
		s.skipped = true
		if !doubtful && !onPage {
			return ranking.Confirmed
		}
		s.pageCutShort = s.pageCutShort || leadsToPage
		return ranking.Unchecked
	}

	began := time.Now()
	bytes := s.bytes
	verdict, err := s.checkInOrder(candidates, position)
	s.checks++
	if err != nil {
		s.err = err
	}
	if verdict == ranking.Rejected {
		s.rejected++
		s.rejectedIDs[candidates[0].ID] = true
	}
	if onPage && verdict != ranking.Rejected {
		s.bytes = bytes // A hit on the page costs nothing from the budget.
	} else {
		s.spent += time.Since(began)
	}
	return verdict
}

func (s *search) isBudgetSpent() bool {
	return s.rejected >= maxRejectedChecks || s.checks >= maxChecks ||
		s.bytes >= maxCheckedBytes || s.spent >= maxCheckingTime
}

// canCheckAll reports whether so few candidates are left that it is worth checking them all for an exact
// total.
func (s *search) canCheckAll(left int) bool {
	return !s.skipped && s.checks+left <= checksForTotal
}

// needsBetterEstimate reports whether some candidates fail, and too few are checked to tell how many.
func (s *search) needsBetterEstimate() bool {
	return !s.skipped && s.rejected > 0 && s.checks < checksForTotal
}

func (s *search) isOnPage(position int) bool {
	return position >= s.asked.Offset && position < s.asked.Offset+s.asked.Limit
}

// check compares a candidate with its captures. If it passes and is on the page, its Hit is added to
// s.hits.
func (s *search) check(candidate *engine.Match, onPage bool) (ranking.Verdict, error) {
	if err := s.ctx.Err(); err != nil {
		return ranking.Rejected, err
	}
	c, original, err := s.captureOf(candidate)
	if c == nil || err != nil {
		return ranking.Rejected, err
	}
	if !onPage && !s.needsText {
		return ranking.Confirmed, nil
	}
	hit := s.newHit(candidate, c)
	body, verdict, err := s.read(candidate, &hit, original)
	if onPage && verdict != ranking.Rejected {
		s.mark(&hit, body)
		hit.Captures, err = s.countCaptures(c.Key)
		s.hits = append(s.hits, hit)
	}
	return verdict, err
}

// newHit returns the hit for the capture that captureOf has just found.
func (s *search) newHit(candidate *engine.Match, c *view.Capture) Hit {
	hit := Hit{Capture: *c, Type: string(candidate.Kind), Sender: s.message.From}
	if candidate.Kind == extract.Mail {
		// Whether a message's date is a guess is kept in the list of mail, and not in its captures.
		hit.Capture.GuessedTime = s.message.GuessedDate
	}
	return hit
}

// read gives a hit its title, returns its text, and looks for the query's phrases in them. The text is nil
// if it cannot be read now. With an error, the verdict is Rejected.
func (s *search) read(candidate *engine.Match, hit *Hit, original *view.Capture) (body *words.Text, _ ranking.Verdict, err error) {
	c := &hit.Capture
	if candidate.Kind == extract.Image && s.query.IsForPictures() {
		hit.Title, body, err = s.readPicture(hit, original)
	} else {
		hit.Title, body, err = s.textOf(candidate, c, original)
	}
	if _, offline := errors.AsType[*payload.SourceError](err); offline {
		hit.Offline = true
		hit.Title, err = s.storedTitle(candidate)
	}
	switch {
	case errors.Is(err, payload.ErrWithheld): // A block has come during the search.
		return nil, ranking.Rejected, nil
	case err != nil:
		return nil, ranking.Rejected, err
	case s.needsText && body == nil:
		return nil, ranking.Unknown, nil
	case s.needsText && !s.query.Matches(s.message.fields, words.Split(hit.Title), body, words.Split(extract.URLWords(c.URL))):
		return nil, ranking.Rejected, nil
	}
	return body, ranking.Confirmed, nil
}

// storedTitle returns the title of the candidate that is being checked, without reading its source.
func (s *search) storedTitle(candidate *engine.Match) (string, error) {
	if candidate.Kind == extract.Mail {
		return cmp.Or(s.message.Subject, noSubject), nil
	}
	return s.text.Title(candidate.ID)
}

// textOf returns a document's title and text. Text that the index stores is returned even if the source is
// offline, along with the SourceError.
func (s *search) textOf(candidate *engine.Match, c, original *view.Capture) (title string, body *words.Text, err error) {
	found := payload.Content{Kind: candidate.Kind}
	if found.Kind.HasText() && !found.Kind.IsDocument() {
		found, err = s.payloads.Content(s.ctx, c, original, false)
		if err != nil {
			return "", nil, err
		}
		s.bytes += max(int64(len(found.Body)), min(original.Size, extract.MaxMarkup))
		return found.TitleFor(c.URL), words.Split(found.Body), nil
	}
	found.Title, found.Body, err = s.text.StoredText(c)
	if err != nil {
		return "", nil, err
	}
	s.bytes += int64(len(found.Body))
	err = s.payloads.Reachable(s.ctx, original)
	if found.Kind == extract.Mail {
		return cmp.Or(s.message.Subject, noSubject), words.Split(s.shownText(found.Body)), err
	}
	return found.TitleFor(c.URL), words.Split(found.Body), err
}

func (s *search) countCaptures(key string) (count int, err error) {
	for _, err := range s.view.Lookup(s.ctx, view.Query{Key: key, Collection: s.asked.Collection}) {
		if err != nil {
			return count, err
		}
		count++
		if count == maxCountedCaptures {
			break
		}
	}
	return count, nil
}
