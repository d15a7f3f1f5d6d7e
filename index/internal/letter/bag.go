package letter

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
)

// A Bag knows which messages of a mailbag have a WARC, so that only the others are read from the
// originals that it also holds.
type Bag struct {
	// Originals is the folder that has each message once as EML or mbox; empty if there is none.
	Originals string
	// Unconverted counts the messages that have no WARC.
	Unconverted int

	warcs  int
	rows   []bagRow
	byFile map[string][]bagRow
}

type bagRow struct {
	key     string
	hasWARC bool
}

// OpenBag reads the list of the bag in a folder of fsys.
func OpenBag(fsys fs.FS, dir string) (*Bag, error) {
	b := &Bag{byFile: map[string][]bagRow{}}
	numbers := map[string]bool{}
	_ = fs.WalkDir(fsys, path.Join(dir, "data/warc"), func(_ string, entry fs.DirEntry, err error) error { // the survey reports failures
		if err == nil && !entry.IsDir() {
			if number, _, isWARC := strings.Cut(entry.Name(), ".warc"); isWARC {
				numbers[number] = true
			}
		}
		return nil
	})
	b.warcs, b.Originals = len(numbers), originalsOf(fsys, dir)
	err := b.readList(fsys, path.Join(dir, "mailbag.csv"), numbers)
	if errors.Is(err, fs.ErrNotExist) { // a long list comes in parts
		for part := 1; part == 1 || err == nil; part++ {
			err = b.readList(fsys, path.Join(dir, fmt.Sprintf("mailbag-%d.csv", part)), numbers)
		}
		if errors.Is(err, fs.ErrNotExist) && b.rows != nil {
			err = nil
		}
	}
	if b.warcs == 0 || b.Originals == "" && errors.Is(err, fs.ErrNotExist) {
		return b, nil
	}
	return b, err
}

// originalsOf prefers the format that the bag was made from to one that was derived.
func originalsOf(fsys fs.FS, dir string) string {
	about, _ := fs.ReadFile(fsys, path.Join(dir, "bag-info.txt")) // without it, any format will do
	formats := []string{"eml", "mbox"}
	if strings.Contains(strings.ToLower(string(about)), "mailbag-source: mbox") {
		formats = []string{"mbox", "eml"}
	}
	for _, format := range formats {
		if info, err := fs.Stat(fsys, path.Join(dir, "data", format)); err == nil && info.IsDir() {
			return path.Join(dir, "data", format)
		}
	}
	return ""
}

func (b *Bag) readList(fsys fs.FS, name string, numbers map[string]bool) error {
	file, err := fsys.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	table := csv.NewReader(file)
	table.FieldsPerRecord, table.LazyQuotes = -1, true
	var columns []string
	for {
		record, err := table.Read()
		switch {
		case err == io.EOF && columns == nil:
			return errors.New("its list has no column Mailbag-Message-ID")
		case err == io.EOF:
			return nil
		case err != nil:
			return err
		case columns == nil:
			if strings.Contains(strings.ToLower(strings.Join(record, "\n"))+"\n", "mailbag-message-id\n") {
				columns = record
			}
			continue
		}
		cells := make(Header, min(len(columns), len(record)))
		for i := range cells {
			cells[i].Name, cells[i].Value = strings.Trim(columns[i], "\ufeff "), strings.TrimSpace(record[i])
		}
		if number := cells.Get("Mailbag-Message-ID"); number != "" {
			b.list(strings.ReplaceAll(cells.Get("Original-File"), `\`, "/"), bagRow{strings.Clone(cells.bagKey()), numbers[number]})
		}
	}
}

func (b *Bag) list(file string, row bagRow) {
	b.rows, b.byFile[file] = append(b.rows, row), append(b.byFile[file], row)
	if !row.hasWARC {
		b.Unconverted++
	}
}

// bagKey is what a message and its row in the list have in common.
func (h Header) bagKey() string {
	if id := h.ID(); id != "" {
		return id
	}
	date, _ := ParseDate(h.Get("Date"))
	return date.String()
}

func (b *Bag) rowsOf(name string) []bagRow {
	if rows := b.byFile[strings.TrimPrefix(name, b.Originals+"/")]; rows != nil {
		return rows
	}
	if stem, isEML := strings.CutSuffix(path.Base(name), ".eml"); isEML { // a derived EML is named by its row
		var number int
		if _, err := fmt.Sscan(stem, &number); err == nil && number >= 1 && number <= len(b.rows) {
			return b.rows[number-1 : number]
		}
	}
	return b.rows
}

// Needs reports whether a file under Originals may hold a message that has no WARC.
func (b *Bag) Needs(name string) bool {
	if b.warcs == 0 {
		return true
	}
	for _, row := range b.rowsOf(name) {
		if !row.hasWARC {
			return true
		}
	}
	return false
}

// Filter returns a function to be asked, of each message of a file in turn, whether it has no WARC.
func (b *Bag) Filter(name string) func(Header) bool {
	rows, listed := b.rowsOf(name), map[string][]bool{}
	if len(rows) == 1 || b.warcs == 0 {
		return func(Header) bool { return b.Needs(name) }
	}
	for _, row := range rows {
		listed[row.key] = append(listed[row.key], row.hasWARC)
	}
	return func(h Header) bool {
		key := h.bagKey()
		rest := listed[key]
		if len(rest) == 0 {
			return true
		}
		listed[key] = rest[1:]
		return !rest[0]
	}
}
