package records

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/nlnwa/gowarc/v3"

	"revenant/index/urlkey"
	"revenant/index/warc"
	"revenant/internal/period"
	"revenant/internal/rows"
)

var (
	// ErrNotAsListed means that the record at a row's place is not the one that another tool's index put there.
	ErrNotAsListed = errors.New("the file does not match its index")
	// ErrRunsOn means that no whole record lies in the bytes that were given.
	ErrRunsOn = fmt.Errorf("%w: a record is damaged, or is not where the index says", ErrNotAsListed)
)

// Measure reads the record of a row with the flag Listed, which must end before end, and checks it against the
// row. It returns the row that a scan would have made, with the listed row's privacy. It also reads up to Margin
// bytes on each side of the record, and fails with ErrOfMessage if they show it to belong to mail.
func Measure(ctx context.Context, r io.ReaderAt, listed *rows.Row, end int64) (rows.Row, error) {
	place := &listed.Place
	container, err := warc.ContainerAt(r, place.Base, place.Offset, end)
	if err != nil {
		return rows.Row{}, err
	}
	var found *entry
	err = scanEntries(ctx, container, place.Offset, end, func(e *entry) error {
		// An offset may point at the line ends before its record.
		if e.isMessage() || len(e.problems) > 0 || e.next-e.start > maxPadding {
			found = e
			return errTail
		}
		return nil
	})
	if err != nil && !errors.Is(err, errTail) && !errors.Is(err, ErrNotSeekable) {
		return rows.Row{}, err
	}
	if found == nil || found.row == nil {
		return rows.Row{}, fmt.Errorf("%w (offset %d)", ErrRunsOn, place.Offset-place.Base)
	}
	found.row.Place.Base = place.Base
	if err := compareHeader(listed, found.row); err != nil {
		return rows.Row{}, err
	}
	if err := comparePayload(r, listed, found.row); err != nil {
		return rows.Row{}, err
	}
	around := surroundings{ctx: ctx, r: r, size: end, base: place.Base, record: found, start: found.row.Place.Offset}
	if err := around.study(); err != nil {
		return rows.Row{}, err
	}
	return merge(listed, found.row), nil
}

// maxPadding is how many line ends may lie between a listed offset and its record.
const maxPadding = 4

// MeasureHeader is Measure for a large record, of which it reads only the header. The result keeps the flag
// Listed, since it has no checksum. It returns false if the size of the payload cannot be told so.
func MeasureHeader(ctx context.Context, r io.ReaderAt, listed *rows.Row, size int64) (rows.Row, bool, error) {
	place := &listed.Place
	record, extent, err := warc.OpenDeclared(r, place.Base, warc.Extent{Offset: place.Offset, Length: place.Length})
	if err != nil {
		return rows.Row{}, false, fmt.Errorf("%w: %w", ErrNotAsListed, err)
	}
	defer record.Close()
	if record.Type != "response" && record.Type != "resource" || extent.Length > place.Length {
		return rows.Row{}, false, nil
	}
	e := &entry{}
	e.identify(record)
	found, message := e.describeCapture(record)
	if found == nil {
		return rows.Row{}, false, nil
	}
	if err := compareHeader(listed, found); err != nil {
		return rows.Row{}, false, err
	}
	if found.Digest.Algorithm == listed.Digest.Algorithm && found.Digest != listed.Digest {
		return rows.Row{}, false, nil // Only the payload can tell which of the two is right.
	}
	payloadSize, isKnown := message.Size()
	if !isKnown {
		return rows.Row{}, false, nil
	}
	found.Place = rows.Place{Location: place.Location, Length: extent.Length, Size: payloadSize}
	found.Flags |= rows.Listed
	if isFragment(record, message) {
		found.Flags |= rows.Fragment
	}
	e.row = found
	e.next = place.Offset + extent.Length
	around := surroundings{ctx: ctx, r: r, size: size, base: place.Base, record: e, start: place.Offset, endIsRough: true}
	if err := around.study(); err != nil {
		return rows.Row{}, false, err
	}
	return merge(listed, found), true, nil
}

// merge returns a listed row with what only its record could tell.
func merge(listed, found *rows.Row) rows.Row {
	row := *listed
	row.URL = found.URL
	if found.Flags.Has(rows.NotGET) && !listed.Flags.Has(rows.NotGET) {
		row.Key = found.Key
	}
	row.Status = found.Status
	row.MIME = found.MIME
	row.Redirect = found.Redirect
	row.Refers = found.Refers
	row.Flags = listed.Flags&^(rows.Listed|rows.Revisit) | found.Flags
	if found.Flags.Has(rows.Revisit) {
		row.Digest = found.Digest
	}
	row.Place.Length = found.Place.Length
	if found.Place.Offset > row.Place.Offset {
		row.Place.Length += found.Place.Offset - row.Place.Offset
	}
	row.Place.Correction = found.Place.Correction
	row.Place.Size = found.Place.Size
	row.Place.CRC = found.Place.CRC
	return row
}

