package warc

import (
	"cmp"
	"fmt"

	"github.com/nlnwa/gowarc/v3"
)

// slack is how many bytes a Content-Length may be off and still count as a writer's habit
// rather than as damage.
const slack = 8

// An inquiry decides about a record that does not end where and how it should. Its length
// may be wrong, it may be cut short, or garbage may follow it. Each question reads it again.
type inquiry struct {
	*scanner
	start  int64
	record *Reader
	ending
}

func (s *scanner) settle(offset int64, r *Reader, end ending) (Step, error) {
	q := inquiry{s, offset, r, end}
	var declared audit
	if end.complete {
		if declared = q.auditAs(r.length); end.clean && declared.proven() {
			return s.whole(offset, r, r.length, end.next), nil
		}
	}
	first := q.boundaryFrom(0)
	after := first
	if first.at < r.length && !first.last {
		after = q.boundaryFrom(r.length)
	}
	if s.damaged() && first.last && !end.clean {
		return s.badMember(offset, r), nil
	}
	step, resume := q.decide(declared, first, after)
	if s.compression != plain && !resume.last {
		return Step{}, ErrNotSeekable
	}
	return step, nil
}

// decide weighs the declared length against those that the boundaries imply: the first in or
// after the block, and the first after it. It also returns the one that the scan goes on from.
func (q *inquiry) decide(declared audit, first, after boundary) (Step, boundary) {
	inside := first.at < q.record.length
	if inside {
		if length, ok := q.provenLength(first, declared); ok {
			return q.corrected(length, first), first
		}
	}
	if declared.proven() {
		return q.kept(after), after
	}
	if !inside || after != first {
		if length, ok := q.provenLength(after, declared); ok {
			return q.corrected(length, after), after
		}
	}
	resume := after
	if inside && (!q.clean || declared.refuted()) && !q.holdsContainer(q.start) {
		resume = first
	}
	if resume == after && q.complete && (q.clean || q.separated || declared.lengthAgrees && q.fewStrayBytes(after)) {
		return q.kept(after), after
	}
	if length, ok := q.nearLength(resume, declared); ok {
		return q.corrected(length, resume), resume
	}
	switch r := q.record; {
	case r.badLength:
		return lost(q.start, resume.stored, "%s has no usable length, and was skipped", r), resume
	case resume.at < r.length && resume.last && resume.stored == q.source.end && (q.compression == plain || !resume.separated):
		return cutTail(q.start, r), resume
	default:
		return lost(q.start, resume.stored, "%s is cut short, or its length of %d is wrong; it was skipped", r, r.length), resume
	}
}

// provenLength returns the length that ends the block at b, if the record vouches for it:
// by a digest or, having none, by the length in its HTTP header.
func (q *inquiry) provenLength(b boundary, declared audit) (int64, bool) {
	if length := b.at - int64(len(q.record.separator)); b.separated && q.differs(length) {
		a := q.auditAs(length)
		if a.proven() && q.trustsDigestAt(b, a) || !a.refuted() && a.lengthAgrees && !declared.lengthAgrees {
			return length, true
		}
	}
	if !q.hasDigest() {
		return 0, false
	}
	for length := b.at - int64(b.lineEnds); length <= b.at; length++ {
		if !q.differs(length) {
			continue
		}
		if a := q.auditAs(length); a.proven() && q.trustsDigestAt(b, a) {
			return length, true
		}
	}
	return 0, false
}

// trustsDigestAt reports whether a matching digest rules out that the file was cut at b. That of
// a chunked or empty payload still matches when the last bytes of the block are missing.
func (q *inquiry) trustsDigestAt(b boundary, a audit) bool {
	return !q.mayBeCutAt(b) || a.block != nil || a.coversEnd
}

func (q *inquiry) hasDigest() bool {
	return Get(q.record.Fields, gowarc.WarcBlockDigest) != "" || Get(q.record.Fields, gowarc.WarcPayloadDigest) != ""
}

// mayBeCutAt reports whether b is the end of a plain file, short of the declared length.
func (q *inquiry) mayBeCutAt(b boundary) bool {
	return b.last && b.at < q.record.length && q.compression == plain
}

func (q *inquiry) differs(length int64) bool {
	return length != q.record.length || q.record.badLength
}

// nearLength returns the length that ends the block at b, if that is only a few bytes off and
// nothing speaks against it.
func (q *inquiry) nearLength(b boundary, declared audit) (int64, bool) {
	length := b.at - int64(len(q.record.separator))
	if !b.separated || q.mayBeCutAt(b) || q.record.badLength || declared.lengthAgrees || !isFew(length-q.record.length) {
		return 0, false
	}
	return length, !q.auditAs(length).refuted()
}

func isFew(n int64) bool { return -slack <= n && n <= slack }

func (q *inquiry) strayBytes(after boundary) int64 {
	if after.separated {
		return after.at - q.record.length - int64(len(q.record.separator))
	}
	return after.at - q.record.length
}

func (q *inquiry) fewStrayBytes(after boundary) bool {
	return after.separated && !q.separated && isFew(q.strayBytes(after))
}

// kept is the step for a record whose declared length stands.
func (q *inquiry) kept(after boundary) Step {
	r, few := q.record, q.fewStrayBytes(after)
	if q.clean || q.compression == plain && !few {
		return q.whole(q.start, r, r.length, q.next) // any garbage is the next step
	}
	step := q.whole(q.start, r, r.length, after.stored)
	step.Problem = &Problem{Offset: q.start, Lost: !few, Message: fmt.Sprintf("%d stray bytes follow %s", q.strayBytes(after), r)}
	return step
}

// corrected hands the record over again, with its true length.
func (q *inquiry) corrected(length int64, b boundary) Step {
	r := q.record
	if again := q.reopen(length); again != nil {
		q.read(again)
	}
	step := q.whole(q.start, r, length, b.stored)
	sloppy := isFew(length-r.length) || q.arc // ARC writers are known to count loosely
	step.Problem = &Problem{
		Offset:  q.start,
		Lost:    r.badLength || !sloppy,
		Message: fmt.Sprintf("%s gives a wrong length; all its %d bytes were read", r, length),
	}
	return step
}

// reopen returns nil only if the file fails or changes.
func (q *inquiry) reopen(length int64) *Reader {
	r, err := q.recordAt(q.start)
	if err != nil {
		q.failure = cmp.Or(q.failure, errChanged)
		return nil
	}
	r.resize(length)
	return r
}

// auditAs audits the record as if its block had the given length. One that cannot be read
// that far gives no evidence.
func (q *inquiry) auditAs(length int64) audit {
	if r := q.reopen(length); r != nil {
		if a, err := r.audit(); err == nil {
			return a
		}
	}
	return audit{}
}

// boundaryFrom returns the first boundary at or after a position in the block.
func (q *inquiry) boundaryFrom(position int64) boundary {
	if q.reopen(0) == nil {
		return boundary{last: true}
	}
	skipped := q.skip(position)
	b := q.nextBoundary(noLimit, q.arc, q.record.separator)
	b.at += skipped
	return b
}
