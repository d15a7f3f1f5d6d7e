package letter

import (
	"cmp"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/jhillyerd/enmime/v2/mediatype"
	"golang.org/x/net/http/httpguts"

	"revenant/index/urlkey"
)

const opaqueType = "application/octet-stream"

// A Part is an attachment, or within this package any node of a message's structure.
type Part struct {
	Type      string // in lower case
	Charset   string
	Name      string // as the sender gave it; may be empty
	ContentID string // without brackets
	Size      int64  // decoded

	letter             *Letter
	header             Header
	body               *io.SectionReader
	children           []*Part
	boundary, encoding string
	attached           bool
	flowed, delSp      bool // as in RFC 3676
}

func (l *Letter) newPart(header Header, body *io.SectionReader, defaultType string) *Part {
	p := &Part{letter: l, header: header, body: body, Type: defaultType}
	contentType, disposition := rawText(header.Get("Content-Type")), rawText(header.Get("Content-Disposition"))
	mediaType, parameters := parseMediaType(contentType)
	if family, subtype, _ := strings.Cut(mediaType, "/"); isToken(family) && isToken(subtype) {
		p.Type = mediaType
	} else if contentType != "" {
		l.Warn("the type %.60q cannot be read, and was taken for %s", contentType, defaultType)
	}
	if p.boundary = parameters["boundary"]; isToken(parameters["charset"]) {
		p.Charset = parameters["charset"]
	}
	p.flowed = p.Type == "text/plain" && strings.EqualFold(parameters["format"], "flowed")
	p.delSp = strings.EqualFold(parameters["delsp"], "yes")
	placement, details := parseMediaType(disposition)
	p.attached = placement == "attachment"
	p.Name = decodeField(cmp.Or(extendedName(disposition), details["filename"], extendedName(contentType), parameters["name"]))
	p.ContentID = strings.Trim(decodeField(header.Get("Content-ID")), "<> ")
	switch p.encoding = strings.ToLower(strings.Trim(header.Get("Content-Transfer-Encoding"), `"; `)); p.encoding {
	case "", "7bit", "8bit", "binary", "base64", "quoted-printable":
	default:
		l.Warn("the transfer encoding %.40q is unknown, so a part was kept as it is", p.encoding)
	}
	return p
}

func isToken(s string) bool { return httpguts.ValidHeaderFieldName(s) }

// parseMediaType gives at least the type of a value whose parameters are past repair.
func parseMediaType(value string) (string, map[string]string) {
	const longest = 8 << 10 // repairing takes more than linear time
	if value == "" {
		return "", nil
	}
	mediaType, parameters, _, err := mediatype.Parse(value[:min(len(value), longest)])
	if err != nil {
		mediaType, _, _ = strings.Cut(value, ";")
	}
	return strings.ToLower(strings.TrimSpace(mediaType)), parameters
}

var extendedParameter = regexp.MustCompile(`(?i);\s*(?:file)?name\*(\d*)(\*?)=\s*("[^"]*"|[^;]*)`)

// extendedName reads a file name in the form of RFC 2231, which the mime package drops unless
// it is in UTF-8.
func extendedName(value string) string {
	if !strings.Contains(value, "*") {
		return ""
	}
	pieces := extendedParameter.FindAllStringSubmatch(value, -1)
	number := func(piece []string) int {
		n, _ := strconv.Atoi(piece[1]) // a lone piece has none
		return n
	}
	slices.SortStableFunc(pieces, func(a, b []string) int { return cmp.Compare(number(a), number(b)) })
	var name []byte
	label := ""
	for i, piece := range pieces {
		text := strings.Trim(strings.TrimSpace(piece[3]), `"`)
		if piece[1] == "" || piece[2] != "" {
			if fields := strings.SplitN(text, "'", 3); i == 0 && len(fields) == 3 {
				label, text = fields[0], fields[2]
			}
			text = urlkey.Unescape(text)
		}
		name = append(name, text...)
	}
	text, _ := decodeText(name, "text/plain", label)
	return text
}

// isText reports whether the part is meant to be read as the message itself.
func (p *Part) isText() bool {
	return (p.Type == "text/plain" || p.Type == "text/html") && !p.attached && p.Name == ""
}

// SafeName makes a sender's name for a file fit for any folder and any header. It may be empty.
func SafeName(name string) string {
	const longest = 200 // bytes
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	name = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return '_'
		}
		return r
	}, name)
	if len(name) > longest {
		name = strings.ToValidUTF8(name[:longest-20]+"…"+name[len(name)-16:], "")
	}
	if name = strings.TrimSpace(name); strings.Trim(name, ". ") == "" {
		return ""
	}
	return name
}

var endings = map[string]string{
	"message/rfc822": ".eml", "text/plain": ".txt", "text/html": ".html", "text/calendar": ".ics", "application/pdf": ".pdf",
	"image/png": ".png", "image/gif": ".gif", "image/jpeg": ".jpg", "message/delivery-status": ".txt", "text/rfc822-headers": ".txt",
}

// MadeUpName names the attachment at a position, counted from 1, that came without a name.
func MadeUpName(position int, mediaType string) string {
	return "attachment-" + strconv.Itoa(position) + cmp.Or(endings[mediaType], ".bin")
}
