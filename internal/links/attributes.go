package links

import (
	"strings"

	"revenant/index/urlkey"
	"revenant/internal/ascii"
	"revenant/internal/links/internal/script"
)

// A syntax is a way in which an attribute holds links. It visits the links in the value, and
// returns the new value.
type syntax func(m *markup, value string, kind Kind) string

// syntaxOf returns the syntax of an attribute of the current tag, and the kind of its links. The
// syntax is nil if the attribute holds no links.
func (m *markup) syntaxOf(written []byte) (syntax, Kind) {
	if len(written) > maxName {
		return nil, 0
	}
	name := make([]byte, 0, maxName)
	for _, c := range written {
		name = append(name, ascii.Lower(c))
	}
	element := m.tag.Name
	switch string(name) {
	case "href", "xlink:href":
		return m.hrefSyntax()
	case "src":
		if kind, ok := sourceKinds[element]; ok {
			return (*markup).url, kind
		}
	case "background", "lowsrc", "poster":
		return (*markup).url, Image
	case "dynsrc":
		return (*markup).url, Media
	case "srcset", "imagesrcset":
		return (*markup).srcset, Image
	case "action", "formaction":
		isControl := element == "input" || element == "button"
		return when(isControl || element == "form" || element == "isindex", (*markup).url), Form
	case "cite", "longdesc":
		return (*markup).url, Page
	case "manifest", "profile", "pluginspage", "pluginurl", "codebase":
		isPlugin := element == "embed" || element == "object" || element == "applet"
		return when(isPlugin || element == "html" || element == "head", (*markup).url), Hint
	case "ping":
		return (*markup).urls, Hint
	case "data":
		return when(element == "object", (*markup).url), Object
	case "archive", "code":
		return when(element == "applet" || element == "object" || element == "embed", (*markup).classes), Object
	case "value":
		return when(element == "param" && urlParameters[m.tag.keyword("name")], (*markup).url), Object
	case "content":
		return when(element == "meta" && m.tag.keyword("http-equiv") == "refresh", (*markup).metaRefresh), Refresh
	case "srcdoc":
		return when(element == "iframe", (*markup).document), Frame
	case "style", "fill", "stroke", "filter", "mask", "clip-path", "cursor", "marker-start", "marker-mid", "marker-end":
		return (*markup).style, Image
	}
	return when(m.Hooks != nil && ascii.HasPrefixFold(name, "on"), (*markup).handler), Script
}

// when returns s if the condition holds, and otherwise nil.
func when(condition bool, s syntax) syntax {
	if condition {
		return s
	}
	return nil
}

var sourceKinds = map[string]Kind{
	"img": Image, "image": Image, "input": Image, "script": Script,
	"frame": Frame, "iframe": Frame, "layer": Frame, "ilayer": Frame,
	"audio": Media, "video": Media, "source": Media, "track": Media, "bgsound": Media, "sound": Media,
	"embed": Object,
}

// urlParameters are the names of the param elements whose value is a URL.
var urlParameters = map[string]bool{"movie": true, "src": true, "url": true, "filename": true, "data": true}

func (m *markup) hrefSyntax() (syntax, Kind) {
	switch m.tag.Name {
	case "base":
		return (*markup).base, Base
	case "link":
		return (*markup).url, relationKind(m.tag.keyword("rel"), m.tag.keyword("as"))
	case "?xml-stylesheet":
		return (*markup).url, Style
	case "image", "use", "feimage":
		return (*markup).url, Image
	case "script":
		return (*markup).url, Script
	}
	return (*markup).url, Page
}

var preloadKinds = map[string]Kind{
	"style": Style, "script": Script, "image": Image, "font": Font, "audio": Media, "video": Media, "track": Media,
}

// relationKind returns the kind of a link element, given its rel and as attributes.
func relationKind(rel, as string) Kind {
	kind := Hint
	for word := range strings.FieldsSeq(rel) {
		switch word {
		case "stylesheet":
			return Style
		case "icon", "apple-touch-icon", "apple-touch-icon-precomposed", "mask-icon":
			return Image
		case "modulepreload":
			return Script
		case "preload":
			if preloaded, ok := preloadKinds[as]; ok {
				return preloaded
			}
		case "alternate", "next", "prev", "previous", "index", "contents", "start", "help":
			kind = Page
		}
	}
	return kind
}

