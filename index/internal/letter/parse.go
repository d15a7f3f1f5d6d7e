package letter

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Limits on one message. What lies past them is kept as an attachment.
const (
	maxDepth = 32
	maxParts = 2000
	// MaxBody is how many bytes of a message can be shown as its body.
	MaxBody = 16 << 20

	// Up to this size a message is read at once, which saves a system call for each part.
	smallMessage = 1 << 20
	maxWarnings  = 20
)

// A Letter is a message, taken apart.
type Letter struct {
	Header      Header // decoded
	Texts       []Text // the body, in order
	Attachments []*Part
	Warnings    []string // what was guessed

	escaped  bool
	parts    int
	bodySize int64
}

// A Text is a piece of a message's body, in UTF-8.
type Text struct {
	Content string
	HTML    bool
}

// Parse reads a message. It fails only if its file does.
func Parse(raw Raw) (*Letter, error) {
	content := raw.Content
	if content.Size() <= smallMessage {
		whole := make([]byte, content.Size())
		if _, err := io.ReadFull(between(content, 0, content.Size()), whole); err != nil {
			return nil, err
		}
		content = inMemory(whole)
	}
	l := &Letter{Warnings: raw.warnings, escaped: raw.escaped}
	root, err := l.readPart(content, "text/plain", 0)
	if err != nil {
		return nil, err
	}
	if len(root.header) == 0 {
		l.Warn("it has no header")
	}
	for _, field := range root.header {
		if field.Value = decodeField(field.Value); !raw.escaped && strings.EqualFold(field.Name, "Content-Type") {
			field.Value = quoteParameters(field.Value)
		}
		l.Header = append(l.Header, field)
	}
	return l, l.gather(root, true)
}

// Warn notes something that was guessed, once.
func (l *Letter) Warn(format string, values ...any) {
	if warning := fmt.Sprintf(format, values...); len(l.Warnings) < maxWarnings && !slices.Contains(l.Warnings, warning) {
		l.Warnings = append(l.Warnings, warning)
	}
}

func (l *Letter) readPart(entity *io.SectionReader, defaultType string, depth int) (*Part, error) {
	header, body, sloppy, err := readHeader(entity)
	if err != nil {
		return nil, err
	}
	if sloppy && len(header) > 0 {
		l.Warn("a header has lines that are no fields, so where it ends was guessed")
	}
	p := l.newPart(header, body, defaultType)
	if !strings.HasPrefix(p.Type, "multipart/") {
		return p, nil
	}
	if depth >= maxDepth || l.parts >= maxParts {
		l.Warn("it has more than %d parts or %d levels of them; the rest is kept as an attachment", maxParts, maxDepth)
		p.Type = opaqueType
		return p, nil
	}
	sections, err := l.splitParts(body, p.boundary)
	if err == nil && len(sections) == 0 {
		if sections, err = l.splitParts(body, guessBoundary(body)); len(sections) == 0 {
			l.Warn("it is labelled as multipart but has no parts, and was read as text")
			p.Type = "text/plain"
		} else {
			l.Warn("its parts are not divided by the boundary that it names, so another was guessed")
		}
	}
	if defaultType = "text/plain"; p.Type == "multipart/digest" {
		defaultType = "message/rfc822"
	}
	for _, section := range sections {
		child, err := l.readPart(section, defaultType, depth+1)
		if err != nil {
			return nil, err
		}
		p.children = append(p.children, child)
	}
	return p, err
}

// splitParts returns the entities between the boundaries of a multipart body.
func (l *Letter) splitParts(body *io.SectionReader, boundary string) (sections []*io.SectionReader, err error) {
	if boundary == "" {
		return nil, nil
	}
	delimiter := []byte("--" + boundary)
	start, lineEnd := int64(-1), int64(0) // the line end before a boundary belongs to it
	lines := scanLines(body)
	for ; lines.next(); lineEnd = lineEndLength(lines.text) {
		rest, found := bytes.CutPrefix(lines.text, delimiter)
		if rest = bytes.TrimSpace(rest); !lines.begins || !found || len(rest) > 0 && string(rest) != "--" {
			continue
		}
		if start >= 0 {
			sections = append(sections, between(body, start, lines.start-lineEnd))
			l.parts++
		}
		if start = lines.end; len(rest) > 0 {
			return sections, nil
		}
		if l.parts >= maxParts {
			l.Warn("it has more than %d parts; the last one holds all the rest", maxParts)
			return append(sections, between(body, start, body.Size())), nil
		}
	}
	if start >= 0 {
		l.Warn("its last part is not closed, so the message may have been cut short")
		sections = append(sections, between(body, start, body.Size()))
	}
	return sections, lines.err
}

// guessBoundary finds a line of the right shape that a Content- field follows.
func guessBoundary(body *io.SectionReader) string {
	var previous []byte
	for line := range bytes.Lines(headOf(body)) {
		name, _ := fieldName(line)
		if boundary, ok := bytes.CutPrefix(previous, []byte("--")); ok && strings.HasPrefix(strings.ToLower(name), "content-") {
			return string(bytes.TrimSpace(boundary))
		}
		previous = line
	}
	return ""
}

// gather sorts the leaves beneath p into body and attachments. Of alternatives, it shows the last
// that has HTML, or else the last that has any text.
func (l *Letter) gather(p *Part, shown bool) error {
	if p.children == nil {
		return l.take(p, shown)
	}
	var best *Part
	if p.Type == "multipart/alternative" {
		best = cmp.Or(p.lastWith("text/html"), p.lastWith("text/plain"))
	}
	for _, child := range p.children {
		if err := l.gather(child, shown && (best == nil || child == best)); err != nil {
			return err
		}
	}
	return nil
}

func (p *Part) lastWith(mediaType string) *Part {
	for _, child := range slices.Backward(p.children) {
		if child.isText() && child.Type == mediaType && child.body.Size() > 2 || child.lastWith(mediaType) != nil {
			return child
		}
	}
	return nil
}

func (l *Letter) take(p *Part, shown bool) error {
	switch {
	case !p.isText():
	case !shown:
		return nil
	case l.bodySize+p.body.Size() > MaxBody:
		l.Warn("its text is longer than %d MiB, and is kept as an attachment", MaxBody>>20)
	default:
		l.bodySize += p.body.Size()
		return l.takeText(p)
	}
	var err error
	p.Size, err = io.Copy(io.Discard, p.Open())
	l.Attachments = append(l.Attachments, p)
	return err
}

func (l *Letter) takeText(p *Part) error {
	content, err := io.ReadAll(p.Open())
	if err != nil || len(bytes.TrimSpace(content)) == 0 {
		return err
	}
	text, found := decodeText(content, p.Type, p.Charset)
	switch {
	case !found.Declared && !found.Unknown && p.Charset != "":
		l.Warn("its text is labelled as %.40q, but was read as %s", p.Charset, found.Label)
	case !found.Declared && !found.Unknown && found.Label != "utf-8":
		l.Warn("its text names no charset, and was read as %s", found.Label)
	}
	if text = strings.ReplaceAll(text, "\r\n", "\n"); p.flowed {
		text = unflow(text, p.delSp)
	}
	l.Texts = append(l.Texts, Text{Content: text, HTML: p.Type == "text/html"})
	return nil
}
