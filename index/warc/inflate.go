package warc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"
)

// Inflate returns the container uncompressed. It calls damaged for each stretch that cannot be
// decompressed, and goes on at the next member that can. Of a corrupt member it leaves out the
// records whose digests show them to be hit. Reading fails only if the file does.
func (c *Container) Inflate(damaged func(Problem)) io.ReadCloser {
	if c.compression == plain {
		return io.NopCloser(io.NewSectionReader(c.source.r, 0, c.source.end))
	}
	f := &inflated{
		stream:  newStream(context.Background(), c.source, c.compression),
		scout:   newStream(context.Background(), c.source, c.compression),
		arc:     c.arc,
		damaged: damaged,
	}
	f.stream.joins, f.scout.joins = joinNone, joinNone
	f.begin(0)
	return f
}

// An inflated container is read twice in step. A member's checksum comes only at its end, so the
// scout audits each record before the stream passes it on.
type inflated struct {
	stream, scout *stream
	arc           bool
	damaged       func(Problem)
	corrupt       func() bool // whether the current member is
	done          bool
}

func (f *inflated) begin(offset int64) {
	f.stream.begin(offset)
	f.scout.begin(offset)
	f.corrupt = sync.OnceValue(func() bool {
		s, done := f.scout.fork()
		defer done()
		s.joins = joinNone
		s.begin(offset)
		s.skip(noLimit)
		return s.damaged() && !s.cut()
	})
}

func (f *inflated) Read(p []byte) (int, error) {
	s := f.stream
	if s == nil {
		return 0, fs.ErrClosed
	}
	for len(p) > 0 {
		if err := cmp.Or(s.failure, f.scout.failure); err != nil {
			return 0, err
		}
		switch audited := f.scout.taken() - s.taken(); {
		case f.done:
			return 0, io.EOF
		case len(s.peek(1)) == 0:
			f.nextMember()
		case audited > 0:
			return s.data.Read(p[:min(int64(len(p)), audited)])
		default:
			f.auditRecord()
		}
	}
	return 0, nil
}

// auditRecord moves the scout to the next record, and the stream too if this one is hit.
func (f *inflated) auditRecord() {
	scout := f.scout
	scout.skipBlanks()
	hit := false
	r, err := scout.readRecord()
	if err == nil {
		a, err := r.audit()
		hit = err == nil && a.refuted() && f.corrupt()
	} else if scout.taken() == f.stream.taken() && scout.skip(1) == 0 && scout.failure == nil {
		scout.failure = errChanged
	}
	scout.nextBoundary(noLimit, f.arc, "")
	if hit && scout.failure == nil {
		f.stream.skip(scout.taken() - f.stream.taken())
		f.damaged(Problem{Offset: scout.start, Lost: true, Message: fmt.Sprintf("%s is corrupt, and was skipped", r)})
	}
}

func (f *inflated) nextMember() {
	next := f.stream.offset()
	if f.stream.damaged() {
		next = f.skipDamage()
	}
	if f.done = next >= f.stream.source.end; !f.done {
		f.begin(next)
	}
}

// skipDamage reports the member that failed, and returns where the next one starts.
func (f *inflated) skipDamage() int64 {
	s := f.stream
	offset, cause := s.start, s.ended
	next := s.findMember(offset+1, s.source.end, func(probe *stream, head []byte) bool {
		// A payload that is itself compressed can show through, but holds no record.
		return opensRecord(head) || !probe.nextBoundary(1<<20, f.arc, "").last
	})
	problem := Problem{Offset: offset, Lost: true}
	switch {
	case errors.Is(cause, errNoMember):
		problem = *s.garbage(offset, next).Problem
	case errors.Is(cause, io.ErrUnexpectedEOF) && next == s.source.end:
		problem.Message, problem.Tail = fmt.Sprintf("the file ends in the middle of a %s", s.compression), true
	default:
		problem.Message = fmt.Sprintf("a %s is corrupt (%v); the rest of it is lost, and records in it that have no digest may be wrong", s.compression, cause)
	}
	if s.failure == nil {
		f.damaged(problem)
	}
	return next
}

func (f *inflated) Close() error {
	if f.stream != nil {
		f.stream.close()
		f.scout.close()
		f.stream, f.scout = nil, nil
	}
	return nil
}
