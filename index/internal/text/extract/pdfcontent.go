package extract

import (
	"bytes"
	"errors"
	"math"
	"unicode"
	"unicode/utf8"

	"github.com/ledongthuc/pdf"
)

// A textState tracks where on the page the next glyph goes. A PDF seldom holds space characters, so the
// end of a word has to be found from the gap between two glyphs.
type textState struct {
	font                   *pdfFont
	size, spacing, leading float64
	line                   [6]float64 // the text matrix at the start of the line
	advance                float64    // the distance moved along the line since its start
	lastX, lastY           float64    // where the last glyph ended
}

func (p *textState) position() (x, y float64) {
	return p.line[4] + p.advance*p.line[0], p.line[5] + p.advance*p.line[1]
}

func (p *textState) move(dx, dy float64) {
	p.line[4] += dx*p.line[0] + dy*p.line[2]
	p.line[5] += dx*p.line[1] + dy*p.line[3]
	p.advance = 0
}

// readContent reads the content stream of a page, or of a form that the page includes.
func (r *pdfReader) readContent(stream, resources pdf.Value, depth int) {
	if stream.IsNull() || depth > maxPDFDepth/4 {
		return
	}
	var p textState
	byName := map[string]*pdfFont{}
	pdf.Interpret(stream, func(stack *pdf.Stack, operator string) {
		var args [6]pdf.Value // args[0] is the last operand.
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
			p.font = byName[name]
			p.size = args[0].Float64()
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

// operate carries out a PDF operator that positions or shows text.
func (r *pdfReader) operate(p *textState, operator string, args *[6]pdf.Value) {
	switch operator {
	case "BT":
		p.line = [6]float64{1, 0, 0, 1, 0, 0}
		p.advance = 0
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

// show writes the text of a string, with a space or a line end before it if it stands apart from the last
// one.
func (r *pdfReader) show(p *textState, codes string) {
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
		r.joinHyphenated(shown)
	}
	r.text.write(shown)
	width, glyphs := p.font.measure(codes)
	p.advance += width/1000*p.size + float64(glyphs)*p.spacing
	p.lastX, p.lastY = p.position()
}

// joinHyphenated removes the hyphen from a word that was broken at the end of a line.
func (r *pdfReader) joinHyphenated(nextLine []byte) {
	line, hyphenated := bytes.CutSuffix(r.text.text, []byte("-"))
	before, _ := utf8.DecodeLastRune(line)
	after, _ := utf8.DecodeRune(nextLine)
	if hyphenated && r.text.gap != block && unicode.IsLower(before) && unicode.IsLower(after) {
		r.text.text = line
		r.text.gap = noGap
	}
}
