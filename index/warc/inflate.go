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

// Inflate returns the container's uncompressed bytes. It calls damaged for each stretch that cannot
// be decompressed, and resumes at the next member that can. From a corrupt member it leaves out the
// records whose digests do not match. Reading fails only if reading the file fails.
func (c *Container) Inflate(damaged func(Problem)) io.ReadCloser {
	if c.compression == plain {
		return io.NopCloser(io.NewSectionReader(c.source.r, 0, c.source.end))
	}
	f := &inflatingReader{
		stream:  newStream(context.Background(), c.source, c.compression),
		checker: newStream(context.Background(), c.source, c.compression),
		arc:     c.arc,
		damaged: damaged,
	}
	f.stream.joins, f.checker.joins = joinNone, joinNone
	f.begin(0)
	return f
}

// An inflatingReader is the result of Inflate. It decompresses the container twice, with two
// streams. A member's checksum comes only at its end, so the checker runs one record ahead and
// checks that record's digests before the stream passes it on.
type inflatingReader struct {
	stream, checker *stream
	arc             bool
	damaged         func(Problem)
	corrupt         func() bool // reports whether the current member is corrupt; computed on first use
	done            bool
}

func (f *inflatingReader) begin(offset int64) {
	f.stream.begin(offset)
	f.checker.begin(offset)
	f.corrupt = sync.OnceValue(func() bool {
		s, done := f.checker.fork()
		defer done()
		s.joins = joinNone
		s.begin(offset)
		s.skip(noLimit)
		return s.damaged() && !s.cut()
	})
}

func (f *inflatingReader) Read(p []byte) (int, error) {
	s := f.stream
	if s == nil {
		return 0, fs.ErrClosed
	}
	for len(p) > 0 {
		if err := cmp.Or(s.failure, f.checker.failure); err != nil {
			return 0, err
		}
		switch checked := f.checker.taken() - s.taken(); {
		case f.done:
			return 0, io.EOF
		case len(s.peek(1)) == 0:
			f.nextMember()
		case checked > 0:
			return s.data.Read(p[:min(int64(len(p)), checked)])
		default:
			f.checkRecord()
		}
	}
	return 0, nil
}

// checkRecord moves the checker past one record. If that record is corrupt, it moves the stream
// past it too, so that it is left out.
func (f *inflatingReader) checkRecord() {
	checker := f.checker
	checker.skipBlanks()
	isCorrupt := false
	r, err := checker.readRecord()
	if err == nil {
		a, err := r.checkBlock()
		isCorrupt = err == nil && a.refuted() && f.corrupt()
	} else if checker.taken() == f.stream.taken() {
		// The stream has a byte here, so the checker must be able to move past it.
		if checker.skip(1) == 0 && checker.failure == nil {
			checker.failure = errChanged
		}
	}
	checker.nextBoundary(noLimit, f.arc, "")
	if isCorrupt && checker.failure == nil {
		f.stream.skip(checker.taken() - f.stream.taken())
		f.damaged(Problem{Offset: checker.start, Lost: true, Message: fmt.Sprintf("%s is corrupt, and was skipped", r)})
	}
}

func (f *inflatingReader) nextMember() {
	next := f.stream.offset()
	if f.stream.damaged() {
		next = f.skipDamage()
	}
	f.done = next >= f.stream.source.end
	if !f.done {
		f.begin(next)
	}
}

// skipDamage reports the member that failed, and returns where the next one starts.
func (f *inflatingReader) skipDamage() int64 {
	s := f.stream
	offset, cause := s.start, s.ended
	next := s.findMember(offset+1, s.source.end, func(probe *stream, head []byte) bool {
		// A compressed payload can look like a member of the file, but it contains no record.
		return opensRecord(head) || !probe.nextBoundary(1<<20, f.arc, "").last
	})
	problem := Problem{Offset: offset, Lost: true}
	switch {
	case errors.Is(cause, errNoMember):
		problem = *s.garbage(offset, next).Problem
	case errors.Is(cause, io.ErrUnexpectedEOF) && next == s.source.end:
		problem.Message = fmt.Sprintf("the file ends in the middle of a %s", s.compression)
		problem.Tail = true
	default:
		problem.Message = fmt.Sprintf(
			"a %s is corrupt (%v); the rest of it is lost, and records in it that have no digest may be wrong",
			s.compression, cause)
	}
	if s.failure == nil {
		f.damaged(problem)
	}
	return next
}

func (f *inflatingReader) Close() error {
	if f.stream != nil {
		f.stream.close()
		f.checker.close()
		f.stream, f.checker = nil, nil
	}
	return nil
}
