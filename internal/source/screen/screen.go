// Package screen decides which files of a site's folder a web server would not have given to an
// anonymous visitor. A Place judges a file by its name and by where it lies. Head, Search and Unpack judge
// it by its content.
//
// A name that is passed to the content checks is the file's path from the site's folder, with
// slashes.
package screen

import (
	"bytes"
	"cmp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"revenant/internal/privacy"
)

// HeadSize is how much of a file's start the content checks expect.
const HeadSize = 8 << 10

// SearchOverlap is how many bytes of one stretch of a file a Searcher must see again with the next.
const SearchOverlap = 512

// A Verdict is what a file's content shows.
type Verdict struct {
	Private privacy.Reason
	// Records is true for a WARC, an ARC or mail, and for a bundle that may have one in it.
	Records bool
	// Packed is true for a bundle or a compressed file.
	Packed bool
}

// Head judges a file that is not packed by its first bytes.
func Head(name string, head []byte) Verdict {
	if isPicture(head) {
		return Verdict{}
	}
	file := parseName(name)
	text := asText(head)
	switch {
	case isContainer(head):
		return Verdict{Private: searchMailRecords(head), Records: true}
	case isMail(file, text):
		return Verdict{Private: privacy.Mail, Records: true}
	}
	reason := binaryReason(file, head)
	if reason == privacy.None && !isBinary(text) {
		reason = textReason(file, text)
	}
	return Verdict{Private: cmp.Or(reason, programDataReason(file, text))}
}

// A Searcher looks for private content in one stretch of a file. Stretches must overlap by
// SearchOverlap, or it can miss what lies across two of them.
type Searcher func(stretch []byte) privacy.Reason

// Search returns the check for the rest of a file in whose head nothing was found. It returns nil
// if the rest of the file need not be read.
func Search(name string, head []byte) Searcher {
	if isPicture(head) {
		return nil
	}
	file := parseName(name)
	text := asText(head)
	var search Searcher
	switch {
	case isContainer(head):
		search = searchMailRecords
	case file.embedded != 0:
		search = file.embedded.search
	case file.isSettings() && (!file.isData() || file.namedAsSettings()):
		search = file.searchCredentials
	case !file.isBrowserCode() && bytes.Contains(text, []byte(pemStart)):
		search = searchKey
	case startsAsDotenv(text) && !file.liesIn(phraseFolders):
		search = searchDotenv
	default:
		return nil
	}
	if !isWide(head) {
		return search
	}
	// All that the checks look for is ASCII, which UTF-16 only pads with zeros.
	return func(stretch []byte) privacy.Reason {
		return search(bytes.ReplaceAll(stretch, []byte{0}, nil))
	}
}

// textReason runs the checks that apply to text. A page needs only the one for embedded code.
func textReason(file fileName, text []byte) privacy.Reason {
	switch {
	case isSource(file, text):
		return privacy.ServerSource
	case file.isPage() && startsAsMarkup(text):
		return privacy.None
	case isKey(file, text):
		return privacy.Key
	case isPasswordFile(text):
		return privacy.Passwords
	case isDump(text):
		return privacy.Database
	case isLog(text):
		return privacy.Log
	case isVersionControl(text):
		return privacy.VersionControl
	case file.isSettings() && file.searchCredentials(text) != privacy.None:
		return privacy.ServerSettings
	}
	return dotenvReason(file, text)
}

// isWide reports whether a file starts with the byte order mark of UTF-16.
func isWide(head []byte) bool {
	return hasPrefix(head, "\xff\xfe", "\xfe\xff")
}

// asText returns a file's start as UTF-8, without a byte order mark or leading space.
func asText(head []byte) []byte {
	if isWide(head) {
		head, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), head) // The decoder replaces what it cannot read.
	}
	return trimSpace(bytes.TrimPrefix(head, []byte("\ufeff")))
}

func trimSpace(text []byte) []byte {
	return bytes.TrimLeft(text, " \t\r\n")
}

// isBinary reports whether a text has a zero byte at its very start. It looks no further, because a dump or a
// script may have binary data later on.
func isBinary(text []byte) bool {
	return bytes.IndexByte(text[:min(len(text), 32)], 0) >= 0
}

func startsAsMarkup(text []byte) bool {
	return hasPrefix(text, "<")
}

func hasPrefix(text []byte, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix {
			return true
		}
	}
	return false
}

// cutLine returns the first line of a text, and the rest from its next line that is not blank.
func cutLine(text []byte) (line, rest []byte) {
	end := bytes.IndexAny(text, "\r\n")
	if end < 0 {
		return text, nil
	}
	return text[:end], trimSpace(text[end:])
}

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