// url visits a value that is one URL. A javascript: URL is walked as a script.
func (m *markup) url(value string, kind Kind) string {
	const scheme = "javascript:"
	if start := span(value, 0, isSpace); ascii.HasPrefixFold(value[start:], scheme) {
		start += len(scheme)
		return value[:start] + m.handler(value[start:], kind)
	}
	return m.link(value, kind)
}

// base visits the URL of a base element. Only the first base element changes the document's base.
func (m *markup) base(value string, kind Kind) string {
	result := m.link(value, kind)
	if url := urlkey.Resolve(m.Base, value); !m.sawBase && strings.Contains(url, "://") {
		m.Base = url
	}
	m.sawBase = true
	return result
}

func (m *markup) urls(value string, kind Kind) string { return m.list(value, spaces, kind) }

// list visits each URL in a value that holds several.
func (m *markup) list(value, separators string, kind Kind) string {
	var b strings.Builder
	for {
		end := strings.IndexAny(value, separators)
		if end < 0 {
			return b.String() + m.link(value, kind)
		}
		b.WriteString(m.link(value[:end], kind) + value[end:end+1])
		value = value[end+1:]
	}
}

// classes visits an applet's archives, or its class file if it has no archive. Both are relative to
// its codebase.
func (m *markup) classes(value string, kind Kind) string {
	archive := m.tag.Attribute("archive")
	isLoneClass := archive == "" && strings.HasSuffix(value, ".class")
	if value != archive && !isLoneClass {
		return value
	}
	page := m.Base
	if codebase := m.tag.Attribute("codebase"); codebase != "" {
		m.Base = urlkey.Resolve(page, strings.TrimSuffix(codebase, "/")+"/")
	}
	value = m.list(value, spaces+",", kind)
	m.Base = page
	return value
}

// srcset visits image candidates. A comma ends a URL only where a space or the end follows it.
func (m *markup) srcset(value string, kind Kind) string {
	var b strings.Builder
	for value != "" {
		start := span(value, 0, func(c byte) bool { return c == ',' || isSpace(c) })
		end := span(value, start, func(c byte) bool { return !isSpace(c) })
		url := strings.TrimRight(value[start:end], ",")
		if start+len(url) == end {
			end = span(value, end, func(c byte) bool { return c != ',' })
		}
		b.WriteString(value[:start] + m.link(url, kind) + value[start+len(url):end])
		value = value[end:]
	}
	return b.String()
}

func (m *markup) metaRefresh(value string, _ Kind) string { return m.refresh(value) }

// refresh visits the URL in a value such as "3; URL='next.html'".
func (w *walk) refresh(value string) string {
	start := span(value, 0, isSpace)
	start = span(value, start, func(c byte) bool { return ascii.IsDigit(c) || c == '.' })
	start = span(value, start, func(c byte) bool { return c == ';' || c == ',' || isSpace(c) })
	if ascii.HasPrefixFold(value[start:], "url") {
		if i := span(value, start+len("url"), isSpace); strings.HasPrefix(value[i:], "=") {
			start = span(value, i+1, isSpace)
		}
	}
	end := len(value)
	if start < end && (value[start] == '"' || value[start] == '\'') {
		quote := value[start]
		start++
		end = span(value, start, func(c byte) bool { return c != quote })
	}
	return value[:start] + w.link(value[start:end], Refresh) + value[end:]
}

func (m *markup) document(value string, _ Kind) string { return m.walkNested(value, (*walk).html) }

func (m *markup) style(value string, _ Kind) string {
	if !strings.Contains(value, "(") {
		return value
	}
	return m.walkNested(value, (*walk).css)
}

// handler walks the script in an event handler or a javascript: URL, if it could need a hook.
func (m *markup) handler(value string, _ Kind) string {
	if m.Hooks == nil || !script.MayNeedHooks([]byte(value)) {
		return value
	}
	return m.walkNested(value, (*walk).script)
}
