package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"os"

	"revenant/index"
	"revenant/internal/codec"
	"revenant/internal/dedup/internal/database"
	"revenant/internal/dedup/internal/input"
	"revenant/internal/rows"
	"revenant/internal/source/records"
	"revenant/internal/source/storage"
)

// survey reads every source once, to check its digest and to fill r.places and r.facts. It uses the
// reader that indexes archives, so it sees the captures that replay would.
func (r *run) survey(ctx context.Context) error {
	for _, s := range r.sources {
		r.summary.Inputs++
		r.summary.InputBytes += s.stamp.Size
	}
	advance := input.Meter(r.Progress, index.Reading, r.summary.InputBytes)
	for number, s := range r.sources {
		path := s.path
		err := r.surveySource(ctx, number, advance)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if failure, ok := errors.AsType[fatalError](err); ok {
			return failure.error
		}
		if err != nil {
			s.err = errors.New(describe(path, err))
		}
	}
	return r.reportUnreadable()
}

// A fatalError is a failure of the database or of the scratch space. It ends the survey at once, and is
// not blamed on the source that was being read.
type fatalError struct{ error }

// fatal wraps an error in a fatalError, and returns nil for nil.
func fatal(err error) error {
	if err != nil {
		return fatalError{err}
	}
	return nil
}

func (r *run) surveySource(ctx context.Context, number int, advance func(int64)) error {
	s := r.sources[number]
	file, err := s.openHashed(ctx, advance)
	if err != nil {
		return err
	}
	defer file.Close()
	if !records.Sniff(file, file.Size()) {
		return cmp.Or(s.checkDigest(file), errors.New("it is not a WARC or ARC"))
	}
	err = r.surveyRecords(ctx, number, file, file.Size())
	if errors.Is(err, records.ErrNotSeekable) {
		err = r.surveyInflated(ctx, number, file)
	}
	if err != nil {
		return err
	}
	return s.checkDigest(file)
}

// surveyInflated replaces a source that was compressed whole by an uncompressed copy, and surveys that.
// The copy gets a new number, since some captures may have been recorded under the old one.
func (r *run) surveyInflated(ctx context.Context, number int, file storage.File) error {
	s := r.sources[number]
	s.superseded = true
	number = len(r.sources)
	s = &source{File: s.File}
	r.sources = append(r.sources, s)
	plain, err := os.CreateTemp(r.folder.scratch, "")
	if err != nil {
		return fatal(err)
	}
	defer plain.Close()
	size, err := input.Inflate(ctx, plain, file, func(p records.Problem) {
		if p.Lost {
			r.summary.Damaged++
			r.reportDamage(s, p)
		}
	})
	if err != nil {
		return err
	}
	s.path = plain.Name()
	if s.stamp, err = storage.Stat(ctx, s.path); err != nil {
		return fatal(err)
	}
	return r.surveyRecords(ctx, number, plain, size)
}

func (r *run) reportDamage(s *source, p records.Problem) {
	r.Notify(fmt.Sprintf("%s, offset %d: %s", s, p.Offset, p.Message))
}

func (r *run) surveyRecords(ctx context.Context, number int, file io.ReaderAt, size int64) error {
	s := r.sources[number]
	next, stop := iter.Pull2(r.DB.RecordsOf(ctx, s.ID))
	defer stop()
	v := &surveyor{run: r, source: number, nextRow: next, row: database.Record{Offset: math.MinInt64}}
	if err := records.Scan(ctx, file, size, 0, v); err != nil {
		return err
	}
	if _, err := v.seekRow(math.MaxInt64); err != nil {
		return fatal(err)
	}
	if v.rows > 0 && v.matched == 0 && s.Hash().Sum == "" {
		r.Notify(fmt.Sprintf("%s has no capture where its rows say, so it is released whole. Is %s the file that was meant?",
			s, storage.Redact(s.path)))
	} else if v.matched < v.rows {
		r.Notify(fmt.Sprintf("%s has no capture at the offset of %d of its %d rows, so those are not deduplicated.",
			s, v.rows-v.matched, v.rows))
	}
	if v.orphans > 0 {
		r.Notify(fmt.Sprintf("%s: the originals of %d revisits are blocked, so those will not replay.", s, v.orphans))
	}
	return v.Checkpoint(size)
}

// A surveyor receives the captures of one source, and matches them to its database rows by offset.
type surveyor struct {
	*run
	source  int
	nextRow func() (database.Record, error, bool)
	row     database.Record // the row that was read last

	checkpoint int64 // the offset of the last call of Checkpoint
	paired     bool  // a capture since the checkpoint needs a neighbouring record, such as its request
	rows       int64 // rows that have been read
	matched    int64 // rows at whose offset there is a capture
	orphans    int64 // revisits whose originals are blocked
}

// Capture records a capture's place, and the facts about it that decideAll needs.
func (v *surveyor) Capture(row rows.Row) error {
	c := captureOf(v.source, &row)
	v.paired = v.paired || c.flags.Has(rows.NotGET|rows.Fragment)
	registered, err := v.seekRow(c.Offset)
	if err != nil {
		return fatal(err)
	}
	switch {
	case v.blocked(c.url):
		c.outcome = blocked
	case c.flags.Has(rows.Revisit):
		if row.Refers.URL != "" && v.blocked(row.Refers.URL) {
			v.orphans++
		}
		err = v.pin(&row)
	default:
		err = v.facts.Put(secondKey(c)+c.place.key(""), c.encodePayload())
		if registered && err == nil {
			err = v.facts.Put(groupKey(&v.row, c), c.encode())
		}
	}
	return fatal(cmp.Or(err, v.places.Put(c.place.key(capturePlace), c.encode())))
}

// seekRow reads rows until it reaches an offset, and reports whether v.row is at exactly that one.
func (v *surveyor) seekRow(offset int64) (found bool, err error) {
	for v.row.Offset < offset {
		var more bool
		v.row, err, more = v.nextRow()
		if err != nil || !more {
			v.row.Offset = math.MaxInt64
			return false, err
		}
		v.rows++
	}
	found = v.row.Offset == offset
	if found {
		v.matched++
	}
	return found, nil
}

// Problem ignores all problems. Records that replay cannot use are released all the same, and damage
// that cannot be released is found again, and reported, while writing.
func (v *surveyor) Problem(records.Problem) error { return nil }

// Checkpoint is called at offsets where no record depends on an earlier one. If the records since the
// last call depend on each other, it records that they must go into one WARC.
func (v *surveyor) Checkpoint(offset int64) (err error) {
	if v.paired {
		start := place{source: v.source}
		start.Offset = v.checkpoint
		err = v.places.Put(start.key(pairPlace), codec.Encoder{}.Int(v.checkpoint).Int(offset))
	}
	v.checkpoint = offset
	v.paired = false
	return fatal(err)
}
