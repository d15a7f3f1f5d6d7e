package warc

import (
	"cmp"
	"fmt"

	"github.com/nlnwa/gowarc/v3"
)

// maxLengthError is how many bytes a Content-Length may be off and still count as a writer's
// miscount rather than as damage.
const maxLengthError = 8

// A lengthSearch finds the true length of a record that does not end where and how its header says.
// The length may be wrong, the record may be cut short, or garbage may follow it. Each candidate
// length is tested by reading the record again.
type lengthSearch struct {
	*scanner
	start  int64
	record *Reader
	ending
}

// resolveLength returns the step for a record that is not followed by exactly its separator and
// then the next record.
func (s *scanner) resolveLength(offset int64, r *Reader, end ending) (Step, error) {
	q := lengthSearch{s, offset, r, end}
	var declared blockCheck
	if end.complete {
		declared = q.checkAs(r.length)
		if end.clean && declared.proven() {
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

// decide chooses between the declared length and the lengths that two boundaries imply. first is
// the first boundary after the header, and after is the first one at or past the declared end of
// the block. It returns the step, and the boundary at which the scan resumes.
func (q *lengthSearch) decide(declared blockCheck, first, after boundary) (Step, boundary) {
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
	endsPlausibly := q.clean || q.separated || declared.lengthAgrees && q.fewStrayBytes(after)
	if resume == after && q.complete && endsPlausibly {
		return q.kept(after), after
	}
	if length, ok := q.nearLength(resume, declared); ok {
		return q.corrected(length, resume), resume
	}
	r := q.record
	fileEndsEarly := resume.at < r.length && resume.last && resume.stored == q.source.end
	switch {
	case r.badLength:
		return lost(q.start, resume.stored, "%s has no usable length, and was skipped", r), resume
	case fileEndsEarly && (q.compression == plain || !resume.separated):
		return cutTail(q.start, r), resume
	default:
		return lost(q.start, resume.stored, "%s is cut short, or its length of %d is wrong; it was skipped", r, r.length), resume
	}
}

// provenLength returns the length that ends the block at b, if the record confirms it. A matching
// digest confirms a length. Without a digest, the Content-Length of the HTTP header does.
func (q *lengthSearch) provenLength(b boundary, declared blockCheck) (int64, bool) {
	if length := b.at - int64(len(q.record.separator)); b.separated && q.differs(length) {
		a := q.checkAs(length)
		byDigest := a.proven() && q.trustsDigestAt(b, a)
		byHTTPLength := !a.refuted() && a.lengthAgrees && !declared.lengthAgrees
		if byDigest || byHTTPLength {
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
		if a := q.checkAs(length); a.proven() && q.trustsDigestAt(b, a) {
			return length, true
		}
	}
	return 0, false
}

// trustsDigestAt reports whether a matching digest rules out that the file was cut at b. The digest
// of a chunked or empty payload does not, since it still matches when the last bytes of the block
// are missing.
func (q *lengthSearch) trustsDigestAt(b boundary, a blockCheck) bool {
	return !q.mayBeCutAt(b) || a.block != nil || a.coversEnd
}

func (q *lengthSearch) hasDigest() bool {
	return Get(q.record.Fields, gowarc.WarcBlockDigest) != "" || Get(q.record.Fields, gowarc.WarcPayloadDigest) != ""
}

// mayBeCutAt reports whether b is the end of a plain file, short of the declared length.
func (q *lengthSearch) mayBeCutAt(b boundary) bool {
	return b.last && b.at < q.record.length && q.compression == plain
}

// differs reports whether length is a new candidate, and not the declared length again.
func (q *lengthSearch) differs(length int64) bool {
	return length != q.record.length || q.record.badLength
}

// nearLength returns the length that ends the block at b, if it is within a few bytes of the
// declared length and neither a digest nor the HTTP header contradicts it.
func (q *lengthSearch) nearLength(b boundary, declared blockCheck) (int64, bool) {
	length := b.at - int64(len(q.record.separator))
	isNear := !q.record.badLength && isSmallError(length-q.record.length)
	if !isNear || !b.separated || q.mayBeCutAt(b) || declared.lengthAgrees {
		return 0, false
	}
	return length, !q.checkAs(length).refuted()
}

func isSmallError(n int64) bool { return -maxLengthError <= n && n <= maxLengthError }

// strayBytes counts the bytes between the declared end of the block and a boundary, less any
// separator.
func (q *lengthSearch) strayBytes(after boundary) int64 {
	if after.separated {
		return after.at - q.record.length - int64(len(q.record.separator))
	}
	return after.at - q.record.length
}

func (q *lengthSearch) fewStrayBytes(after boundary) bool {
	return after.separated && !q.separated && isSmallError(q.strayBytes(after))
}

// kept returns the step for a record whose declared length is accepted.
func (q *lengthSearch) kept(after boundary) Step {
	r := q.record
	few := q.fewStrayBytes(after)
	if q.clean || q.compression == plain && !few {
		return q.whole(q.start, r, r.length, q.next) // any garbage is the next step
	}
	step := q.whole(q.start, r, r.length, after.stored)
	step.Problem = &Problem{Offset: q.start, Lost: !few, Message: fmt.Sprintf("%d stray bytes follow %s", q.strayBytes(after), r)}
	return step
}

// corrected passes the record to read again with its true length, and returns its step.
func (q *lengthSearch) corrected(length int64, b boundary) Step {
	r := q.record
	if again := q.reopen(length); again != nil {
		q.read(again)
	}
	step := q.whole(q.start, r, length, b.stored)
	sloppy := isSmallError(length-r.length) || q.arc // ARC writers are known to count loosely
	step.Problem = &Problem{
		Offset:  q.start,
		Lost:    r.badLength || !sloppy,
		Message: fmt.Sprintf("%s gives a wrong length; all its %d bytes were read", r, length),
	}
	return step
}

// reopen returns the record again, unread and with the given length. It returns nil only if the
// file fails or has changed.
func (q *lengthSearch) reopen(length int64) *Reader {
	r, err := q.recordAt(q.start)
	if err != nil {
		q.failure = cmp.Or(q.failure, errChanged)
		return nil
	}
	r.resize(length)
	return r
}

// checkAs checks the record as if its block had the given length. If the block cannot be read that
// far, the result neither proves nor refutes the length.
func (q *lengthSearch) checkAs(length int64) blockCheck {
	if r := q.reopen(length); r != nil {
		if a, err := r.checkBlock(); err == nil {
			return a
		}
	}
	return blockCheck{}
}

// boundaryFrom returns the first boundary at or after a position in the block.
func (q *lengthSearch) boundaryFrom(position int64) boundary {
	if q.reopen(0) == nil {
		return boundary{last: true}
	}
	skipped := q.skip(position)
	b := q.nextBoundary(noLimit, q.arc, q.record.separator)
	b.at += skipped
	return b
}
