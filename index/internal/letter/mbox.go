package letter

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"time"
)

// A Raw is a message that has been found in a file, and not read yet.
type Raw struct {
	Content   *io.SectionReader
	Delivered time.Time // as its mbox says; may be zero

	escaped  bool // its lines that begin with From have been given a >
	warnings []string
}

// Split yields the messages of an mbox, or the one that any other file is.
func Split(file *io.SectionReader) iter.Seq2[Raw, error] {
	return func(yield func(Raw, error) bool) {
		text, titled, err := plainText(file)
		if err != nil {
			yield(Raw{}, err)
			return
		}
		var first Raw
		if titled {
			first.warnings = []string{"the lines above its header were left out"}
		}
		if !bytes.HasPrefix(headOf(text), separatorStart) {
			first.Content = text
			yield(first, nil)
			return
		}
		splitMbox(text, first, yield)
	}
}

func splitMbox(file *io.SectionReader, current Raw, yield func(Raw, error) bool) {
	var start, blank int64 // blank is the length of the previous line, if that is blank
	warned := false
	finish := func(end int64) bool {
		current.Content, current.escaped = between(file, start, end-blank), true
		return yield(current, nil)
	}
	lines := scanLines(file)
	for lines.next() {
		if lines.begins && bytes.HasPrefix(lines.text, separatorStart) {
			switch {
			case lines.start == 0:
				start, current.Delivered = lines.end, deliveryDate(lines.text)
			case isSeparator(lines.text, between(file, lines.end, file.Size()), blank > 0):
				if !finish(lines.start) {
					return
				}
				start, current, warned = lines.end, Raw{Delivered: deliveryDate(lines.text)}, false
			case !warned:
				current.warnings, warned = append(current.warnings, `a line that begins with "From " was taken for text, not for the start of another message`), true
			}
		}
		if blank = 0; lines.begins && isBlankLine(lines.text) {
			blank = lines.end - lines.start
		}
	}
	if lines.err != nil {
		yield(Raw{}, lines.err)
		return
	}
	finish(file.Size())
}

// isSeparator tells the start of a message from a sentence that its mbox failed to escape.
func isSeparator(line []byte, rest *io.SectionReader, afterBlank bool) bool {
	var buffer [1024]byte
	n, _ := rest.ReadAt(buffer[:], 0) // the scan meets a failure again
	following := buffer[:n]
	if _, isField := fieldName(following); !isField {
		return false
	}
	if separatorDate.Match(line) {
		return afterBlank || countMailFields(following) > 0
	}
	known := countMailFields(following)
	return afterBlank && (known >= 3 || known > 0 && len(bytes.Fields(line)) <= 2)
}

func deliveryDate(separator []byte) time.Time {
	m := separatorDate.FindSubmatch(separator)
	if m == nil {
		return time.Time{}
	}
	date, _ := ParseDate(fmt.Sprintf("%s %s %s %s %s", m[2], m[1], m[5], m[3], m[4]))
	return date
}

// Header returns the message's fields, not decoded, without reading its body.
func (r *Raw) Header() (Header, error) {
	header, _, _, err := readHeader(r.Content)
	return header, err
}
