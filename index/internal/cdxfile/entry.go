package cdxfile

import (
	"encoding/json"
	"slices"
	"strings"
)

// An Entry is one line of an index, as text. A field that the line lacks, or gives as "-", is empty.
type Entry struct {
	Key, Timestamp, URL            string
	MIME, Status, Digest, Redirect string
	Length, Offset, Filename       string
	Method, RequestBody            string
}

// A lineParser reads the lines of one file.
type lineParser struct {
	legend []string // the letter of each column; nil until the file has given them
	entry  Entry
	fields [16]string // spares each line an allocation
}

// usualLegends has the columns of a file without a legend, by their number.
var usualLegends = map[int][]string{
	9:  strings.Fields("N b a m s k r V g"),
	10: strings.Fields("N b a m s k r M V g"),
	11: strings.Fields("N b a m s k r M S V g"),
}

// shortLegend is the start that all CDX files without a legend have in common.
var shortLegend = []string{"N", "b", "a"}

// parse reads a line of any of the formats. It returns nil if the line has no URL.
func (p *lineParser) parse(line string) *Entry {
	p.entry = Entry{}
	if before, _, found := strings.Cut(line, "{"); found && isCDXJPrefix(before) {
		p.parseJSON(strings.Fields(before), line[len(before):])
	} else if fields := fieldsOf(p.fields[:], line); len(fields) > 2 && strings.HasPrefix(fields[2], "{") {
		// The key has a brace of its own.
		afterKey := line[strings.IndexAny(line, " \t")+1:]
		p.parseJSON(fields[:2], afterKey[max(0, strings.IndexByte(afterKey, '{')):])
	} else {
		p.parseColumns(fields)
	}
	if p.entry.URL == "" {
		return nil
	}
	return &p.entry
}

// isCDXJPrefix reports whether the text before a line's first brace is nothing, or a key and a date.
func isCDXJPrefix(text string) bool {
	return text == "" || len(strings.Fields(text)) == 2 && strings.TrimSpace(text) != text
}

// A jsonText is a JSON string or number, since tools write offsets and statuses as either.
type jsonText string

func (t *jsonText) UnmarshalJSON(value []byte) error {
	if text := strings.Trim(string(value), `"`); text != "null" {
		*t = jsonText(valueOf(text))
	}
	return nil
}

func (p *lineParser) parseJSON(prefix []string, object string) {
	var fields struct {
		URLKey, URL, MIME, Digest, Redirect, Filename, Method, RequestBody string
		Timestamp, Status, Length, Offset                                  jsonText
		RevenantSpelling                                                   bool
	}
	if json.Unmarshal([]byte(object), &fields) != nil {
		return
	}
	p.entry = Entry{
		Key: fields.URLKey, Timestamp: string(fields.Timestamp), URL: fields.URL,
		MIME: valueOf(fields.MIME), Status: string(fields.Status), Digest: valueOf(fields.Digest), Redirect: valueOf(fields.Redirect),
		Length: string(fields.Length), Offset: string(fields.Offset), Filename: valueOf(fields.Filename),
		Method: fields.Method, RequestBody: fields.RequestBody,
	}
	if fields.RevenantSpelling {
		p.entry.MIME = "warc/spelling" // Like a request, what records.SpellingField marks is no capture.
	}
	if len(prefix) == 2 {
		p.entry.Key = prefix[0]
		p.entry.Timestamp = prefix[1]
	}
}

func (p *lineParser) parseColumns(fields []string) {
	legend := p.legend
	if legend == nil {
		legend = usualLegends[len(fields)]
	}
	if legend == nil {
		legend = shortLegend
	}
	url, date := slices.Index(legend, "a"), slices.Index(legend, "b")
	if url < 0 || max(url, date) >= len(fields) {
		return
	}
	// The date only helps to tell a row from other text, so a spreadsheet may have spoilt it.
	if date >= 0 && !isDate(fields[date]) && !strings.HasPrefix(fields[url], "http://") && !strings.HasPrefix(fields[url], "https://") {
		return
	}
	if !strings.ContainsAny(fields[url], ":.") {
		return
	}
	// Spaces in a file's name make more fields than the legend has.
	if name, extra := slices.Index(legend, "g"), len(fields)-len(legend); name >= 0 && extra > 0 {
		joined := strings.TrimSpace(strings.Join(fields[name:name+extra+1], " "))
		fields = slices.Replace(fields, name, name+extra+1, joined)
	}
	for i, letter := range legend[:min(len(legend), len(fields))] {
		if field := p.entry.fieldFor(letter); field != nil && *field == "" {
			*field = valueOf(fields[i])
		}
	}
	// The offset in the uncompressed file is of use only if the file is not compressed, and then it is the only one.
	if plain := slices.Index(legend, "v"); p.entry.Offset == "" && plain >= 0 && plain < len(fields) {
		p.entry.Offset = valueOf(fields[plain])
	}
	p.entry.URL = strings.Trim(fields[url], "<>")
}

// fieldFor returns the field that a letter of a legend stands for, or nil.
func (e *Entry) fieldFor(letter string) *string {
	switch letter {
	case "N", "A":
		return &e.Key
	case "b":
		return &e.Timestamp
	case "m":
		return &e.MIME
	case "s":
		return &e.Status
	case "k":
		return &e.Digest
	case "r":
		return &e.Redirect
	case "S":
		return &e.Length
	case "V":
		return &e.Offset
	case "g":
		return &e.Filename
	}
	return nil
}

func valueOf(field string) string {
	if field == "-" {
		return ""
	}
	return field
}

func isDate(field string) bool {
	return len(field) >= 4 && !strings.ContainsFunc(field, func(r rune) bool { return r < '0' || r > '9' })
}

// isWebGET reports whether the entry is for a GET of a web URL. A URL that starts with a host and has
// no scheme counts as one.
func (e *Entry) isWebGET() bool {
	scheme, _, _ := strings.Cut(strings.ToLower(e.URL), ":")
	isWeb := scheme == "http" || scheme == "https" || scheme == "ftp" || strings.Contains(scheme, ".")
	return isWeb && !strings.Contains(e.Key, methodArgument)
}
