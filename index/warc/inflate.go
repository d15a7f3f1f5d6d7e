package warc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// Inflate returns the container uncompressed. It calls damaged for each stretch that cannot be
// decompressed, and goes on at the next member that can. Reading fails only if the file does.
func (c *Container) Inflate(damaged func(Problem)) io.ReadCloser {
	if c.compression == plain {
		return io.NopCloser(io.NewSectionReader(c.source.r, 0, c.source.end))
	}
	s := newStream(context.Background(), c.source, c.compression)
	s.begin(0)
	return &inflated{stream: s, damaged: damaged}
}

type inflated struct {
	stream  *stream
	damaged func(Problem)
	done    bool
}

func (f *inflated) Read(p []byte) (int, error) {
	s := f.stream
	if s == nil {
		return 0, fs.ErrClosed
	}
	for len(p) > 0 {
		if f.done {
			return 0, io.EOF
		}
		if n, _ := s.data.Read(p); n > 0 {
			return n, nil
		}
		next := s.offset()
		if s.damaged() {
			next = f.skipDamage()
		}
		if s.failure != nil {
			return 0, s.failure
		}
		if f.done = next >= s.source.end; !f.done {
			s.begin(next)
		}
	}
	return 0, nil
}

// skipDamage reports the member that failed, and returns where the next one starts.
func (f *inflated) skipDamage() int64 {
	s := f.stream
	offset, cause := s.start, s.ended
	next := s.findMember(offset+1, s.source.end, func(probe *stream, head []byte) bool {
		// A payload that is itself compressed can show through, but holds no record.
		return startsRecord(head) || !probe.nextBoundary(1<<20, false, "").last
	})
	problem := Problem{Offset: offset, Lost: true}
	switch {
	case errors.Is(cause, errNoMember):
		problem = *s.garbage(offset, next).Problem
	case errors.Is(cause, io.ErrUnexpectedEOF) && next == s.source.end:
		problem.Message, problem.Tail = fmt.Sprintf("the file ends in the middle of a %s", s.compression), true
	default:
		problem.Message = fmt.Sprintf("a %s is corrupt (%v); records in it may be missing or wrong", s.compression, cause)
	}
	if s.failure == nil {
		f.damaged(problem)
	}
	return next
}

func (f *inflated) Close() error {
	if f.stream != nil {
		f.stream.close()
		f.stream = nil
	}
	return nil
}
