package index

import (
	"cmp"
	"context"

	"revenant/index/internal/captures"
	"revenant/index/internal/letter"
	"revenant/index/internal/records"
)

// How many records can be held back: for a message, and in case a damaged start was a message's.
const (
	maxMessageRecords = 20_000
	maxOrphanRecords  = 1000
)

// scan reads a container that can be read at random.
func (r *fileReader) scan(ctx context.Context, in region, from int64) error {
	s := &mailSink{containerSink: &containerSink{fileReader: r, ctx: ctx, in: in}, checkpoint: from}
	if err := records.Scan(ctx, in, in.Size(), from, s); err != nil || s.held == nil {
		return err
	}
	if s.held.base != "" && !s.held.isWhole() {
		s.checkpoint = 0 // If the rest of it arrives, the file is read anew.
	}
	s.release()
	return s.containerSink.Checkpoint(s.checkpoint)
}

// A mailSink passes a scan on, but holds back the records of a message until it has them all:
// only headers.json, which comes last, tells their date and whose the external resources are.
type mailSink struct {
	*containerSink
	held       *heldMessage
	mixed      bool // the container has pages that belong to no message
	messages   int
	twins      map[string]int64 // how often each converted message has come
	checkpoint int64
	atBoundary bool // no capture has come since the checkpoint
}

func (s *mailSink) Capture(row captures.Row) error {
	record := heldRecord{Row: row}
	base, name, own := letter.SplitURI(row.URL)
	if own {
		record.inspect(s.in, name)
	}
	if s.held != nil && s.held.endsBefore(&record, base) {
		if s.release(); s.atBoundary {
			if err := s.containerSink.Checkpoint(s.checkpoint); err != nil {
				return err
			}
		}
	}
	s.atBoundary = false
	if s.held == nil && !own {
		s.mixed = true
		return s.containerSink.Capture(row)
	}
	if s.held == nil {
		s.held = &heldMessage{}
	}
	s.held.add(&record, base)
	return nil
}

func (s *mailSink) Problem(p records.Problem) error {
	if p.Lost && s.held == nil && !s.mixed {
		s.held = &heldMessage{}
	}
	return s.containerSink.Problem(p)
}

func (s *mailSink) Checkpoint(offset int64) error {
	if s.checkpoint, s.atBoundary = offset, true; s.held != nil {
		return nil
	}
	return s.containerSink.Checkpoint(offset)
}

// release stores what was held: as a message if it is one, and else as it came.
func (s *mailSink) release() {
	held := s.held
	s.held = nil
	if held.body != nil || held.headers != nil {
		s.storeMessage(held)
	}
	for _, record := range held.records {
		s.mixed = s.mixed || !record.Flags.Has(captures.Private)
		_ = s.containerSink.Capture(record.Row) // It only fills the batch.
	}
}

// A heldMessage is records that follow each other and have one base URI, with those between them.
type heldMessage struct {
	base          string // empty until one of its own records comes
	records       []*heldRecord
	body, headers *heldRecord
}

func (m *heldMessage) isWhole() bool { return m.body != nil && m.headers != nil }

func (m *heldMessage) endsBefore(next *heldRecord, base string) bool {
	switch {
	case m.base == "":
		return next.role == bodyRole || len(m.records) >= maxOrphanRecords
	case len(m.records) >= maxMessageRecords:
		return true
	case next.role == externalRole:
		return m.headers != nil
	}
	return base != m.base || next.role == bodyRole && m.isWhole()
}

func (m *heldMessage) add(record *heldRecord, base string) {
	held := *record // The caller's stays on its stack, since most records are not mail.
	m.base, m.records = cmp.Or(m.base, base), append(m.records, &held)
	switch {
	case held.role == bodyRole && m.body == nil:
		m.body = &held
	case held.role == headersRole && m.headers == nil:
		m.headers = &held
	case held.role != externalRole:
		held.role = attachmentRole
	}
}
