package shards

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"revenant/index/internal/text/segments"
	"revenant/internal/damage"
)

// rootName is the file in which bleve keeps a shard's snapshots.
const rootName = "root.bolt"

// lockWait is how long a locked root file is waited for. Only tests change it.
var lockWait = 10 * time.Second

func rootPath(shardPath string) string { return filepath.Join(shardPath, rootName) }

func readRoot(shardPath string) ([]byte, error) {
	data, err := os.ReadFile(rootPath(shardPath))
	return data, segments.Explain(rootPath(shardPath), err)
}

// explainRoot is segments.Explain for an error from opening a shard's root file.
func explainRoot(shardPath string, err error) error {
	if errors.Is(err, bolterrors.ErrTimeout) {
		return fmt.Errorf("%s is locked by another program: wait for it to end, and try again", rootPath(shardPath))
	}
	return segments.Explain(rootPath(shardPath), err)
}

// lockRoot waits until no writer has a shard open, and keeps writers out until unlock is called.
// A root file that cannot be opened is not locked, and reading it will say what is wrong.
func lockRoot(ctx context.Context, shardPath string) (unlock func(), err error) {
	deadline := time.Now().Add(lockWait)
	options := &bolt.Options{ReadOnly: true, Timeout: 200 * time.Millisecond}
	for ctx.Err() == nil {
		var db *bolt.DB
		err := segments.Guard(shardPath, func() (err error) {
			db, err = bolt.Open(rootPath(shardPath), 0, options)
			return err
		})
		switch {
		case err == nil:
			return func() { _ = db.Close() }, nil
		case !errors.Is(err, bolterrors.ErrTimeout):
			return func() {}, nil
		case time.Now().After(deadline):
			return nil, explainRoot(shardPath, err)
		}
	}
	return nil, ctx.Err()
}

// readClosedRoot returns the segments of the newest snapshot of a shard that is not open.
func readClosedRoot(ctx context.Context, shardPath string) (fileList, error) {
	unlock, err := lockRoot(ctx, shardPath)
	if err != nil {
		return nil, err
	}
	defer unlock()
	data, err := readRoot(shardPath)
	if err != nil {
		return nil, err
	}
	err = compareChecksum(shardPath, data)
	if err != nil {
		return nil, err
	}
	return parseRoot(shardPath, data)
}

// checkOpenRoot checks the structure of a root file that bleve may be writing. A read can mix two
// transactions, so it reports damage only when two reads in a row agree.
func checkOpenRoot(shardPath string) error {
	const attempts = 10
	var previous []byte
	for attempt := range attempts {
		data, err := readRoot(shardPath)
		if err != nil {
			return err
		}
		_, err = parseRoot(shardPath, data)
		if err == nil || attempt > 0 && bytes.Equal(data, previous) {
			return err
		}
		previous = data
	}
	return nil
}

func parseRoot(shardPath string, data []byte) (fileList, error) {
	root, sound := parseBolt(data)
	if !sound {
		return nil, damage.At(rootPath(shardPath), "it is cut short, or its pages do not fit together")
	}
	listed, sound := newestSnapshot(shardPath, root)
	if !sound {
		return nil, damage.At(rootPath(shardPath), "its list of segments cannot be read")
	}
	return listed, nil
}
