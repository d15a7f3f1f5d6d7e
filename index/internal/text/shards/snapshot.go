package shards

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/blevesearch/bleve/v2/util"

	"revenant/index/internal/text/segments"
)

// newestSnapshot returns the segments that bleve will load, from the oldest. It reports as unsound
// anything that bleve would only log and then skip. A shard that has never been written to has no
// snapshot.
func newestSnapshot(shardPath string, root *bucket) (listed fileList, sound bool) {
	if len(root.buckets)+len(root.values) == 0 {
		return nil, true
	}
	all := root.buckets[string(util.BoltSnapshotsBucket)]
	if all == nil || len(all.values) > 0 || len(all.buckets) == 0 {
		return nil, false
	}
	epochs := slices.Sorted(maps.Keys(all.buckets))
	for _, epoch := range epochs {
		_, sound := numberInKey(epoch)
		if !sound {
			return nil, false
		}
	}
	newest := all.buckets[epochs[len(epochs)-1]]
	if len(newest.values) > 0 || !isOwnFormat(newest.buckets[string(util.BoltMetaDataKey)]) {
		return nil, false
	}
	for _, key := range slices.Sorted(maps.Keys(newest.buckets)) {
		if key == string(util.BoltMetaDataKey) || key == string(util.BoltInternalKey) {
			continue
		}
		entry, sound := parseEntry(shardPath, key, newest.buckets[key])
		if !sound {
			return nil, false
		}
		listed = append(listed, entry)
	}
	return listed, true
}

// numberInKey decodes the key of a snapshot or a segment. bleve writes a small number as one byte,
// and a larger one as a byte that gives its width, followed by the number from its highest byte.
func numberInKey(key string) (number uint64, sound bool) {
	const zero, largestSmall = 0x88, 0xf5
	if key[0] <= largestSmall {
		return uint64(key[0] - zero), key[0] >= zero && len(key) == 1
	}
	width := int(key[0] - largestSmall)
	for _, b := range []byte(key[1:]) {
		number = number<<8 | uint64(b)
	}
	return number, width <= 8 && len(key) == 1+width
}

// isOwnFormat reports whether a snapshot's metadata is readable, and names the format of package segments.
func isOwnFormat(meta *bucket) bool {
	if meta == nil {
		return false
	}
	var written time.Time
	version := binary.BigEndian.AppendUint32(nil, segments.Version)
	return string(meta.values[string(util.BoltMetaDataSegmentTypeKey)]) == segments.Type &&
		bytes.HasPrefix(meta.values[string(util.BoltMetaDataSegmentVersionKey)], version) &&
		len(meta.values[string(util.BoltMetaDataFileWriterIDKey)]) == 0 &&
		written.UnmarshalText(meta.values[string(util.BoltMetaDataTimeStamp)]) == nil
}

// parseEntry reads what a snapshot stores about one segment.
func parseEntry(shardPath, key string, stored *bucket) (parsed *listedFile, sound bool) {
	name := string(stored.values[string(util.BoltPathKey)])
	named, err := segmentNumber(name)
	number, sound := numberInKey(key)
	nameMatchesKey := err == nil && named == number && name == filepath.Base(name)
	if !sound || !nameMatchesKey {
		return nil, false
	}
	parsed = &listedFile{path: filepath.Join(shardPath, name), deleted: roaring.New()}
	for field, value := range stored.values {
		switch field {
		case string(util.BoltPathKey):
		case string(util.BoltDeletedKey):
			err = segments.Guard(shardPath, func() error { return parseBitmap(parsed.deleted, value) })
		case string(util.BoltStatsKey):
			var stats map[string]map[string]uint64
			err = json.Unmarshal(value, &stats)
		default:
			return nil, false
		}
		if err != nil {
			return nil, false
		}
	}
	return parsed, len(stored.buckets) == 0
}

func parseBitmap(bitmap *roaring.Bitmap, value []byte) error {
	_, err := bitmap.ReadFrom(bytes.NewReader(value))
	if err != nil {
		return err
	}
	return bitmap.Validate()
}
