package payload

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"revenant/index/internal/captures"
	"revenant/index/internal/checked"
	"revenant/index/internal/view"
	"revenant/index/warc"
	"revenant/internal/rows"
	"revenant/internal/source/records"
	"revenant/internal/source/storage"
	"revenant/internal/watched"
)

const (
	// mostHeld is the longest record that is fetched whole to be checked, and then served from memory.
	mostHeld = 1 << 20
	// headerWindow is how much of a longer record is fetched for its header.
	headerWindow = 128 << 10
	// zstdMagic starts a record that cannot be read without the dictionary at the start of its file.
	zstdMagic = "\x28\xb5\x2f\xfd"
)

// Inspect reads the record of a row that came from another tool's index, and checks it against the row. It
// fails with a SourceError if the source is offline, or does not hold that record.
func (f *Files) Inspect(ctx context.Context, row *rows.Row) (view.Inspection, error) {
	source, found := f.store.Source(row.Place.Source)
	if !found {
		return view.Inspection{}, fmt.Errorf("%s: its source has been removed", row.URL)
	}
	return f.inspect(ctx, &source, row)
}

func (f *Files) inspect(ctx context.Context, source *captures.Source, row *rows.Row) (view.Inspection, error) {
	found, err := f.inspectStart(ctx, source, row)
	if errors.Is(err, errMustMeasure) {
		found.Row, err = f.measure(ctx, source, row)
	}
	if err != nil {
		return view.Inspection{}, f.placeError(source, &row.Place, err)
	}
	return found, nil
}

var errMustMeasure = errors.New("the record must be read to its end")

// inspectStart inspects a record with one read of limited length.
func (f *Files) inspectStart(ctx context.Context, source *captures.Source, row *rows.Row) (view.Inspection, error) {
	isLong := row.Place.Length > mostHeld
	window := withMargins(&row.Place)
	if isLong {
		window.Length = headerWindow
	}
	file, stamp, err := f.openFile(ctx, source, &window)
	if err != nil {
		return view.Inspection{}, err
	}
	defer file.Close()
	held := heldBytes{start: window.Offset, bytes: make([]byte, max(0, min(window.Length, file.Size()-window.Offset))), rest: file}
	if _, err := io.ReadFull(io.NewSectionReader(file, held.start, held.length()), held.bytes); err != nil {
		return view.Inspection{}, err
	}
	input := &watched.ReaderAt{From: held, Size: file.Size()}

	// An index without lengths gives a short record a long extent if the records after it are not listed.
	measured, err := records.Measure(ctx, input, row, held.Size())
	if input.Err() != nil {
		return view.Inspection{}, input.Err()
	}
	if isLong && errors.Is(err, records.ErrRunsOn) {
		measured, isSized, err := records.MeasureHeader(ctx, input, row, file.Size())
		// In a file that has been touched, all of the payload is checked before any of it is served.
		if err == nil && (!isSized || stamp != StampOf(source)) {
			err = errMustMeasure
		}
		return view.Inspection{Row: measured}, firstError(input, err)
	}
	if err != nil {
		return view.Inspection{}, err
	}
	stored := held.bytes[row.Place.Offset-held.start:]
	if bytes.HasPrefix(stored, []byte(zstdMagic)) {
		stored = nil
	}
	return view.Inspection{Row: measured, Stored: stored}, nil
}

// withMargins returns the place of a record, widened by the bytes that are read to inspect it.
func withMargins(record *rows.Place) rows.Place {
	wide := *record
	wide.Offset = max(record.Base, record.Offset-records.Margin)
	wide.Length += record.Offset - wide.Offset + records.Margin
	return wide
}

// measure reads all of a record to learn the size of its payload.
func (f *Files) measure(ctx context.Context, source *captures.Source, row *rows.Row) (rows.Row, error) {
	window := withMargins(&row.Place)
	file, _, err := f.openFile(ctx, source, &window)
	if err != nil {
		return rows.Row{}, err
	}
	defer file.Close()
	input := &watched.ReaderAt{From: file, Size: file.Size()}
	measured, err := records.Measure(ctx, input, row, min(file.Size(), window.Offset+window.Length))
	return measured, firstError(input, err)
}

