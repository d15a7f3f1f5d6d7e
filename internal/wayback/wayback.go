// Package wayback takes apart the addresses at which web archives show a page, such as
// https://web.archive.org/web/20091027120000id_/http://example.org/.
package wayback

import (
	"iter"
	"regexp"
	"strings"
)

// An Address is the place of one page in a web archive.
type Address struct {
	Archive  string // all that comes before the date, with its final slash
	Date     string // up to 14 digits, or empty
	Modifier string // such as "id_", or "*" for the list of captures
	URL      string // of the page, as it was written
}

// dateSegment matches the segment of a path that comes before the page's URL.
var dateSegment = regexp.MustCompile(`^(\d{4,14})?([a-z]{2}_)?(\*)?$`)

// ParseMemento reads an address that is known to be an archive's, and that names one capture by a
// date of 14 digits. Its URL may be empty.
func ParseMemento(address string) (Address, bool) {
	for reading := range readings(address) {
		if len(reading.Date) == 14 && reading.Modifier != "*" {
			return reading, true
		}
	}
	return Address{}, false
}

// ParsePasted reads what a person has pasted, which may just as well be the URL of an ordinary
// page. Any site can have a folder that is named for a year, so the page's URL must have a scheme
// unless the archive is the Wayback Machine.
func ParsePasted(typed string) (Address, bool) {
	for reading := range readings(strings.TrimSpace(typed)) {
		hasScheme := strings.HasPrefix(reading.URL, "http:/") || strings.HasPrefix(reading.URL, "https:/")
		hasSegment := reading.Date != "" || reading.Modifier != ""
		if hasScheme || hasSegment && reading.URL != "" && isWaybackMachine(reading.Archive) {
			return reading, true
		}
	}
	return Address{}, false
}

func isWaybackMachine(archive string) bool {
	archive = strings.TrimPrefix(archive, "http://")
	archive = strings.TrimPrefix(archive, "https://")
	return archive == "web.archive.org/web/"
}

// readings yields each way to read the text as an Address, the one with the shortest Archive first.
func readings(address string) iter.Seq[Address] {
	return func(yield func(Address) bool) {
		path, _, _ := strings.Cut(address, "?")
		start := 0
		for segment := range strings.SplitAfterSeq(path, "/") {
			reading, ok := readSegment(address, start, segment)
			if ok && !yield(reading) {
				return
			}
			start += len(segment)
		}
	}
}

// readSegment takes the segment that begins at start for the date. Straight after /web/ it may
// also begin the URL, since the date can be left out there.
func readSegment(address string, start int, segment string) (Address, bool) {
	archive := address[:start]
	name, isWhole := strings.CutSuffix(segment, "/")
	if start == 0 || name == "" || !isWhole {
		return Address{}, false
	}
	parts := dateSegment.FindStringSubmatch(name)
	if parts == nil {
		return Address{Archive: archive, URL: address[start:]}, strings.HasSuffix(archive, "/web/")
	}
	reading := Address{Archive: archive, Date: parts[1], Modifier: parts[2], URL: address[start+len(segment):]}
	if parts[3] != "" {
		reading.Modifier = "*"
	}
	return reading, true
}
