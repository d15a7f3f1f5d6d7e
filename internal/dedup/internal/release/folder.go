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

func warcName(number int) string { return fmt.Sprintf("release-%05d.warc.gz", number) }

// A receipt records that one WARC is finished, so that a later run can resume after it. It is stored
// before the WARC gets its final name.
type receipt struct {
	SHA256 string
	// Source and Offset say where the next WARC begins, and Summary counts all before that.
	Source  int
	Offset  int64
	Summary Summary
}

// A folder is where a release is written, by one process at a time.
type folder struct {
	dir      string
	work     string // within dir; holds the receipts and index lines until the release is finished
	scratch  string // within work; holds what no later run needs
	lock     *flock.Flock
	made     bool // the folder did not exist
	finished bool
	receipts []receipt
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
	if err != nil || json.Unmarshal(content, &s) != nil {
		return Summary{}, false
	}
	return s, s.Fingerprint != ""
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
	f.scratch = filepath.Join(f.work, "scratch")
	f.lock = flock.New(filepath.Join(f.work, "lock"))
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

// close unlocks the folder, and removes all working files but those that a later run can resume from.
func (f *folder) close() error {
	err := cmp.Or(os.RemoveAll(f.scratch), f.lock.Unlock())
	_, statErr := os.Stat(f.receiptPath(0))
	canResume := !f.finished && !errors.Is(statErr, fs.ErrNotExist)
	if canResume {
		return err
	}
	err = cmp.Or(err, os.RemoveAll(f.work))
	if f.made && !f.finished {
		_ = os.Remove(f.dir) // This fails, as it should, unless the folder is empty.
	}
	return err
}

func (f *folder) receiptPath(number int) string {
	return filepath.Join(f.work, fmt.Sprint(number, ".json"))
}

func (f *folder) linesPath(number int) string {
	return filepath.Join(f.work, fmt.Sprint(number, ".lines"))
}

// publish stores the receipt of a finished WARC, and then moves the WARC to its final name.
func (f *folder) publish(written string, r receipt) error {
	number := len(f.receipts)
	content, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if err := atomic.WriteFile(f.receiptPath(number), bytes.NewReader(content)); err != nil {
		return err
	}
	f.receipts = append(f.receipts, r)
	return atomic.ReplaceFile(written, filepath.Join(f.dir, warcName(number)))
}

// resume keeps the WARCs of an earlier run, up to the first that is missing, has changed or was written
// under another fingerprint, and removes the rest. It returns the receipt of the last one kept, or else
// a receipt that stands for the start of the release.
func (f *folder) resume(ctx context.Context, start Summary, notify func(string)) (receipt, error) {
	last := receipt{Summary: start}
	found := 0
	for ; ; found++ {
		content, err := os.ReadFile(f.receiptPath(found))
		if errors.Is(err, fs.ErrNotExist) {
			break
		}
		if err != nil {
			return last, err
		}
		var r receipt
		keptAllBefore := len(f.receipts) == found
		if !keptAllBefore || json.Unmarshal(content, &r) != nil {
			continue
		}
		if r.Summary.Fingerprint != start.Fingerprint {
			notify("The files or the options have changed since the unfinished release began, so it begins again.")
		} else if sum, _ := checksum(ctx, filepath.Join(f.dir, warcName(found))); sum == r.SHA256 {
			f.receipts = append(f.receipts, r)
			last = r
		}
	}
	if ctx.Err() != nil {
		return last, ctx.Err()
	}
	stale := []string{filepath.Join(f.dir, indexName), filepath.Join(f.dir, checksumsName)}
	for number := found - 1; number >= len(f.receipts); number-- {
		stale = append(stale, filepath.Join(f.dir, warcName(number)), f.receiptPath(number))
	}
	for _, path := range stale {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return last, err
		}
	}
	if len(f.receipts) > 0 {
		notify(fmt.Sprintf("Resuming after %s.", warcName(len(f.receipts)-1)))
	}
	return last, nil
}
