package links

import (
	"bytes"
	"regexp"
	"strings"

	"revenant/internal/ascii"
)

// A markup is the state of a walk over HTML or XML. It follows the tokenizer of the HTML standard,
// but also looks into noscript, noframes and the like, whose links older browsers follow.
type markup struct {
	*walk
	tag     Tag
	isXML   bool
	sawSVG  bool
	sawTag  bool // a tag other than html and head has been seen
	sawBase bool
}

func (w *walk) html() { (&markup{walk: w}).scan() }
func (w *walk) xml()  { (&markup{walk: w, isXML: true}).scan() }

func (m *markup) scan() {
	in := m.in
	m.tag.in = in
	for in.skipPast("<") {
		in.skip(-1)
		switch rest := in.need(len("<![CDATA[")); {
		case len(rest) < 3:
			in.skip(1)
		case ascii.IsLetter(rest[1]), m.isXML && ascii.HasPrefixFold(rest, "<?xml-sty"):
			m.startTag()
		case rest[1] == '/' && ascii.IsLetter(rest[2]):
			m.endTag()
		case ascii.HasPrefixFold(rest, "<!--"):
			m.comment()
		case (m.isXML || m.sawSVG) && ascii.HasPrefixFold(rest, "<![cdata["):
			in.skipPast("]]>")
		case rest[1] == '!' || rest[1] == '?' || rest[1] == '/':
			in.skipPast(">")
		default:
			in.skip(1)
		}
	}
}

func (m *markup) comment() {
	in := m.in
	in.skip(len("<!--"))
	if rest := in.need(2); ascii.HasPrefixFold(rest, ">") || ascii.HasPrefixFold(rest, "->") {
		return
	}
	if !m.isXML && ascii.HasPrefixFold(in.need(len("[if")), "[if") {
		m.conditionalComment()
	}
	for in.skipPast("--") && in.skipWhile(func(c byte) bool { return c == '-' }) {
		if rest := in.need(2); rest[0] == '>' || ascii.HasPrefixFold(rest, "!>") {
			return
		}
	}
}

// conditionalComment walks the markup that only Internet Explorer reads, up to the comment's end.
// No other browser does, so its tags are not the document's, and its scripts get no hooks.
func (m *markup) conditionalComment() {
	end := commentEnd.FindIndex(m.in.rest())
	for end == nil && m.in.more() {
		end = commentEnd.FindIndex(m.in.rest())
	}
	if end == nil || end[0] > longestConditional {
		return
	}
	inner := walk{Walker: Walker{Base: m.Base, Charset: m.Charset, Visit: m.Visit, Ignores: m.Ignores}, depth: m.depth}
	text := m.in.text(0, end[0])
	if result := inner.walkNested(text, (*walk).html); result != text {
		m.in.replace(end[0], result)
	}
}

var commentEnd = regexp.MustCompile(`--!?>`)

// longestConditional fits in the window in every charset.
const longestConditional = largestWindow / 4

func (m *markup) endTag() {
	m.in.skip(len("</"))
	m.in.skipWhile(inTagName)
	for m.in.skipWhile(betweenAttributes) && m.in.rest()[0] != '>' {
		skipAttribute(m.in)
	}
}

// maxName is longer than any tag or attribute name that matters here.
const maxName = 32

