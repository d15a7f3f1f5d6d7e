package payload

import (
	"context"
	"io"

	"revenant/index/internal/view"
	"revenant/internal/rows"
	"revenant/internal/source/records"
)

// RecordedRequest returns the request that lies beside a capture in its WARC, or nil if there is none.
func (r *Reader) RecordedRequest(ctx context.Context, c view.Capture) (request *records.Request, err error) {
	err = r.readBeside(ctx, c, records.RequestReach(view.RowOf(&c)), func(file io.ReaderAt, size int64, row *rows.Row) (err error) {
		request, err = records.FindRequest(ctx, file, size, row)
		return err
	})
	return request, err
}

// RecordedPageURLs returns the URLs in the page info that follows a capture in its WARC, or nil if there is none.
func (r *Reader) RecordedPageURLs(ctx context.Context, c view.Capture, pageID string) (urls []string, err error) {
	err = r.readBeside(ctx, c, records.PageInfoReach, func(file io.ReaderAt, size int64, row *rows.Row) (err error) {
		urls, err = records.FindPageURLs(ctx, file, size, &row.Place, pageID)
		return err
	})
	return urls, err
}

// readBeside passes read the file that holds a capture's record, if it has one. Reach is how many bytes past the
// record are likely to be read.
func (r *Reader) readBeside(ctx context.Context, c view.Capture, reach int64, read func(file io.ReaderAt, size int64, row *rows.Row) error) error {
	if !r.view.Shows(&c) {
		return ErrWithheld
	}
	c, err := r.view.Inspect(ctx, c)
	if err != nil {
		return err
	}
	row := view.RowOf(&c)
	source, found := r.files.store.Source(row.Place.Source)
	if !found || row.Place.Form != rows.Record {
		return nil
	}
	stretch := row.Place
	stretch.Length += reach
	file, _, err := r.files.openFile(ctx, &source, &stretch)
	if err != nil {
		return r.files.placeError(&source, &row.Place, err)
	}
	defer file.Close()
	if err := read(file, file.Size(), row); err != nil {
		return r.files.placeError(&source, &row.Place, err)
	}
	return nil
}
