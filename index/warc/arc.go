package warc

import (
	"bytes"
	"strings"

	"github.com/nlnwa/gowarc/v3"
)

// An arcLine is the header of an ARC record. Version 2 has five more fields before the length.
//
//	URL IP-address date type length
type arcLine struct {
	url, address, date, contentType, length string
	size                                    int // of the line
}

// parseARCLine finds the fields from the address and the date, since URLs and types may hold spaces.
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

// startsWithScheme takes "http:/" and "dns:x", but not a header line such as "Date: x".
func startsWithScheme(b []byte) bool {
	for i, c := range b[:min(len(b), 16)] {
		if c == ':' {
			return i >= 2 && i+1 < len(b) && !isBlank(b[i+1])
		}
		if c |= 0x20; c < 'a' || c > 'z' {
			break
		}
	}
	return false
}

func isAddress(s string) bool {
	return s == "-" || s == "0" || strings.ContainsAny(s, ".:") && strings.Trim(s, "0123456789abcdefABCDEF.:") == ""
}

// readARCRecord gives an ARC record the fields that it would have as a WARC record.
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
	r.declare(line.length)
	return r, nil
}
