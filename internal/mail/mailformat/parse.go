package mailformat

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
)

// These are the limits on one message. Whatever lies past them is kept as an attachment.
const (
	maxDepth = 32
	maxParts = 2000
	// MaxBody is how many bytes of a message can be shown as its body.
	MaxBody = 16 << 20

	// Up to this size a message is read at once, which saves a system call for each part.
	smallMessage = 1 << 20
	maxWarnings  = 20
)

// A Message is a parsed mail message.
type Message struct {
	Header      Header // decoded
	Texts       []Text // the body, in order
	Attachments []*Part
	Warnings    []string // what had to be guessed, or was damaged

	inMbox   bool  // as in Raw
	parts    int   // found so far, to enforce maxParts
	bodySize int64 // of the Texts before decoding, to enforce MaxBody
}

// A Text is a piece of a message's body, in UTF-8.
type Text struct {
	Content string
	HTML    bool
}

// Parse reads a message. It fails only if the file cannot be read.
func Parse(raw Raw) (*Message, error) {
	content := raw.Content
	if content.Size() <= smallMessage {
		whole := make([]byte, content.Size())
		if _, err := io.ReadFull(between(content, 0, content.Size()), whole); err != nil {
			return nil, err
		}
		content = inMemory(whole)
	}
	m := &Message{Warnings: raw.warnings, inMbox: raw.inMbox}
	root, err := m.readPart(content, "text/plain", 0)
	if err != nil {
		return nil, err
	}
	if len(root.header) == 0 {
		m.Warn("it has no header")
	}
	for _, field := range root.header {
		field.Value = decodeField(field.Value)
		if !raw.inMbox && strings.EqualFold(field.Name, "Content-Type") {
			field.Value = quoteParameters(field.Value)
		}
		m.Header = append(m.Header, field)
	}
	return m, m.collect(root, true)
}

// Warn adds a warning, unless the message has the same one already or has too many.
func (m *Message) Warn(format string, values ...any) {
	warning := fmt.Sprintf(format, values...)
	if len(m.Warnings) < maxWarnings && !slices.Contains(m.Warnings, warning) {
		m.Warnings = append(m.Warnings, warning)
	}
}

// readPart parses a part and all the parts beneath it. A part without a Content-Type has defaultType.
func (m *Message) readPart(entity *io.SectionReader, defaultType string, depth int) (*Part, error) {
	header, body, guessed, err := readHeader(entity)
	if err != nil {
		return nil, err
	}
	if guessed && len(header) > 0 {
		m.Warn("a header has lines that are no fields, so where it ends was guessed")
	}
	p := m.newPart(header, body, defaultType)
	if !strings.HasPrefix(p.Type, "multipart/") {
		return p, nil
	}
	if depth >= maxDepth || m.parts >= maxParts {
		m.Warn("it has more than %d parts or %d levels of them; the rest is kept as an attachment", maxParts, maxDepth)
		p.Type = opaqueType
		return p, nil
	}
	sections, err := m.sectionsOf(p)
	if err != nil {
		return nil, err
	}
	if len(sections) == 0 {
		m.Warn("it is labelled as multipart but has no parts, and was read as text")
		p.Type = "text/plain"
	}
	childType := "text/plain"
	if p.Type == "multipart/digest" {
		childType = "message/rfc822"
	}
	for _, section := range sections {
		child, err := m.readPart(section, childType, depth+1)
		if err != nil {
			return nil, err
		}
		p.children = append(p.children, child)
	}
	return p, nil
}

// sectionsOf splits a multipart body at the boundary that it names, or else at one that is guessed.
func (m *Message) sectionsOf(p *Part) ([]*io.SectionReader, error) {
	sections, err := m.splitParts(p.body, p.boundary)
	if err != nil || len(sections) > 0 {
		return sections, err
	}
	sections, err = m.splitParts(p.body, guessBoundary(p.body))
	if len(sections) > 0 {
		m.Warn("its parts are not divided by the boundary that it names, so another was guessed")
	}
	return sections, err
}

