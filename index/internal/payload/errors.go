package payload

import (
	"errors"
	"fmt"
	"io/fs"

	"revenant/index/internal/captures"
	"revenant/internal/damage"
	"revenant/internal/rows"
	"revenant/internal/source/records"
	"revenant/internal/source/storage"
)

// ErrSourceWorse means that a changed file now has fewer captures and more damage, so its old
// captures are kept.
var ErrSourceWorse = errors.New("it is now damaged")

// A SourceError says that a capture is in the index but its source cannot give it.
type SourceError struct {
	Path    string
	Changed bool // the source can be read, but no longer holds what was added
	Err     error
}

func (e *SourceError) Error() string {
	return e.Path + " " + Advice(e)
}

// Advice says what is wrong with a source and what to do, in words that follow its path.
func Advice(e *SourceError) string {
	if damaged, isCopy := errors.AsType[*damage.Error](e.Err); isCopy {
		return "is read through a copy, and " + damaged.Error()
	}
	if errors.Is(e.Err, ErrSourceWorse) {
		return fmt.Sprintf("has changed since it was added (%v): its captures are kept; restore it, or remove it and add it again", e.Err)
	}
	if errors.Is(e.Err, records.ErrNotAsListed) {
		return fmt.Sprintf("cannot be read by its index (%v): add it again with its own index, or with none", e.Err)
	}
	if errors.Is(e.Err, records.ErrOfMessage) {
		return fmt.Sprintf("cannot be read by its index (%v): add it again with its text, and without --cdx", e.Err)
	}
	if e.Changed {
		return fmt.Sprintf("has changed since it was added (%v): restore it, or add it again", e.Err)
	}
	if storage.IsRemote(e.Path) {
		return fmt.Sprintf("is offline or has vanished (%v): try again later, or relocate it if it has moved", e.Err)
	}
	return fmt.Sprintf("is offline or has vanished (%v): connect its disk, or relocate it if it has moved", e.Err)
}

func (e *SourceError) Unwrap() error { return e.Err }

// NewSourceError describes a failure to read a source. An error from the file system means that the
// source is offline, and any other means that it has changed.
func NewSourceError(path string, err error) *SourceError {
	path = storage.Redact(path)
	if systemErr, ok := errors.AsType[*fs.PathError](err); ok {
		return &SourceError{Path: path, Err: systemErr.Err}
	}
	return &SourceError{Path: path, Changed: true, Err: err}
}

// placeError describes a failure to read a place. One in a seekable copy is damage to the archive.
func (f *Files) placeError(source *captures.Source, place *rows.Place, err error) *SourceError {
	failure := NewSourceError(filePath(source, place), err)
	if place.Copy != 0 && (failure.Changed || errors.Is(err, fs.ErrNotExist)) {
		failure.Changed = true
		failure.Err = damage.At(f.CopyPath(source.ID, place.Copy), "it is missing, or is not as it was written")
	}
	return failure
}
