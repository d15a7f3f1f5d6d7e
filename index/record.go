package index

import (
	"context"
	"errors"

	"revenant/index/internal/captures"
	"revenant/index/warc"
)

// RecordHeader returns the header of the WARC or ARC record that a capture came from. A file has none.
func (a *Archive) RecordHeader(ctx context.Context, c Capture) ([]warc.Field, error) {
	place := &c.row.Place
	source, found := a.store.Source(place.Source)
	if !found || place.Form != captures.Record {
		return nil, nil
	}
	file, _, err := a.openFile(ctx, &source, place)
	if err != nil {
		return nil, sourceError(source.Path, err)
	}
	defer file.Close()
	record, err := warc.Open(file, place.Base, warc.Extent{Offset: place.Offset, Length: place.Length, Correction: place.Correction})
	if err != nil {
		return nil, sourceError(source.Path, err)
	}
	defer record.Close()
	if record.URL != c.URL {
		return nil, sourceError(source.Path, errors.New("another record lies in a capture's place"))
	}
	return record.Fields, nil
}
