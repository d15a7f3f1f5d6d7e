package search

import (
	"errors"
	"iter"
	"time"

	"revenant/index/internal/resolve"
	"revenant/index/internal/text/doctable"
	"revenant/index/internal/text/engine"
	"revenant/index/internal/text/extract"
	"revenant/index/internal/view"
	"revenant/internal/period"
	"revenant/internal/seq"
)

// A shownCapture is a capture that a hit can show, with the one that holds its payload.
type shownCapture struct {
	capture, original *view.Capture
}

// captureOf returns the capture to show for a document, and that capture's original. It is the latest
// capture in the period, or the earliest when the oldest come first. It is nil if none can be shown.
func (s *search) captureOf(candidate *engine.Match) (c, original *view.Capture, err error) {
	shown, _, err := seq.First(s.capturesOf(candidate, func(*view.Capture) bool { return true }))
	return shown.capture, shown.original, err
}

// capturesOf yields the captures that can be shown for a document, starting with that of captureOf. Of a
// web page's captures, it takes only those that are wanted.
func (s *search) capturesOf(candidate *engine.Match, isWanted func(*view.Capture) bool) iter.Seq2[shownCapture, error] {
	return seq.Of(func(emit func(shownCapture) error) error {
		s.message = messageHit{}
		if candidate.Kind != extract.Mail {
			return s.emitWebCaptures(candidate, isWanted, emit)
		}
		c, original, err := s.messageOf(candidate.Key)
		if c == nil || err != nil {
			return err
		}
		return emit(shownCapture{c, original})
	})
}

func (s *search) emitWebCaptures(candidate *engine.Match, isWanted func(*view.Capture) bool, emit func(shownCapture) error) error {
	_, collection := doctable.SplitID(candidate.ID)
	first, last := s.request.Clamp(candidate.First, candidate.Last)
	within := period.Period{Start: time.Unix(first, 0).UTC(), End: time.Unix(last+1, 0).UTC()}
	q := view.Query{Key: candidate.Key, Period: within, Reverse: s.asked.Sort != OldestFirst}
	for c, err := range s.view.Lookup(s.ctx, q) {
		if err != nil {
			return err
		}
		if c.Collection != collection || !view.MayBeHit(view.RowOf(&c)) || !isWanted(&c) {
			continue
		}
		original, err := s.originalIn(candidate, &c)
		if err != nil {
			return err
		}
		if original == nil {
			continue
		}
		isPassedOver, err := s.isPassedOver(&c)
		if err != nil {
			return err
		}
		if isPassedOver {
			continue
		}
		if keeps, err := s.keepsWords(candidate, &c); !keeps || err != nil {
			return err
		}
		if err := emit(shownCapture{&c, original}); err != nil {
			return err
		}
	}
	return nil
}

// isPassedOver reports whether a capture is one that a later recovery has left out, such as a squatter's page. As in
// replay, it is still found by asking for its dates.
func (s *search) isPassedOver(c *view.Capture) (bool, error) {
	if !s.query.Period.IsZero() {
		return false, nil
	}
	return resolve.IsPassedOver(s.ctx, s.view, c, s.asked.Collection)
}

// originalIn returns a capture's original. It is nil if there is none, or if the capture has another
// document than the candidate.
func (s *search) originalIn(candidate *engine.Match, c *view.Capture) (*view.Capture, error) {
	document, err := s.text.DocumentOf(c)
	if document != candidate.ID || err != nil {
		return nil, err
	}
	original, err := s.view.Original(s.ctx, *c)
	if errors.Is(err, view.ErrNoOriginal) {
		return nil, nil
	}
	return &original, err
}
