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
	"revenant/index/dedup/internal/catalog"
	"revenant/index/dedup/internal/input"
	"revenant/index/internal/captures"
	"revenant/index/internal/records"
	"revenant/index/internal/storage"
)

// survey reads every source once, with the reader that archives use, and checks its digest.
func (r *run) survey(ctx context.Context) error {
	for _, s := range r.sources {
		r.summary.Inputs, r.summary.InputBytes = r.summary.Inputs+1, r.summary.InputBytes+s.stamp.Size
	}
	advance := input.Meter(r.Progress, index.Reading, r.summary.InputBytes)
	for number, s := range r.sources {
		path := s.path
		err := r.surveySource(ctx, number, advance)
		if own, ok := errors.AsType[ownFailure](err); ok || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), own.error)
		}
		if err != nil {
			s.fault = errors.New(describe(path, err))
		}
	}
	return r.listFaults()
}

// An ownFailure is one of the database or of the scratch space, and says nothing of a source.
type ownFailure struct{ error }

func own(err error) error {
	if err != nil {
		return ownFailure{err}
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
	if err = r.surveyRecords(ctx, number, file, file.Size()); errors.Is(err, records.ErrNotSeekable) {
		err = r.surveyInflated(ctx, number, file)
	}
	if err != nil {
		return err
	}
	return s.checkDigest(file)
}

// surveyInflated adds an uncompressed copy of a source that cannot be read at random. The copy has
// a number of its own, since some of the source's captures may have been taken already.
func (r *run) surveyInflated(ctx context.Context, number int, file storage.File) error {
	s := r.sources[number]
	s.superseded = true
	number = len(r.sources)
	s = &source{File: s.File}
	r.sources = append(r.sources, s)
	plain, err := os.CreateTemp(r.folder.scratch, "")
	if err != nil {
		return own(err)
	}
	defer plain.Close()
	size, err := input.Inflate(ctx, plain, file, func(p records.Problem) {
		if p.Lost {
			r.summary.Damaged++
			r.noteDamage(s, p)
		}
	})
	if err != nil {
		return err
	}
	s.path = plain.Name()
	if s.stamp, err = storage.Stat(ctx, s.path); err != nil {
		return own(err)
	}
	return r.surveyRecords(ctx, number, plain, size)
}

func (r *run) noteDamage(s *source, p records.Problem) {
	r.Note(fmt.Sprintf("%s, offset %d: %s", s.Name, p.Offset, p.Message))
}

func (r *run) surveyRecords(ctx context.Context, number int, file io.ReaderAt, size int64) error {
	s := r.sources[number]
	next, stop := iter.Pull2(r.Catalog.RecordsOf(ctx, s.ID))
	defer stop()
	v := &surveyor{run: r, source: number, nextRow: next, row: catalog.Record{Offset: math.MinInt64}}
	if err := records.Scan(ctx, file, size, 0, v); err != nil {
		return err
	}
	if _, err := v.seekRow(math.MaxInt64); err != nil {
		return own(err)
	}
	if v.rows > 0 && v.matched == 0 && s.Hash().Sum == "" {
		r.Note(fmt.Sprintf("%s has no capture where its rows say, so it is released whole. Is %s the file that was meant?", s.Name, s.path))
	} else if v.matched < v.rows {
		r.Note(fmt.Sprintf("%s has no capture at the offset of %d of its %d rows, so those are not deduplicated.", s.Name, v.rows-v.matched, v.rows))
	}
	if v.orphans > 0 {
		r.Note(fmt.Sprintf("%s: the originals of %d revisits are blocked, so those will not replay.", s.Name, v.orphans))
	}
	return v.Checkpoint(size)
}

// A surveyor takes the captures of one source, and joins them to its rows by their offsets.
type surveyor struct {
	*run
	source  int
	nextRow func() (catalog.Record, error, bool)
	row     catalog.Record

	checkpoint             int64
	paired                 bool // a capture since the checkpoint depends on its request
	rows, matched, orphans int64
}

func (v *surveyor) Capture(row captures.Row) error {
	c := captureOf(v.source, &row)
	v.paired = v.paired || c.flags.Has(captures.NotGET|captures.Fragment)
	registered, err := v.seekRow(c.Offset)
	if err != nil {
		return own(err)
	}
	switch {
	case v.blocked(c.url):
		c.fate = blocked
	case c.flags.Has(captures.Revisit):
		if row.Refers.URL != "" && v.blocked(row.Refers.URL) {
			v.orphans++
		}
		err = v.pin(&row)
	default:
		err = v.facts.Put(momentKey(c)+c.place.key(""), c.encodeMoment())
		if registered && err == nil {
			err = v.facts.Put(groupKey(&v.row, c), c.encode())
		}
	}
	return own(cmp.Or(err, v.places.Put(c.place.key(capturePlace), c.encode())))
}

func (v *surveyor) seekRow(offset int64) (found bool, err error) {
	for v.row.Offset < offset {
		var more bool
		if v.row, err, more = v.nextRow(); err != nil || !more {
			v.row.Offset = math.MaxInt64
			return false, err
		}
		v.rows++
	}
	if found = v.row.Offset == offset; found {
		v.matched++
	}
	return found, nil
}

// Problem ignores what is said of records that replay cannot use, since they are released all the
// same. What cannot be released is met again while writing.
func (v *surveyor) Problem(records.Problem) error { return nil }

func (v *surveyor) Checkpoint(offset int64) (err error) {
	if v.paired {
		start := place{source: v.source}
		start.Offset = v.checkpoint
		err = v.places.Put(start.key(pairPlace), captures.Encoder{}.Int(v.checkpoint).Int(offset))
	}
	v.checkpoint, v.paired = offset, false
	return own(err)
}
