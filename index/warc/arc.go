package warc

import (
	"bytes"
	"strings"

	"github.com/nlnwa/gowarc/v3"

	"revenant/internal/ascii"
)

// An arcLine is the header of an ARC record. Version 2 has five more fields before the length.
//
//	URL IP-address date type length
type arcLine struct {
	url, address, date, contentType, length string
	size                                    int // of the line
}

// parseARCLine parses the ARC header line that b starts with. URLs and content types may contain
// spaces, so it finds the IP address and the date first, and takes the other fields relative to
// them.
func parseARCLine(b []byte) (arcLine, bool) {
	if !startsWithScheme(b) {
		return arcLine{}, false
	}
	end := bytes.IndexByte(b, '\n')
	if end < 0 {
		return arcLine{}, false
	}
	fields := strings.Split(trimBlanks(string(b[:end])), " ")
	for i := len(fields) - 2; i >= 2; i-- {
		if date := fields[i]; len(date) >= 12 && allDigits(date) && isAddress(fields[i-1]) {
			line := arcLine{
				url:     fieldValue(strings.Join(fields[:i-1], " ")),
				address: fields[i-1],
				date:    date[:min(len(date), len("20060102150405"))],
				length:  fields[len(fields)-1],
				size:    end + 1,
			}
			if i+2 < len(fields) && fields[i+1] != "no-type" {
				line.contentType = fieldValue(strings.TrimSuffix(fields[i+1], ";"))
			}
			return line, true
		}
	}
	return arcLine{}, false
}

// startsWithScheme reports whether b starts like a URL. It accepts "http:/" and "dns:x", but not a
// header line such as "Date: x".
func startsWithScheme(b []byte) bool {
	for i, c := range b[:min(len(b), 16)] {
		if c == ':' {
			return i >= 2 && i+1 < len(b) && !isBlank(b[i+1])
		}
		if !ascii.IsLetter(c) {
			break
		}
	}
	return false
}

// isAddress reports whether s could be an IP address, or one of the placeholders for a missing one.
func isAddress(s string) bool {
	if s == "-" || s == "0" {
		return true
	}
	return strings.ContainsAny(s, ".:") && strings.Trim(s, "0123456789abcdefABCDEF.:") == ""
}

// readARCRecord reads the ARC header line that head starts with, and gives the record the fields
// that it would have as a WARC record.
func (s *stream) readARCRecord(head []byte) (*Reader, error) {
	line, ok := parseARCLine(head)
	if !ok {
		return nil, errNoRecord
	}
	s.advance(line.size)
	r := &Reader{
		Type: "response",
		URL:  line.url,
		Fields: []Field{
			{gowarc.WarcTargetURI, line.url},
			{gowarc.WarcIPAddress, line.address},
			{gowarc.WarcDate, line.date},
			{gowarc.ContentType, line.contentType},
		},
		stream:     s,
		headerSize: int64(line.size),
		separator:  "\n",
	}
	if strings.HasPrefix(line.url, "filedesc:") {
		r.Type = "warcinfo"
	}
	r.setDeclaredLength(line.length)
	return r, nil
}
