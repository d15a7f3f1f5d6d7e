// Package letter reads mail as it is really found: EML and mbox files, the MIME structure of a
// message, and its header fields. A part is a range of its file, so no attachment is ever held
// in memory, and no flaw of syntax is an error.
package letter

import (
	"bytes"
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// A Format is a way of keeping mail in a file.
type Format int

// The formats.
const (
	NotMail Format = iota
	Single         // EML, or a file of a Maildir
	Mbox
	PST
	MSG
)

// Advice says how to convert a format that cannot be read. It is empty for the others.
func (f Format) Advice() string {
	switch f {
	case PST:
		return `is an Outlook PST or OST file, which cannot be read: convert it to mbox with "readpst -r FILE", or to WARCs with mailbagit`
	case MSG:
		return `is an Outlook MSG file, which cannot be read: convert it to EML with "msgconvert FILE", or to a WARC with mailbagit`
	}
	return ""
}

const (
	headLength = 16 << 10
	// maxWideFile bounds a file in UTF-16, which is converted in memory.
	maxWideFile = 64 << 20
)

// Sniff tells a file's format by its first bytes. A name that says mail lowers the bar.
func Sniff(r io.ReaderAt, name string) Format {
	head, ending := headOf(r), strings.ToLower(path.Ext(name))
	switch {
	case bytes.HasPrefix(head, []byte("!BDN")) || ending == ".pst" || ending == ".ost":
		return PST
	case ending == ".msg" && bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0")):
		return MSG
	case ending == ".mht" || ending == ".mhtml": // a saved web page
		return NotMail
	case isWide(head):
		head = narrowed(head)
	}
	if endsLinesWithCR(head) {
		head = bytes.ReplaceAll(head, []byte("\r"), []byte("\n"))
	}
	folder := path.Base(path.Dir(name))
	named := ending == ".eml" || ending == ".mbox" || ending == ".mbx" || folder == "cur" || folder == "new"
	start, titled := startOfMail(head)
	head = head[start:]
	format := Single
	if bytes.HasPrefix(head, separatorStart) {
		_, head, _ = bytes.Cut(head, []byte("\n"))
		format = Mbox
	}
	known := countMailFields(head)
	if named && known > 0 || !titled && (known >= 3 || known > 0 && format == Mbox) ||
		ending == ".eml" && len(bytes.TrimSpace(head)) > 0 && bytes.IndexByte(head, 0) < 0 {
		return format
	}
	return NotMail
}

func headOf(r io.ReaderAt) []byte {
	head := make([]byte, headLength)
	n, _ := r.ReadAt(head, 0) // whoever reads the file meets a failure again
	return head[:n]
}

var mailFields = strings.Fields("from to cc subject date message-id received return-path delivered-to mime-version references in-reply-to")

func isMailField(line []byte) bool {
	name, ok := fieldName(line)
	return ok && slices.Contains(mailFields, strings.ToLower(name))
}

// countMailFields counts the fields that only mail has, in the header with which text begins.
func countMailFields(text []byte) (count int) {
	if _, ok := fieldName(text); !ok {
		return 0
	}
	for line := range bytes.Lines(text) {
		if isBlankLine(line) {
			break
		}
		if isMailField(line) {
			count++
		}
	}
	return count
}

// startOfMail passes over a byte order mark, blank lines, and a few lines of a title.
func startOfMail(head []byte) (start int, titled bool) {
	const longestTitle = 5
	start = len(head) - len(bytes.TrimLeft(bytes.TrimPrefix(head, []byte("\ufeff")), " \t\r\n"))
	at, lines := start, 0
	for line := range bytes.Lines(head[start:]) {
		if _, isField := fieldName(line); lines == 0 && isField && countMailFields(head[at:]) > 0 ||
			isMailField(line) || bytes.HasPrefix(line, separatorStart) {
			return at, lines > 0
		}
		if at, lines = at+len(line), lines+1; lines > longestTitle {
			break
		}
	}
	return start, false
}

func isWide(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff"))
}

func narrowed(wide []byte) []byte {
	text, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(wide) // decoders replace, never fail
	return text
}

func endsLinesWithCR(head []byte) bool {
	return bytes.IndexByte(head, '\n') < 0 && bytes.IndexByte(head, '\r') >= 0
}

// crAsLF reads a file of the classic Mac OS.
type crAsLF struct{ io.ReaderAt }

func (r crAsLF) ReadAt(p []byte, offset int64) (int, error) {
	n, err := r.ReaderAt.ReadAt(p, offset)
	for i, c := range p[:n] {
		if c == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}

// errTooWide is returned for a large file in UTF-16.
var errTooWide = errors.New("it was saved as UTF-16 and is larger than 64 MiB: save it as UTF-8")

// plainText undoes what an editor did to a file, and leaves out what precedes the mail.
func plainText(file *io.SectionReader) (_ *io.SectionReader, titled bool, err error) {
	head := headOf(file)
	if isWide(head) {
		if file.Size() > maxWideFile {
			return nil, false, errTooWide
		}
		wide, err := io.ReadAll(between(file, 0, file.Size()))
		if err != nil {
			return nil, false, err
		}
		file = inMemory(narrowed(wide))
		head = headOf(file)
	}
	if endsLinesWithCR(head) {
		file = io.NewSectionReader(crAsLF{file}, 0, file.Size())
		head = headOf(file)
	}
	start, titled := startOfMail(head)
	return between(file, int64(start), file.Size()), titled, nil
}

func inMemory(content []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
}

var (
	separatorStart = []byte("From ")
	// separatorDate is asctime's, which some programs give a zone.
	separatorDate = regexp.MustCompile(`(?i)\b([a-z]{3}) +(\d\d?) +(\d\d?:\d\d(?::\d\d)?) +(?:([a-z]{3,4}|[-+]\d{4}) +)?(\d{4})\b`)
)