// firstError prefers a failure to read to what the reader above made of it.
func firstError(input *watched.ReaderAt, err error) error {
	if input.Err() != nil {
		return input.Err()
	}
	return err
}

// withOriginal returns a capture and the one that holds its payload. It inspects those that are listed.
func (r *Reader) withOriginal(ctx context.Context, c view.Capture) (own, original view.Capture, err error) {
	if own, err = r.view.Inspect(ctx, c); err != nil {
		return own, original, err
	}
	if original, err = r.view.Original(ctx, own); err != nil {
		return own, original, err
	}
	original, err = r.view.Inspect(ctx, original)
	if err == nil && original.Revisit {
		err = fmt.Errorf("%s: %w", c.URL, view.ErrNoOriginal)
	}
	return own, original, err
}

// openCapture is openRow for a capture that, if it is listed, has been inspected.
func (f *Files) openCapture(ctx context.Context, c *view.Capture) (*records.Message, error) {
	row := view.RowOf(c)
	if stored := view.StoredBytes(c); stored != nil {
		return openMessage(heldBytes{start: row.Place.Offset, bytes: stored}, row)
	}
	if !row.Flags.Has(rows.Listed) {
		return f.openRow(ctx, row)
	}
	source, found := f.store.Source(row.Place.Source)
	if !found {
		return nil, ErrWithheld
	}
	message, stamp, err := f.openChecked(ctx, &source, row)
	if err == nil {
		f.makeSeekable(ctx, message, *row, stamp)
	}
	return message, err
}

// openChecked is openPlace for a row that may be a large listed one, whose payload is checked by its digest.
func (f *Files) openChecked(ctx context.Context, source *captures.Source, row *rows.Row) (*records.Message, storage.Stamp, error) {
	if !row.Flags.Has(rows.Listed) {
		return f.openPlace(ctx, source, row)
	}
	place := row.Place
	describe := func(err error) error { return f.placeError(source, &place, err) }
	file, stamp, err := f.openFile(ctx, source, &place)
	if err != nil {
		return nil, stamp, describe(err)
	}
	message, err := openMessage(file, row)
	if err != nil {
		return nil, stamp, describe(errors.Join(err, file.Close()))
	}
	want := checked.Expected{Size: place.Size, HasNoCRC: true, Sum: row.Digest.Sum, File: file, Describe: describe}
	if want.Sum != "" {
		want.Hash = warc.NewHash(row.Digest.Algorithm)
	}
	message.Body = checked.Stream(message.Body, want)
	return message, stamp, nil
}

// heldBytes are a stretch of a file that is in memory.
type heldBytes struct {
	start int64
	bytes []byte
	rest  io.ReaderAt // the file, if reads outside the stretch may go to it
}

func (h heldBytes) length() int64 { return int64(len(h.bytes)) }

// Size returns the offset at which the stretch ends.
func (h heldBytes) Size() int64 { return h.start + h.length() }

func (heldBytes) Close() error { return nil }

func (h heldBytes) ReadAt(p []byte, offset int64) (int, error) {
	isInside := offset >= h.start && offset+int64(len(p)) <= h.Size()
	if !isInside && h.rest != nil {
		return h.rest.ReadAt(p, offset)
	}
	if offset < h.start || offset >= h.Size() {
		return 0, io.EOF
	}
	n := copy(p, h.bytes[offset-h.start:])
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// CheckListed reads the record of a listed row, and compares it with the row and with the digests that it states.
func (f *Files) CheckListed(ctx context.Context, source *captures.Source, row *rows.Row) error {
	found, err := f.inspect(ctx, source, row)
	switch {
	case err != nil:
		return err
	case found.Stored != nil:
		return records.Verify(heldBytes{start: row.Place.Offset, bytes: found.Stored}, found.Row.Place)
	}
	return f.CheckRecord(ctx, source, &found.Row)
}