func (m *markup) startTag() {
	in, t := m.in, &m.tag
	rest := in.need(maxName)
	nameEnd := span(rest, 1, inTagName)
	t.Name = tagName(rest[1:min(nameEnd, maxName)])
	if nameEnd >= maxName {
		in.skipWhile(inTagName)
		nameEnd = 0
	}
	t.First = !m.sawTag && t.Name != "html" && t.Name != "head" && t.Name[0] != '?'
	m.sawTag = m.sawTag || t.First
	m.sawSVG = m.sawSVG || t.Name == "svg"

	end, closed := m.readAttributes(nameEnd)
	scriptType := ""
	if t.Name == "script" {
		scriptType = t.keyword("type")
	}
	for !closed {
		m.rewriteTag(end)
		if rest := in.rest(); end == 0 && len(rest) > 0 && !betweenAttributes(rest[0]) {
			skipAttribute(in)
		}
		if !in.skipWhile(betweenAttributes) {
			return
		}
		t.First = false
		end, closed = m.readAttributes(0)
	}
	empty := bytes.HasSuffix(in.rest()[:end], []byte("/>"))
	m.rewriteTag(end)
	// HTML ignores the slash of a self-closing tag, except in SVG.
	ignoresSlash := !m.isXML && (!m.sawSVG || t.Name == "script")
	if !empty || ignoresSlash {
		m.content(t.Name, scriptType)
	}
}

// readAttributes reads as many attributes as the window holds.
func (m *markup) readAttributes(from int) (end int, closed bool) {
	for {
		end, closed = m.tag.parse(m.in.rest(), from)
		if closed || len(m.tag.attributes) == maxAttributes || !m.in.more() {
			return end, closed
		}
	}
}

// rewriteTag visits the attributes that were read, and moves the cursor to their end.
func (m *markup) rewriteTag(end int) {
	in, t := m.in, &m.tag
	if m.Tag != nil {
		m.Tag(t)
	}
	type edit struct {
		from, to int
		text     string
	}
	edits := make([]edit, 0, 4)
	if t.before != "" {
		edits = append(edits, edit{text: t.before})
		t.before = ""
	}
	for _, a := range t.attributes {
		if a.newName != "" {
			edits = append(edits, edit{a.name, a.nameEnd, a.newName})
			continue
		}
		syntax, kind := m.syntaxOf(in.rest()[a.name:a.nameEnd])
		if syntax == nil || a.value == a.valueEnd {
			continue
		}
		written := in.text(a.value, a.valueEnd)
		value := unescapeAttribute(written)
		if result := syntax(m, value, kind); result != value {
			edits = append(edits, edit{a.value, a.valueEnd, escapeAttribute(result, a.quote, m.isXML || value != written)})
			if kept := m.writtenCopy(a, written); kept != "" {
				edits = append(edits, edit{a.end(), a.end(), kept})
			}
		}
	}
	at := 0
	for _, e := range edits {
		in.skip(e.from - at)
		in.replace(e.to-e.from, e.text)
		at = e.to
	}
	in.skip(end - at)
}

// content walks the content of an element such as script or style, which is not markup. For other
// elements it does nothing.
func (m *markup) content(element, scriptType string) {
	scan := func() {}
	switch element {
	case "plaintext":
		m.in.skipAll()
		return
	case "title", "textarea", "xmp":
	case "style":
		scan = m.css
	case "script":
		switch {
		case scriptType == "importmap":
			scan = m.importMap
		case isJavaScript(scriptType):
			scan = m.script
		}
	default:
		return
	}
	m.in.within(element, scan)
}

// isJavaScript reports whether a script element with this type attribute is run as JavaScript.
func isJavaScript(scriptType string) bool {
	return scriptType == "" || scriptType == "module" || strings.Contains(scriptType, "javascript") ||
		strings.HasSuffix(scriptType, "ecmascript") || strings.HasSuffix(scriptType, "jscript")
}

// commonNames interns the usual tag names, which saves an allocation for most tags.
var commonNames = func() map[string]string {
	names := map[string]string{}
	for name := range strings.FieldsSeq(`area body br center dd div dl dt em font form frame h1 h2 h3 h4 head hr html
		img input li link meta ol option script small span strong style table tbody td th title tr ul`) {
		names[name] = name
	}
	return names
}()

func tagName(written []byte) string {
	name := make([]byte, 0, maxName)
	for _, c := range written {
		name = append(name, ascii.Lower(c))
	}
	if common, ok := commonNames[string(name)]; ok {
		return common
	}
	return string(name)
}
