package index

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"revenant/index/internal/captures"
	"revenant/index/internal/letter"
	"revenant/index/internal/mailbox"
	"revenant/index/internal/records"
	"revenant/index/urlkey"
	"revenant/index/warc"
)

// Limits on what the list keeps of a header. The reader shows it whole.
const (
	maxHeadersJSON = 8 << 20
	maxSubject     = 1000
	maxPeople      = 32 << 10
	maxReferences  = 20
)

// A role is what a record is to its message.
type role int

const (
	externalRole role = iota
	bodyRole
	headersRole
	attachmentRole
)

type heldRecord struct {
	captures.Row
	role   role
	name   string // the end of its URI
	proto  string
	fields []warc.Field
}

// inspect reads the HTTP header of one of a message's own records. Only that tells the body from
// an attachment that is called body.html.
func (r *heldRecord) inspect(in region, name string) {
	r.name, r.role = name, attachmentRole
	if message, err := records.Open(in, r.Place); err == nil { // The scan has just read it.
		r.proto, r.fields = message.Proto, message.Fields
		_ = message.Body.Close()
	}
	switch {
	case warc.Get(r.fields, "Filename") != "" || warc.Get(r.fields, "Content-ID") != "":
	case name == letter.BodyName:
		r.role = bodyRole
	case name == letter.HeadersName:
		r.role = headersRole
	}
}

// storeMessage lists a message, and marks its rows as its own.
func (s *mailSink) storeMessage(held *heldMessage) {
	s.messages++
	opening := cmp.Or(held.body, held.headers)
	e := &mailbox.Entry{Copy: s.in.copy, Body: s.offsetOf(held.body), Headers: s.offsetOf(held.headers)}
	header := s.headerOf(held, e)
	e.Line = mailbox.Line{Member: s.in.name, Mbox: s.in.converted == letter.Mbox, Key: opening.Key}
	e.Ref = mailbox.Ref{ID: s.messageID(opening, header, held.original()), Source: s.source.ID}
	if s.in.converted != letter.NotMail {
		e.Conversion, e.Subfolder = mailbox.OnAdding, header.Subfolder()
	} else if held.original() != "" {
		e.Conversion = mailbox.Exported
	}
	describeMessage(e, header)
	dateMessage(e, header, opening)

	// Without headers.json nothing says where a message ends, so only what is surely a mail WARC
	// that was cut short has its other records taken for the message's.
	encloses := held.headers != nil || !s.mixed && opening.proto == "HTTP/1.0"
	for _, record := range held.records {
		switch {
		case record.role != externalRole:
			record.Time = e.Date
		case encloses:
			record.Key = enclosedKey(e.ID, record.Key)
		default:
			continue
		}
		record.Flags, record.Message = record.Flags|captures.Private|captures.Mail, e.ID
		if record.role == attachmentRole {
			e.Attachments = append(e.Attachments, record.asAttachment(len(e.Attachments)+1, s.offsetOf(record)))
		}
	}
	opening.Flags |= captures.OpensMail
	mailbox.Put(s.batch, e)
	s.noteWarnings(e, opening)
}

func (s *mailSink) offsetOf(record *heldRecord) int64 {
	if record == nil {
		return -1
	}
	return record.Place.Offset + s.in.base
}

func (s *mailSink) headerOf(held *heldMessage, e *mailbox.Entry) letter.Header {
	if held.body == nil {
		e.Warnings = append(e.Warnings, "its WARC has no "+letter.BodyName)
	}
	if held.headers == nil {
		e.Warnings = append(e.Warnings, "its WARC has no "+letter.HeadersName+", so its sender and subject are unknown")
		return nil
	}
	for _, field := range held.headers.fields {
		if field.Name == letter.WarningField {
			e.Warnings = append(e.Warnings, field.Value)
		}
	}
	var header letter.Header
	message, err := records.Open(s.in, held.headers.Place)
	if err == nil {
		header, err = readMailHeader(message.Body)
	}
	if err != nil {
		e.Warnings = append(e.Warnings, err.Error())
	}
	return header
}

// readMailHeader reads and closes a headers.json.
func readMailHeader(body io.ReadCloser) (letter.Header, error) {
	defer body.Close()
	content, err := io.ReadAll(io.LimitReader(body, maxHeadersJSON))
	if err != nil {
		return nil, err
	}
	return letter.ParseJSON(content)
}

