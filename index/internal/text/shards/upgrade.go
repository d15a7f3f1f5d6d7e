package shards

import (
	"path/filepath"

	"revenant/index/internal/text/engine"
	"revenant/index/internal/text/segments"
)

// Upgrade brings the segments of an archive of format 1 to the present layout. Without it, Open would
// report them as damaged. It may be interrupted and repeated, and it skips damaged files. The set must not
// be open, and dir need not exist.
func Upgrade(dir string) error {
	entries, err := folder(dir).entries()
	if err != nil {
		return unlessDamage(err)
	}
	for _, entry := range entries {
		err := upgradeShard(filepath.Join(dir, entry.Name()))
		if err != nil {
			return err
		}
	}
	return nil
}

func upgradeShard(shardPath string) error {
	paths, err := segmentPaths(shardPath)
	if err != nil {
		return unlessDamage(err)
	}
	for _, path := range paths {
		err := segments.Upgrade(path, storedValues)
		if err != nil {
			return err
		}
	}
	return nil
}

// storedValues returns the doc values of a document that is stored without them.
func storedValues(id, attributes []byte) segments.Values {
	var m engine.Match
	borrowMatch(id, attributes, &m)
	return valuesOf(m.Key, &m.Attributes)
}

// unlessDamage returns an error unless it is damage, in which case it returns nil.
func unlessDamage(err error) error {
	if segments.IsDamage(err) {
		return nil
	}
	return err
}
