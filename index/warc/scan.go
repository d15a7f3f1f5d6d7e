package warc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
)

// ErrNotSeekable means that a record starts inside a member, as in a file that was compressed as a
// whole. Such a file must be read through Container.Inflate.
var ErrNotSeekable = errors.New("the file is not compressed record by record")

// A Problem is something wrong with a container that does not stop it from being read.
type Problem struct {
	Offset  int64 // where in the file the affected record or stretch starts
	Message string
	Lost    bool // something was damaged, unsupported or unreadable; false if all could be read
	Tail    bool // the file ends inside this record, and may still be growing
}

// A Step is the outcome of scanning one stretch of a container: a record, damage, or padding.
type Step struct {
	Whole   bool     // the stretch is the record that was last passed to read, and it is complete
	Extent  Extent   // where that record lies, if Whole is set
	Problem *Problem // nil if nothing is wrong; a whole record may have a problem too
	Next    int64    // where to resume the scan; after a Tail, the start of the cut record
}

// Scan goes through the records that start in [from, until). It stops early if the file ends
// inside a record.
//
// Whether a record is complete is known only after it has been read, so there are two callbacks.
// Each record is first passed to read, which may ignore read errors and must not keep or close the
// record. If its declared length proves wrong, it is passed to read again with the right length.
// Then step is called with the outcome. step is also called for stretches that hold no record.
//
// The error is ErrNotSeekable, or one from step, ctx or the file. Damage is never an error.
func (c *Container) Scan(ctx context.Context, from, until int64, read func(*Reader), step func(Step) error) error {
	s := scanner{stream: newStream(ctx, c.source, c.compression), arc: c.arc, read: read}
	defer s.close()
	for offset := from; offset < min(until, c.source.end); {
		next, err := s.step(offset)
		if s.failure != nil {
			return s.failure
		}
		if err != nil {
			return err
		}
		if err := step(next); err != nil {
			return err
		}
		if next.Problem != nil && next.Problem.Tail {
			break
		}
		offset = next.Next
	}
	return nil
}

// A scanner is the state of one call of Scan.
type scanner struct {
	*stream
	arc  bool
	read func(*Reader)
}

// An ending describes what follows a block of the declared length.
type ending struct {
	complete  bool  // the block is all there
	separated bool  // the separator follows
	clean     bool  // after any blanks comes a record, or the end of the member or file
	next      int64 // the offset after those blanks
}

// step scans the record, damage or padding that starts at offset.
func (s *scanner) step(offset int64) (Step, error) {
	s.begin(offset)
	blanks := s.skipBlanks()
	if blanks > 0 && s.compression == plain {
		return Step{Next: s.offset()}, nil
	}
	if len(s.peek(1)) == 0 && s.finished() {
		return Step{Next: s.offset()}, nil
	}
	r, err := s.readRecord()
	if err != nil {
		return s.unreadable(offset, err)
	}
	if s.compression != plain || r.length <= s.source.end-s.offset() {
		s.read(r)
	}
	end := ending{complete: r.discard(r.left) == nil && !r.badLength}
	end.separated = end.complete && bytes.HasPrefix(s.peek(len(r.separator)), []byte(r.separator))
	blanks = s.skipBlanks()
	after := s.peek(lookahead)
	end.next = s.offset()
	switch {
	case s.compression == plain:
		end.clean = end.complete && (len(after) == 0 || startsRecord(after) || startsCutRecord(after, s.arc))
	case startsRecord(after) && end.complete:
		return Step{}, ErrNotSeekable
	case s.damaged():
		return s.badMember(offset, r), nil
	default:
		end.clean = end.complete && len(after) == 0
	}
	if end.clean && end.separated && blanks == int64(len(r.separator)) {
		return s.whole(offset, r, r.length, end.next), nil
	}
	return s.resolveLength(offset, r, end)
}