// splitParts returns the ranges between the boundaries of a multipart body.
func (m *Message) splitParts(body *io.SectionReader, boundary string) (sections []*io.SectionReader, err error) {
	if boundary == "" {
		return nil, nil
	}
	delimiter := []byte("--" + boundary)
	start := int64(-1) // of the current part; negative before the first boundary
	var lineEnd int64  // the length of the previous line's end, which belongs to a boundary that follows
	lines := scanLines(body)
	for ; lines.next(); lineEnd = lineEndLength(lines.text) {
		rest, found := bytes.CutPrefix(lines.text, delimiter)
		if !found || !lines.startsLine {
			continue
		}
		rest = bytes.TrimSpace(rest)
		isClosing := string(rest) == "--"
		if len(rest) > 0 && !isClosing {
			continue // It is a longer boundary that begins in the same way.
		}
		if start >= 0 {
			sections = append(sections, between(body, start, lines.start-lineEnd))
			m.parts++
		}
		if isClosing {
			return sections, nil
		}
		start = lines.end
		if m.parts >= maxParts {
			m.Warn("it has more than %d parts; the last one holds all the rest", maxParts)
			return append(sections, between(body, start, body.Size())), nil
		}
	}
	if start >= 0 {
		m.Warn("its last part is not closed, so the message may have been cut short")
		sections = append(sections, between(body, start, body.Size()))
	}
	return sections, lines.err
}

// guessBoundary returns the boundary of the first line that begins with "--" and is followed by
// a Content- field, or "" if there is no such line.
func guessBoundary(body *io.SectionReader) string {
	var previous []byte
	for line := range bytes.Lines(headOf(body)) {
		name, _ := fieldName(line)
		boundary, hasDashes := bytes.CutPrefix(previous, []byte("--"))
		if hasDashes && strings.HasPrefix(strings.ToLower(name), "content-") {
			return string(bytes.TrimSpace(boundary))
		}
		previous = line
	}
	return ""
}

// collect sorts the leaves beneath p into Texts and Attachments. Of alternatives it shows the last
// that has HTML, or else the last that has plain text. Text that is not shown is dropped.
func (m *Message) collect(p *Part, shown bool) error {
	if p.children == nil {
		return m.addLeaf(p, shown)
	}
	var best *Part
	if p.Type == "multipart/alternative" {
		best = cmp.Or(p.lastWith("text/html"), p.lastWith("text/plain"))
	}
	for _, child := range p.children {
		if err := m.collect(child, shown && (best == nil || child == best)); err != nil {
			return err
		}
	}
	return nil
}

// lastWith returns the last child that is, or contains, body text of a type. It may be nil.
func (p *Part) lastWith(mediaType string) *Part {
	for _, child := range slices.Backward(p.children) {
		isEmpty := child.body.Size() <= int64(len("\r\n"))
		matches := child.isText() && child.Type == mediaType && !isEmpty
		if matches || child.lastWith(mediaType) != nil {
			return child
		}
	}
	return nil
}

// addLeaf makes a part that has no children either a piece of the body or an attachment.
func (m *Message) addLeaf(p *Part, shown bool) error {
	switch {
	case !p.isText():
		return m.addAttachment(p)
	case !shown:
		return nil
	case m.bodySize+p.body.Size() > MaxBody:
		m.Warn("its text is longer than %d MiB, and is kept as an attachment", MaxBody>>20)
		return m.addAttachment(p)
	}
	m.bodySize += p.body.Size()
	return m.addText(p)
}

// addAttachment decodes the part once, to learn its size and to warn of any damage.
func (m *Message) addAttachment(p *Part) (err error) {
	p.Size, err = io.Copy(io.Discard, p.Open())
	m.Attachments = append(m.Attachments, p)
	return err
}

func (m *Message) addText(p *Part) error {
	content, err := io.ReadAll(p.Open())
	if err != nil || len(bytes.TrimSpace(content)) == 0 {
		return err
	}
	text, found := decodeText(content, p.Type, p.Charset)
	detected := !found.Declared && !found.Unknown
	switch {
	case detected && p.Charset != "":
		m.Warn("its text is labelled as %.40q, but was read as %s", p.Charset, found.Label)
	case detected && found.Label != "utf-8":
		m.Warn("its text names no charset, and was read as %s", found.Label)
	}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if p.flowed {
		text = unflow(text, p.delSp)
	}
	m.Texts = append(m.Texts, Text{Content: text, HTML: p.Type == "text/html"})
	return nil
}
