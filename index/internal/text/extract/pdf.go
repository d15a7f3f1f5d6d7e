package extract

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"unicode"
	"unicode/utf8"

	"github.com/ledongthuc/pdf"
)

// readPDF prints a title line and then the text, page by page. It runs in a process of its own.
func readPDF(content []byte, out io.Writer) error {
	content = tidyPDF(content)
	file, err := pdf.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return err
	}
	title := writer{limit: maxTitle}
	_ = guarded(func() { title.write([]byte(file.Trailer().Key("Info").Key("Title").Text())) }) // a title is optional
	if _, err := fmt.Fprintf(out, "%s\n", title.text); err != nil {
		return err
	}
	// The limit is a little higher than the caller's, so that it sees that the text was cut.
	r := pdfReader{out: out, text: writer{limit: MaxText + 1024}, fonts: map[string]*pdfFont{}}
	r.fail(guarded(func() { r.readTree(file.Trailer().Key("Root").Key("Pages"), pdf.Value{}, 0) }))
	if r.pages == 0 {
		r.fail(errors.New("it has no pages"))
	}
	return r.err
}

// tidyPDF removes what viewers forgive and the parser does not: bytes before the header or after
// the end, and a version that it does not know.
func tidyPDF(content []byte) []byte {
	if start := bytes.Index(content[:min(len(content), SniffLength)], []byte("%PDF-")); start >= 0 && start+9 < len(content) {
		content = content[start:]
		copy(content, "%PDF-1.7\n")
	}
	if end := bytes.LastIndex(content, []byte("%%EOF")); end >= 0 {
		content = content[:end+len("%%EOF")]
	}
	return content
}

// guarded turns the panics by which the parser reports damage into an error.
func guarded(read func()) (err error) {
	defer func() {
		if reason := recover(); reason != nil {
			err = fmt.Errorf("%v", reason)
		}
	}()
	read()
	return nil
}

type pdfReader struct {
	out     io.Writer
	text    writer
	printed int
	pages   int
	fonts   map[string]*pdfFont
	err     error // the first
}

const maxPDFDepth = 16

func (r *pdfReader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *pdfReader) readTree(node, resources pdf.Value, depth int) {
	if depth > maxPDFDepth {
		panic("its pages are nested too deeply")
	}
	if own := node.Key("Resources"); !own.IsNull() {
		resources = own
	}
	kids := node.Key("Kids")
	for i := 0; i < kids.Len() && !r.text.full; i++ {
		r.readTree(kids.Index(i), resources, depth+1)
	}
	if node.Key("Type").Name() != "Page" {
		return
	}
	r.pages++
	if err := guarded(func() { r.readContent(node.Key("Contents"), resources, 0) }); err != nil {
		r.fail(fmt.Errorf("page %d: %w", r.pages, err))
	}
	r.text.endBlock()
	_, err := r.out.Write(r.text.text[r.printed:])
	r.fail(err)
	r.printed = len(r.text.text)
}

// A pen follows where glyphs are put. A PDF seldom holds spaces: a word ends where there is a gap.
type pen struct {
	font                   *pdfFont
	size, spacing, leading float64
	line                   [6]float64 // the text matrix at the start of the line
	advance                float64    // along the line since then
	lastX, lastY           float64    // where the last glyph ended
}

func (p *pen) position() (x, y float64) {
	return p.line[4] + p.advance*p.line[0], p.line[5] + p.advance*p.line[1]
}

func (p *pen) move(dx, dy float64) {
	p.line[4] += dx*p.line[0] + dy*p.line[2]
	p.line[5] += dx*p.line[1] + dy*p.line[3]
	p.advance = 0
}

func (r *pdfReader) readContent(stream, resources pdf.Value, depth int) {
	if stream.IsNull() || depth > maxPDFDepth/4 {
		return
	}
	var p pen
	byName := map[string]*pdfFont{}
	pdf.Interpret(stream, func(stack *pdf.Stack, operator string) {
		var args [6]pdf.Value // the last first
		for i := 0; stack.Len() > 0; i++ {
			if arg := stack.Pop(); i < len(args) {
				args[i] = arg
			}
		}
		switch operator {
		case "Tf":
			name := args[1].Name()
			if byName[name] == nil {
				byName[name] = r.font(resources.Key("Font").Key(name))
			}
			p.font, p.size = byName[name], args[0].Float64()
		case "Do":
			if form := resources.Key("XObject").Key(args[0].Name()); form.Key("Subtype").Name() == "Form" {
				inner := form.Key("Resources")
				if inner.IsNull() {
					inner = resources
				}
				r.text.widen(wrap)
				r.readContent(form, inner, depth+1)
			}
		default:
			r.operate(&p, operator, &args)
		}
	})
}

func (r *pdfReader) operate(p *pen, operator string, args *[6]pdf.Value) {
	switch operator {
	case "BT":
		p.line, p.advance = [6]float64{1, 0, 0, 1, 0, 0}, 0
	case "Tm":
		for i := range p.line {
			p.line[i] = args[5-i].Float64()
		}
		p.advance = 0
	case "TD":
		p.leading = -args[0].Float64()
		fallthrough
	case "Td":
		p.move(args[1].Float64(), args[0].Float64())
	case "TL":
		p.leading = args[0].Float64()
	case "Tc":
		p.spacing = args[0].Float64()
	case "T*", "'", `"`:
		p.move(0, -p.leading)
		r.text.widen(wrap)
		r.show(p, args[0].RawString())
	case "Tj":
		r.show(p, args[0].RawString())
	case "TJ":
		for i := range args[0].Len() {
			item := args[0].Index(i)
			p.advance -= item.Float64() / 1000 * p.size
			r.show(p, item.RawString())
		}
	}
}

func (r *pdfReader) show(p *pen, codes string) {
	const wordGap, lineGap = 0.17, 3 // in units of the font's size
	if codes == "" || p.font == nil {
		return
	}
	if p.font.decode == nil {
		r.fail(errors.New("a font does not say which characters it shows"))
		return
	}
	x, y := p.position()
	em := math.Abs(p.size) * math.Hypot(p.line[0], p.line[1])
	if math.Abs(y-p.lastY) > lineGap*em {
		r.text.endBlock()
	} else if math.Hypot(x-p.lastX, y-p.lastY) > wordGap*em {
		r.text.widen(wrap)
	}
	shown := []byte(p.font.decode(codes))
	if math.Abs(y-p.lastY) > em/2 {
		r.mendHyphenation(shown)
	}
	r.text.write(shown)
	width, glyphs := p.font.measure(codes)
	p.advance += width/1000*p.size + float64(glyphs)*p.spacing
	p.lastX, p.lastY = p.position()
}

// mendHyphenation joins a word that was broken at the end of a line.
func (r *pdfReader) mendHyphenation(nextLine []byte) {
	line, hyphenated := bytes.CutSuffix(r.text.text, []byte("-"))
	before, _ := utf8.DecodeLastRune(line)
	after, _ := utf8.DecodeRune(nextLine)
	if hyphenated && r.text.gap != block && unicode.IsLower(before) && unicode.IsLower(after) {
		r.text.text, r.text.gap = line, noGap
	}
}
