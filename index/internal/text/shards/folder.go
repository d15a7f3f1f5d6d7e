package shards

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"revenant/index/internal/text/segments"
	"revenant/internal/damage"
)

const (
	partialSuffix = ".partial"
	wholeSuffix   = ".new"
	segmentSuffix = ".zap"
)

// shardName allows four digits, so that a stray folder named for a date is not taken for a shard.
var shardName = regexp.MustCompile(`^(0|[1-9][0-9]{0,3})$`)

// A folder is the path that holds a set's shards.
type folder string

func (f folder) path(number int) string {
	return filepath.Join(string(f), strconv.Itoa(number))
}

// isReplaced reports whether a shard has a finished replacement that has not been moved into its place
// yet.
func (f folder) isReplaced(number int) bool {
	_, err := os.Lstat(f.path(number) + wholeSuffix)
	return err == nil
}

// presentPath returns where a shard is now, which differs from path if replacing it was interrupted.
func (f folder) presentPath(number int) string {
	if f.isReplaced(number) {
		return f.path(number) + wholeSuffix
	}
	return f.path(number)
}

func (f folder) isFile() bool {
	info, err := os.Stat(string(f))
	return err == nil && !info.IsDir()
}

// entries lists the folder. A folder that does not exist has no entries.
func (f folder) entries() ([]fs.DirEntry, error) {
	if f.isFile() {
		return nil, damage.At(string(f), "it is not a folder")
	}
	entries, err := os.ReadDir(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, segments.Explain(string(f), err)
}

// count returns how many shards there should be: the expected number, or more if a later shard is on disk.
func (f folder) count(expected int) (int, error) {
	entries, err := f.entries()
	if err != nil {
		return 0, err
	}
	count := expected
	for _, entry := range entries {
		name := strings.TrimSuffix(entry.Name(), wholeSuffix)
		number, err := strconv.Atoi(name)
		if err == nil && shardName.MatchString(name) {
			count = max(count, number+1)
		}
	}
	return count, nil
}

// segmentPaths lists a shard's segment files from the oldest, whether or not a snapshot has them.
func segmentPaths(shardPath string) ([]string, error) {
	entries, err := os.ReadDir(shardPath)
	if err != nil {
		return nil, segments.Explain(shardPath, err)
	}
	var paths []string
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == segmentSuffix {
			paths = append(paths, filepath.Join(shardPath, entry.Name()))
		}
	}
	return paths, nil
}

// segmentNumber returns the number in a segment file's name.
func segmentNumber(path string) (uint64, error) {
	return strconv.ParseUint(strings.TrimSuffix(filepath.Base(path), segmentSuffix), 16, 64)
}