// original returns the digest of the bytes that package mail made the message from, if it did.
func (m *heldMessage) original() string {
	if m.headers == nil {
		return ""
	}
	return warc.Get(m.headers.fields, letter.OriginalField)
}

// messageID depends on nothing that reindexing or relocating changes.
func (s *mailSink) messageID(opening *heldRecord, header letter.Header, original string) string {
	content := cmp.Or(original, strings.Join([]string{opening.RecordID, header.Get("Message-ID"), header.Get("Date"), opening.Digest.Sum}, "\n"))
	position := opening.Place.Offset
	if s.in.converted != letter.NotMail { // Offsets change as an mbox does, so only twins are counted.
		if s.twins == nil {
			s.twins = map[string]int64{}
		}
		twin := mailbox.NewID(content, "")
		position = s.twins[twin]
		s.twins[twin]++
	}
	return mailbox.NewID(content, fmt.Sprint(cmp.Or(s.source.Origin, s.source.Path), "\x00", s.in.name, "\x00", position))
}

func describeMessage(e *mailbox.Entry, header letter.Header) {
	clip := func(text string, limit int) string { return strings.ToValidUTF8(text[:min(len(text), limit)], "") }
	people := func(name string) string {
		var lists []string
		for _, field := range header {
			if strings.EqualFold(field.Name, name) && field.Value != "" {
				lists = append(lists, letter.People(clip(field.Value, maxPeople)))
			}
		}
		return clip(strings.Join(lists, ", "), maxPeople)
	}
	e.Subject, e.MessageID = clip(header.Get("Subject"), maxSubject), clip(header.ID(), maxSubject)
	e.From, e.To, e.Cc, e.Bcc = cmp.Or(people("From"), people("Sender")), people("To"), people("Cc"), people("Bcc")
	e.References = letter.IDs(header.Get("References"))
	if parent := letter.IDs(header.Get("In-Reply-To")); parent != nil && !slices.Contains(e.References, parent[0]) {
		e.References = append(e.References, parent[0])
	}
	if extra := len(e.References) - maxReferences; extra > 0 {
		e.References = slices.Delete(e.References, 1, 1+extra)
	}
}

func dateMessage(e *mailbox.Entry, header letter.Header, opening *heldRecord) {
	var known bool
	if e.Date, known = letter.ParseDate(header.Get("Date")); known {
		return
	}
	e.GuessedDate = true
	origin := "its last Received field"
	if e.Date, known = header.Received(); !known {
		origin = "its body's Last-Modified"
		e.Date, known = letter.ParseDate(warc.Get(opening.fields, "Last-Modified"))
	}
	if !known {
		e.Date, origin = opening.Time.Truncate(time.Second), "its WARC"
	}
	if !slices.ContainsFunc(e.Warnings, func(warning string) bool { return strings.Contains(warning, " date") }) {
		e.Warnings = append(e.Warnings, "it has no date that can be read, so that of "+origin+" was taken")
	}
}

func (r *heldRecord) asAttachment(position int, offset int64) mailbox.Attachment {
	name := letter.DecodeFilename(warc.Get(r.fields, "Filename"))
	if unescaped, err := url.QueryUnescape(r.name); name == "" && err == nil {
		name = letter.DecodeFilename(unescaped)
	}
	if strings.EqualFold(r.name, letter.BodyName) || strings.EqualFold(r.name, letter.HeadersName) {
		r.Key = urlkey.Key(r.URL + "?attachment=" + strconv.Itoa(position)) // It must not answer for the body.
	}
	return mailbox.Attachment{
		Offset: offset, Name: cmp.Or(letter.SafeName(name), letter.MadeUpName(position, r.MIME)),
		ContentID: strings.Trim(warc.Get(r.fields, "Content-ID"), "<> "),
	}
}

func (s *mailSink) noteWarnings(e *mailbox.Entry, opening *heldRecord) {
	for _, warning := range e.Warnings {
		p := captures.Problem{Name: s.in.name, Offset: -1, Message: fmt.Sprintf("the message %.60q: %s", e.Subject, warning)}
		switch s.in.converted {
		case letter.NotMail:
			p.Offset = opening.Place.Offset
		case letter.Mbox:
			p.Message = fmt.Sprintf("message %d, %.60q: %s", s.messages, e.Subject, warning)
		}
		s.note(p)
	}
}
