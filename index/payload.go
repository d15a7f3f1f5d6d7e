package index

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strconv"

	"github.com/klauspost/compress/flate"

	"revenant/index/internal/captures"
	"revenant/index/internal/checked"
	"revenant/index/internal/records"
	"revenant/index/internal/storage"
)

// Payloads up to this size are read and checked before any of their bytes are handed out.
const smallPayload = 512 << 10

type stampedSpot struct {
	captures.Spot
	storage.Stamp
}

// openRow opens the very bytes that a row describes, and never other ones: a small payload is
// checked first, as is a large one in a file that has been touched; the rest as they are read.
func (a *Archive) openRow(ctx context.Context, row *captures.Row) (*records.Message, error) {
	source, found := a.store.Source(row.Place.Source)
	if !found {
		return nil, fmt.Errorf("%s: its source has been removed", row.URL)
	}
	message, stamp, err := a.openPlace(ctx, &source, row)
	if err != nil {
		return nil, err
	}
	if row.Place.Size <= smallPayload {
		message.Body, err = checked.Buffer(message.Body, row.Place.Size)
		return message, err
	}
	seen := stampedSpot{row.Place.Spot, stamp}
	if stamp == indexedStamp(&source, &row.Place) || a.unchanged.Contains(seen) {
		return message, nil
	}
	if err := drain(message.Body); err != nil {
		return nil, err
	}
	a.unchanged.Add(seen, struct{}{})
	message, _, err = a.openPlace(ctx, &source, row)
	return message, err
}

func drain(body io.ReadCloser) error {
	_, err := io.Copy(io.Discard, body)
	return errors.Join(err, body.Close())
}

// openPlace opens a row's message with a body that checks its size and checksum.
func (a *Archive) openPlace(ctx context.Context, source *captures.Source, row *captures.Row) (*records.Message, storage.Stamp, error) {
	path := filePath(source, &row.Place)
	file, stamp, err := a.openFile(ctx, source, &row.Place)
	if err != nil {
		return nil, stamp, sourceError(path, err)
	}
	message, err := openMessage(file, row)
	if err != nil {
		return nil, stamp, sourceError(path, errors.Join(err, file.Close()))
	}
	message.Body = checked.Stream(message.Body, checked.Expected{
		Size: row.Place.Size, CRC: row.Place.CRC, File: file,
		Describe: func(err error) error { return sourceError(path, err) },
	})
	return message, stamp, nil
}

func (a *Archive) openFile(ctx context.Context, source *captures.Source, place *captures.Place) (storage.File, storage.Stamp, error) {
	if place.Copy != 0 {
		file, err := a.files.OpenCopy(a.copyPath(source.ID, place.Copy))
		return file, indexedStamp(source, place), err
	}
	if storage.IsRemote(source.Path) && place.Form == captures.Record {
		return storage.OpenRange(ctx, source.Path, place.Offset, place.Length)
	} else if storage.IsRemote(source.Path) {
		return storage.OpenRange(ctx, source.Path, place.Base, place.Length)
	}
	return a.files.Open(filePath(source, place))
}

func openMessage(file storage.File, row *captures.Row) (*records.Message, error) {
	place := &row.Place
	if place.Form == captures.Record {
		message, err := records.Open(file, *place)
		if err == nil && (message.URL != row.URL || message.HasHeader && message.Status != row.Status) {
			return nil, errors.Join(fmt.Errorf("another record lies at offset %d", place.Offset), message.Body.Close())
		}
		return message, err
	}
	if place.Form == captures.LooseFile && file.Size() != place.Length {
		return nil, fmt.Errorf("it has %d bytes, and had %d", file.Size(), place.Length)
	}
	message := madeUpHeader(row, nil)
	message.Body = fileBody(file, place)
	return message, nil
}

// fileBody reads a site's file out of the loose file or bundle that holds it.
func fileBody(holder io.ReaderAt, place *captures.Place) records.Body {
	stored := io.NewSectionReader(holder, place.Base, place.Length)
	if place.Form == captures.DeflatedFile {
		return inflatedBody{flate.NewReader(stored)}
	}
	return sectionBody{stored}
}

type sectionBody struct{ *io.SectionReader }

func (sectionBody) Close() error { return nil }

func (b sectionBody) Discard(n int64) error {
	_, err := b.Seek(n, io.SeekCurrent)
	return err
}

type inflatedBody struct{ io.ReadCloser }

func (b inflatedBody) Discard(n int64) error {
	_, err := io.CopyN(io.Discard, b, n)
	return err
}

// filePath returns the user's file that holds a place.
func filePath(source *captures.Source, place *captures.Place) string {
	if place.Form == captures.LooseFile {
		return filepath.Join(source.Path, filepath.FromSlash(place.Name))
	}
	return source.Path
}

// indexedStamp returns the stamp that a place's file had when it was read.
func indexedStamp(source *captures.Source, place *captures.Place) storage.Stamp {
	if place.Form == captures.LooseFile {
		return storage.Stamp{Size: place.Length, ModTime: place.ModTime}
	}
	return stampOf(source)
}

func (a *Archive) copiesPath(source uint32) string {
	return filepath.Join(a.dir, copiesFolder, strconv.FormatUint(uint64(source), 10))
}

func (a *Archive) copyPath(source, number uint32) string {
	return filepath.Join(a.copiesPath(source), strconv.FormatUint(uint64(number), 10))
}

// sourceError takes whatever the system refuses for an absent disk, and all else for a change.
func sourceError(path string, err error) *SourceError {
	if systemErr, ok := errors.AsType[*fs.PathError](err); ok {
		return &SourceError{Path: path, Err: systemErr.Err}
	}
	return &SourceError{Path: path, Changed: true, Err: err}
}
