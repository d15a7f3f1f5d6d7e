package release

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

// The names in a release. The summary is written last, and the work folder is then removed.
const (
	indexName     = "index.cdxj"
	checksumsName = "SHA256SUMS"
	summaryName   = "summary.json"
	workName      = ".unfinished"
)

func partName(number int) string { return fmt.Sprintf("release-%05d.warc.gz", number) }

// A part is the receipt for one WARC. It is stored before the WARC gets its name.
type part struct {
	SHA256 string
	// Source and Offset say where the next WARC begins, and Summary counts all before that.
	Source  int
	Offset  int64
	Summary Summary
}

// A folder is where a release is written, by one process at a time.
type folder struct {
	dir, work, scratch string
	lock               *flock.Flock
	made               bool // the folder did not exist
	finished           bool
	parts              []part
}

// IsFolder reports whether dir holds a release, finished or not.
func IsFolder(dir string) bool {
	if _, err := os.Stat(filepath.Join(dir, workName)); err == nil {
		return true
	}
	_, finished := readSummary(dir)
	return finished
}

func readSummary(dir string) (s Summary, ok bool) {
	content, err := os.ReadFile(filepath.Join(dir, summaryName))
	ok = err == nil && json.Unmarshal(content, &s) == nil && s.Plan != ""
	return s, ok
}

// checkFolder refuses a folder in which something might be overwritten.
func checkFolder(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) || IsFolder(dir) {
		return nil
	}
	for _, entry := range entries {
		if name := entry.Name(); !strings.HasPrefix(name, ".") && name != "lost+found" {
			return fmt.Errorf("%s is not empty (it has %s): a release needs a folder of its own", dir, name)
		}
	}
	return err
}

func openFolder(dir string) (*folder, error) {
	_, err := os.Stat(dir)
	f := &folder{dir: dir, work: filepath.Join(dir, workName), made: errors.Is(err, fs.ErrNotExist)}
	f.scratch, f.lock = filepath.Join(f.work, "scratch"), flock.New(filepath.Join(f.work, "lock"))
	if err := os.MkdirAll(f.work, 0o755); err != nil {
		return nil, err
	}
	if locked, err := f.lock.TryLock(); !locked {
		return nil, cmp.Or(err, fmt.Errorf("another release is being written to %s", dir))
	}
	if err := os.RemoveAll(f.scratch); err != nil {
		return nil, errors.Join(err, f.lock.Unlock())
	}
	return f, nil
}

// close leaves only what a later run can resume from.
func (f *folder) close() error {
	err := cmp.Or(os.RemoveAll(f.scratch), f.lock.Unlock())
	if _, statErr := os.Stat(f.receiptPath(0)); f.finished || errors.Is(statErr, fs.ErrNotExist) {
		if err = cmp.Or(err, os.RemoveAll(f.work)); f.made && !f.finished {
			_ = os.Remove(f.dir) // This fails, as it should, unless it is empty.
		}
	}
	return err
}

func (f *folder) receiptPath(number int) string {
	return filepath.Join(f.work, fmt.Sprint(number, ".json"))
}

func (f *folder) linesPath(number int) string {
	return filepath.Join(f.work, fmt.Sprint(number, ".lines"))
}

func (f *folder) publish(written string, p part) error {
	number := len(f.parts)
	receipt, err := json.Marshal(p)
	if err == nil {
		err = atomic.WriteFile(f.receiptPath(number), bytes.NewReader(receipt))
	}
	if err != nil {
		return err
	}
	f.parts = append(f.parts, p)
	return atomic.ReplaceFile(written, filepath.Join(f.dir, partName(number)))
}

// resume keeps the WARCs of an earlier run as far as they are sound and follow the same plan, and
// removes the rest. It returns the last one kept, or a part that stands for the start.
func (f *folder) resume(ctx context.Context, start Summary, note func(string)) (part, error) {
	last, receipts := part{Summary: start}, 0
	for ; ; receipts++ {
		content, err := os.ReadFile(f.receiptPath(receipts))
		if errors.Is(err, fs.ErrNotExist) {
			break
		} else if err != nil {
			return last, err
		}
		var p part
		if len(f.parts) < receipts || json.Unmarshal(content, &p) != nil {
			continue
		}
		if p.Summary.Plan != start.Plan {
			note("The files or the options have changed since the unfinished release began, so it begins again.")
		} else if sum, _ := checksum(ctx, filepath.Join(f.dir, partName(receipts))); sum == p.SHA256 {
			f.parts, last = append(f.parts, p), p
		}
	}
	if ctx.Err() != nil {
		return last, ctx.Err()
	}
	stale := []string{filepath.Join(f.dir, indexName), filepath.Join(f.dir, checksumsName)}
	for number := receipts - 1; number >= len(f.parts); number-- {
		stale = append(stale, filepath.Join(f.dir, partName(number)), f.receiptPath(number))
	}
	for _, path := range stale {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return last, err
		}
	}
	if len(f.parts) > 0 {
		note(fmt.Sprintf("Resuming after %s.", partName(len(f.parts)-1)))
	}
	return last, nil
}
