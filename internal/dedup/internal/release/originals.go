package release

import (
	"bytes"
	"context"
	"io"

	lru "github.com/hashicorp/golang-lru/v2"

	"revenant/internal/source/storage"
)

// The payloads that repeat most are small: icons, banners and error pages.
const (
	keptOriginals   = 1024
	maxKeptOriginal = 64 << 10
)

// zstdMagic starts a record that may need the dictionary at the start of its file.
const zstdMagic = "\x28\xb5\x2f\xfd"

// An originalCache keeps the latest small records that were fetched from other machines, so that a
// payload with a million duplicates does not cost a million requests.
type originalCache struct{ kept *lru.Cache[place, []byte] }

func newOriginalCache() *originalCache {
	kept, _ := lru.New[place, []byte](keptOriginals) // Only a size of 0 is refused.
	return &originalCache{kept}
}

type recordFile interface {
	io.ReaderAt
	io.Closer
}

// open returns a file from which the record at a place can be read.
func (o *originalCache) open(ctx context.Context, from *source, at place) (recordFile, error) {
	if stored, ok := o.kept.Get(at); ok {
		return keptRecord{stored, at.Offset}, nil
	}
	file, err := from.ifUnchanged(storage.OpenRange(ctx, from.path, at.Offset, at.Length))
	if err != nil || !storage.IsRemote(from.path) || at.Length > maxKeptOriginal {
		return file, err
	}
	stored := make([]byte, at.Length)
	n, _ := file.ReadAt(stored, at.Offset) // The caller meets any error again when it reads the record.
	if n == len(stored) && !bytes.HasPrefix(stored, []byte(zstdMagic)) {
		o.kept.Add(at, stored)
	}
	return file, nil
}

// A keptRecord stands in for a file, and can be read only at the offsets of one cached record.
type keptRecord struct {
	stored []byte
	offset int64
}

func (k keptRecord) ReadAt(p []byte, offset int64) (int, error) {
	return bytes.NewReader(k.stored).ReadAt(p, offset-k.offset)
}

func (keptRecord) Close() error { return nil }
