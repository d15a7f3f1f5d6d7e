package release

import (
	"bytes"
	"context"
	"io"

	lru "github.com/hashicorp/golang-lru/v2"

	"revenant/index/internal/storage"
)

// The payloads that repeat most are small: icons, banners and error pages.
const (
	keptOriginals   = 1024
	maxKeptOriginal = 64 << 10
)

// zstdMagic starts a record that may need the dictionary at the start of its file.
const zstdMagic = "\x28\xb5\x2f\xfd"

// originals keeps the latest small records that were fetched from other machines, so that a
// payload with a million duplicates does not cost a million requests.
type originals struct{ kept *lru.Cache[place, []byte] }

func newOriginals() *originals {
	kept, _ := lru.New[place, []byte](keptOriginals) // Only a size of 0 is refused.
	return &originals{kept}
}

type recordFile interface {
	io.ReaderAt
	io.Closer
}

// open returns a file from which the record at a place can be read.
func (o *originals) open(ctx context.Context, from *source, at place) (recordFile, error) {
	if stored, ok := o.kept.Get(at); ok {
		return keptRecord{stored, at.Offset}, nil
	}
	file, err := from.checked(storage.OpenRange(ctx, from.path, at.Offset, at.Length))
	if err != nil || !storage.IsRemote(from.path) || at.Length > maxKeptOriginal {
		return file, err
	}
	stored := make([]byte, at.Length)
	if n, _ := file.ReadAt(stored, at.Offset); n == len(stored) && !bytes.HasPrefix(stored, []byte(zstdMagic)) {
		o.kept.Add(at, stored) // A failure comes again when the record is read.
	}
	return file, nil
}

// A keptRecord is a file of which only one record is there.
type keptRecord struct {
	stored []byte
	offset int64
}

func (k keptRecord) ReadAt(p []byte, offset int64) (int, error) {
	return bytes.NewReader(k.stored).ReadAt(p, offset-k.offset)
}

func (keptRecord) Close() error { return nil }
