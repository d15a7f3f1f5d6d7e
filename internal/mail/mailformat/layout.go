package mailformat

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"
)

// These are the names in mailbagit's layout of a message as WARC records.
const (
	BodyName    = "body.html"
	HeadersName = "headers.json"
	// FallbackBase and a number make the base URI of a message that has no valid Message-ID.
	FallbackBase = "http://mailbag/"
	// LegacyURI is the URI of every message's body in mailbagit 0.3 and earlier, which wrote one WARC
	// for each message and kept neither its header nor its attachments.
	LegacyURI = "http://localhost:5000/tmp.html"
	// PlainTextID marks the element of a body that was plain text.
	PlainTextID = "mailbagPlainText"
	// WarningField is a field that Revenant adds to the HTTP header of headers.json for each warning.
	WarningField = "Revenant-Warning"
	// OriginalField is added there too. It holds the digest of the bytes that the message was converted from.
	OriginalField = "Revenant-Original-Digest"
	// DateField is added there if the date of a list's message is only that of the list's rebuilding. It holds the true one.
	DateField = "Revenant-Date"
	// FetchedField is in the WARC header of each response that was fetched for a message, since its URL does not show that.
	FetchedField = "Revenant-Fetched-For"
)

// These fields are added beside OriginalField when a file is converted for an archive.
const (
	ExtentField   = "Revenant-Original-Extent" // holds the message's Extent
	PageField     = "Revenant-List-Page"       // one for each of Message.Pages, percent-encoded
	ListFileField = "Revenant-List-File"       // one for each of Message.ListFiles, percent-encoded
)

// SplitURI divides the URI of a message's body, attachment or header into the message's base URI
// and a name. It returns false for any other URI. It cuts at the last slash, because a Message-ID
// may hold slashes but a name cannot. LegacyURI counts as a body that is its own base.
func SplitURI(uri string) (base, name string, ok bool) {
	if uri == LegacyURI {
		return LegacyURI, BodyName, true
	}
	start := strings.ToLower(uri[:min(len(uri), len(FallbackBase))])
	slash := strings.LastIndexByte(uri, '/')
	isMail := strings.HasPrefix(start, "mailto:") || start == FallbackBase
	if slash < 0 || !isMail {
		return "", "", false
	}
	return uri[:slash], uri[slash+1:], true
}

// idEscaper escapes what would end or break a URI. Other characters stay, as they do in mailbagit.
var idEscaper = strings.NewReplacer("%", "%25", "#", "%23", "?", "%3F", `"`, "%22", `\`, "%5C")

// BaseURI returns the URI under which a converted message has its records. It is made of the
// Message-ID if that is valid, and otherwise of the message's number, which counts from 1.
func BaseURI(id string, number int) (base string, validID bool) {
	if !isValidID(id) {
		return FallbackBase + strconv.Itoa(number), false
	}
	return "mailto:" + idEscaper.Replace(id), true
}

// isValidID reports whether a Message-ID has the form left@right, and is safe to put in a URI.
func isValidID(id string) bool {
	const longestID = 900
	left, right, _ := strings.Cut(id, "@")
	if left == "" || right == "" || len(id) > longestID {
		return false
	}
	if id[0] == '/' || strings.Contains(id, "/.") { // A browser would take these for a path, and resolve it.
		return false
	}
	return !strings.ContainsFunc(id, func(r rune) bool { return r <= ' ' || r > '~' || r == '<' || r == '>' })
}

// Digest returns the value of the message's OriginalField.
func (r *Raw) Digest() (string, error) {
	sum := sha256.New()
	size := r.Content.Size()
	buffer := make([]byte, min(size+1, 32<<10))
	if _, err := io.CopyBuffer(sum, between(r.Content, 0, size), buffer); err != nil {
		return "", err
	}
	return fmt.Sprintf("sha256:%x", sum.Sum(nil)), nil
}

// DecodedID returns the Message-ID of a header that is not decoded yet, as Parse would give it.
func (h Header) DecodedID() string {
	return Header{{Name: "Message-ID", Value: decodeField(h.Get("Message-ID"))}}.ID()
}

// EncodeFilename returns the Filename field for an attachment's record. A name is percent-encoded if it is not
// all ASCII, or if it looks like the encoding of such a name.
func EncodeFilename(name string) string {
	if !needsEncoding(name) {
		return name
	}
	return strings.ReplaceAll(url.QueryEscape(name), "+", "%20")
}

func needsEncoding(name string) bool {
	if utf8.RuneCountInString(name) != len(name) {
		return utf8.ValidString(name)
	}
	decoded, err := url.PathUnescape(name)
	return err == nil && decoded != name && needsEncoding(decoded)
}

// DecodeFilename undoes EncodeFilename.
func DecodeFilename(field string) string {
	name, err := url.PathUnescape(field)
	if err == nil && needsEncoding(name) {
		return name
	}
	return rawText(field, "")
}