// whole returns the step for a complete record whose block has the given length.
func (s *scanner) whole(offset int64, r *Reader, length, next int64) Step {
	extent := Extent{Offset: offset, Length: next - offset, Correction: length - r.length}
	if s.compression == plain {
		extent.Length = r.headerSize + length
	}
	return Step{Whole: true, Extent: extent, Next: next}
}

// lost returns the step for damage that runs from offset to next.
func lost(offset, next int64, format string, args ...any) Step {
	return Step{Problem: &Problem{Offset: offset, Message: fmt.Sprintf(format, args...), Lost: true}, Next: next}
}

// cutTail returns the step for a record that the file ends inside. r is nil if its header is
// incomplete.
func cutTail(offset int64, r *Reader) Step {
	name := "a record"
	if r != nil {
		name = r.String()
	}
	step := lost(offset, offset, "the file ends in the middle of %s", name)
	step.Problem.Tail = true
	return step
}

// unreadable returns the step for bytes that do not start with a usable header.
func (s *scanner) unreadable(offset int64, cause error) (Step, error) {
	var next int64
	if s.compression == plain {
		cut := errors.Is(cause, errHeaderCut) || errors.Is(cause, errNoRecord) && startsCutRecord(s.peek(lookahead), s.arc)
		next = s.find(offset+1, s.source.end, s.arc)
		if cut && next == s.source.end {
			return cutTail(offset, nil), nil
		}
	} else {
		s.begin(offset)
		s.skipBlanks()
		s.skip(1)
		end := s.nextBoundary(noLimit, s.arc, "")
		if !end.last && !s.provesCorrupt() {
			return Step{}, ErrNotSeekable
		}
		if s.damaged() {
			return s.badMember(offset, nil), nil
		}
		next = end.stored
		if next == s.source.end && errors.Is(cause, errHeaderCut) {
			return cutTail(offset, nil), nil
		}
	}
	if errors.Is(cause, errNoRecord) {
		return s.garbage(offset, next), nil
	}
	return lost(offset, next, "%v; %d bytes were skipped", cause, next-offset), nil
}

// provesCorrupt reads a little further and reports whether the member turns out to be corrupt. A
// corrupt member can repeat its own header, and so seem to hold a second record.
func (s *scanner) provesCorrupt() bool {
	const enough = 1 << 20
	_, _ = s.data.Discard(enough)
	return s.damaged() && !s.cut()
}

// badMember returns the step for a member that cannot be decompressed. r is its record, if known.
func (s *scanner) badMember(offset int64, r *Reader) Step {
	cause := s.ended
	next := s.find(offset+1, s.source.end, s.arc)
	if errors.Is(cause, io.ErrUnexpectedEOF) && (next == s.source.end || s.holdsContainer(offset)) {
		return cutTail(offset, r)
	}
	if errors.Is(cause, errNoMember) {
		return s.garbage(offset, next)
	}
	what := "a " + string(s.compression)
	if r != nil {
		what = fmt.Sprintf("the %s of %s", s.compression, r)
	}
	return lost(offset, next, "%s cannot be read (%v); %d bytes were skipped", what, cause, next-offset)
}

// garbage returns the step for stored bytes that are not a record. White space is harmless padding,
// and so are zeros at the end of the file. Zeros elsewhere count as damage, since they may have
// overwritten records.
func (s *stream) garbage(offset, next int64) Step {
	padding := " \t\r\n"
	if next == s.source.end {
		padding += "\x00\x1a"
	}
	for s.seek(offset); s.offset() < next; {
		b, _ := s.in.Peek(int(min(next-s.offset(), lookahead)))
		if len(b) == 0 || len(bytes.TrimLeft(b, padding)) > 0 {
			return lost(offset, next, "%d bytes that are not a record were skipped", next-offset)
		}
		s.seek(s.offset() + int64(len(b)))
	}
	step := lost(offset, next, "%d bytes of padding were skipped", next-offset)
	step.Problem.Lost = false
	return step
}
