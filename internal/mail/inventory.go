package mail

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"revenant/index/warc"
	"revenant/internal/mail/mailformat"
)

// An inventory knows the WARCs that the output folder had at the start, and numbers the new ones.
// It is read from the WARCs themselves, so no kill can leave it out of date.
type inventory struct {
	// unclaimed has the WARCs that no message has been matched to yet, in the order of their numbers.
	unclaimed map[messageKey][]*existingWARC
	taken     map[int]bool // the numbers in use
	highest   int          // of those numbers
	// expected is the number that follows the last message's. Before the first message it is the
	// lowest that a killed export was writing, or 0.
	expected int
}

// A messageKey is equal for messages that have the same bytes and go to the same folder.
type messageKey struct{ folder, original string }

func keyOf(folder, original string) messageKey {
	// Some disks give a name back in another letter case or Unicode form.
	return messageKey{strings.ToLower(norm.NFC.String(path.Clean(folder))), original}
}

// An existingWARC is a WARC that an earlier export left in the output folder.
type existingWARC struct {
	name     string // under the output folder, with slashes
	number   int
	original string   // the digest of its message; empty if the WARC is damaged, or was not made by Export
	warnings []string // what was guessed about its message
}

// takeInventory reads the WARCs in a folder, and removes the files that a killed export left.
func takeInventory(ctx context.Context, dir string) (*inventory, error) {
	v := &inventory{unclaimed: map[messageKey][]*existingWARC{}, taken: map[int]bool{}}
	// The final separator makes WalkDir follow dir if that is a symbolic link.
	err := filepath.WalkDir(dir+string(filepath.Separator), func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return ctx.Err() // A folder that cannot be listed, such as lost+found, is not one of ours.
		}
		return v.add(ctx, dir, name, entry)
	})
	for _, copies := range v.unclaimed {
		slices.SortFunc(copies, func(a, b *existingWARC) int { return a.number - b.number })
	}
	return v, err
}

func (v *inventory) add(ctx context.Context, dir, name string, entry fs.DirEntry) error {
	finalName, unfinished := strings.CutSuffix(entry.Name(), partEnding)
	number, isOurs := numberOf(finalName)
	if !isOurs {
		return ctx.Err()
	}
	if unfinished {
		if v.expected == 0 || number < v.expected {
			v.expected = number
		}
		return os.Remove(name)
	}
	v.take(number)
	if !entry.Type().IsRegular() {
		return nil
	}
	relative, err := filepath.Rel(dir, name)
	if err != nil {
		return err
	}
	found := &existingWARC{name: filepath.ToSlash(relative), number: number}
	if err := found.read(ctx, name); err != nil || found.original == "" {
		return err
	}
	key := keyOf(path.Dir(found.name), found.original)
	v.unclaimed[key] = append(v.unclaimed[key], found)
	return nil
}

// numberOf returns the N of a name of the form N.warc.gz.
func numberOf(name string) (number int, ok bool) {
	digits, isWARC := strings.CutSuffix(name, warcEnding)
	parsed, err := strconv.ParseInt(digits, 10, 32)
	return int(parsed), isWARC && err == nil && parsed > 0
}

// read fills in the digest and the warnings from the WARC's headers.json record.
func (w *existingWARC) read(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	container, err := warc.NewContainer(file, info.Size())
	if err != nil {
		return err
	}
	damaged := false
	err = container.Scan(ctx, 0, info.Size(), w.readRecord, func(step warc.Step) error {
		if step.Problem != nil && step.Problem.Lost {
			damaged = true
		}
		return nil
	})
	if damaged || errors.Is(err, warc.ErrNotSeekable) {
		w.original = ""
		return nil
	}
	return err
}

func (w *existingWARC) readRecord(record *warc.Reader) {
	_, name, own := mailformat.SplitURI(record.URL)
	if !own || name != mailformat.HeadersName || record.Type != "response" {
		return
	}
	message, err := record.Message()
	if err != nil {
		return
	}
	w.original = strings.Clone(warc.Get(message.Fields, mailformat.OriginalField))
	w.warnings = nil
	for _, field := range message.Fields {
		if field.Name == mailformat.WarningField {
			w.warnings = append(w.warnings, strings.Clone(field.Value))
		}
	}
}

// claim returns the WARC that a message has already, or nil. Each WARC is returned only once, so
// identical messages need one each.
func (v *inventory) claim(folder string, raw *mailformat.Raw) (*existingWARC, error) {
	if len(v.unclaimed) == 0 {
		return nil, nil
	}
	original, err := raw.Digest()
	if err != nil {
		return nil, err
	}
	key := keyOf(folder, original)
	copies := v.unclaimed[key]
	if len(copies) == 0 {
		return nil, nil
	}
	v.unclaimed[key] = copies[1:]
	v.expected = copies[0].number + 1
	return copies[0], nil
}

// nextNumber returns a free number for a new WARC. Messages are written in parallel, so a kill can
// leave gaps. Filling those gives each message the name that it would have had anyway.
func (v *inventory) nextNumber() int {
	number := v.expected
	if number == 0 || v.taken[number] {
		number = v.highest + 1
	}
	v.take(number)
	v.expected = number + 1
	return number
}

func (v *inventory) take(number int) {
	v.taken[number] = true
	v.highest = max(v.highest, number)
}