// compareHeader checks that a record is of the listed URL and time. Indexers escape URLs in their own ways, so
// their keys are compared.
func compareHeader(listed, found *rows.Row) error {
	sameURL := listed.URL == found.URL || urlkey.Key(listed.URL) == urlkey.Key(found.URL)
	sameTime := listed.Time.Equal(found.Time) || found.Flags.Has(rows.GuessedTime)
	// A status of 200 also stands for none, and a scan corrects 304 and 1xx.
	statesStatus := listed.Status > http.StatusOK && listed.Status != http.StatusNotModified && found.Status != 0
	// The other record may be private or blocked, so the error says nothing of it.
	if !sameURL || !sameTime || statesStatus && listed.Status != found.Status {
		return notAsListed(listed, "is not that of")
	}
	return nil
}

func notAsListed(listed *rows.Row, fault string) error {
	return fmt.Errorf("%w: the record at offset %d %s %s at %s",
		ErrNotAsListed, listed.Place.Offset-listed.Place.Base, fault, listed.URL, period.Timestamp(listed.Time))
}

// comparePayload checks that a record has the payload that the index lists.
func comparePayload(r io.ReaderAt, listed, found *rows.Row) error {
	want := listed.Digest
	if want.Sum == "" {
		return nil
	}
	mismatch := notAsListed(listed, "does not have the digest of")
	if found.Flags.Has(rows.Revisit) {
		if found.Digest.Algorithm == want.Algorithm && found.Digest != want {
			return mismatch
		}
		return nil
	}
	// Indexers disagree on whether a digest covers the framing of chunks.
	for _, withFraming := range []bool{false, true} {
		if matches, err := hasDigest(r, found.Place, want, withFraming); matches || err != nil {
			return err
		}
	}
	// Some crawlers state wrong digests, which an index repeats. The bytes are then vouched for by the
	// checksum of their compression, or by the digest of the block.
	if found.Digest == want && isIntact(r, found.Place) {
		return nil
	}
	return mismatch
}

func hasDigest(r io.ReaderAt, place rows.Place, want rows.Digest, withFraming bool) (bool, error) {
	record, err := openRecord(r, place)
	if err != nil {
		return false, err
	}
	defer record.Close()
	var payload io.Reader
	if payload, err = record.Message(); err != nil {
		return false, err
	}
	if withFraming {
		payload = record
	}
	sum := warc.NewHash(want.Algorithm)
	_, err = io.Copy(sum, payload)
	return string(sum.Sum(nil)) == want.Sum, err
}

func isIntact(r io.ReaderAt, place rows.Place) bool {
	record, err := openRecord(r, place)
	if err != nil {
		return false
	}
	defer record.Close()
	if record.IsCompressed() {
		return true // The scan has checked it.
	}
	algorithm, want := warc.ParseDigest(warc.Get(record.Fields, gowarc.WarcBlockDigest))
	if want == nil {
		return false
	}
	sum := warc.NewHash(algorithm)
	_, err = io.Copy(sum, record)
	return err == nil && string(sum.Sum(nil)) == string(want)
}

// A Start is what the first bytes of a file show.
type Start struct {
	IsContainer bool
	IsOneStream bool // it is compressed as a whole, so no offset leads to a record
	HasMail     bool
	HasCaptures bool
}

// ReadStart looks at the first bytes of a file, which may end inside a record.
func ReadStart(ctx context.Context, head *io.SectionReader) (Start, error) {
	container, err := warc.NewContainer(head, head.Size())
	if err != nil || !container.Recognised() {
		return Start{}, err
	}
	start := Start{IsContainer: true}
	look := func(record *warc.Reader) {
		isCapture := record.Type == "response" || record.Type == "resource" || record.Type == "revisit"
		start.HasCaptures = start.HasCaptures || isCapture && IsPage(record.URL)
		start.HasMail = start.HasMail || isCapture && (IsMail(record.URL) || isFetchedForMail(record))
	}
	next := int64(0)
	err = container.Scan(ctx, 0, head.Size(), look, func(step warc.Step) error {
		next = step.Next
		return nil
	})
	// A scan passes over a plain record that the bytes end inside.
	if cut, _, err := warc.OpenDeclared(head, 0, warc.Extent{Offset: next, Length: head.Size() - next}); err == nil {
		look(cut)
		_ = cut.Close() // It was only read.
	}
	if errors.Is(err, ErrNotSeekable) {
		start.IsOneStream = true
		return start, nil
	}
	return start, err
}
