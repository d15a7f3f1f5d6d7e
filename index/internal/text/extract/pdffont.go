package extract

import (
	"strings"

	"github.com/ledongthuc/pdf"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
)

// A pdfFont turns a string's codes into characters and widths.
type pdfFont struct {
	decode       func(codes string) string // nil if the codes are only numbers of glyphs
	codeLength   int
	widths       map[int]float64 // in thousandths of the font's size
	defaultWidth float64
}

// predefinedCMaps gives the charset of a font's encoding by a part of its name. The first match counts.
var predefinedCMaps = []struct {
	part     string
	encoding encoding.Encoding
}{
	{"UCS2", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
	{"UTF16", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
	{"RKSJ", japanese.ShiftJIS}, {"GB", simplifiedchinese.GB18030}, {"KSC", korean.EUCKR},
	{"B5", traditionalchinese.Big5}, {"EUC", japanese.EUCJP},
}

// font reads a font's dictionary once for all the pages that use it.
func (r *pdfReader) font(v pdf.Value) *pdfFont {
	identity := v.String()
	if r.fonts[identity] != nil {
		return r.fonts[identity]
	}
	f := &pdfFont{decode: fontDecoder(v), codeLength: 1, widths: map[int]float64{}, defaultWidth: 500}
	if v.Key("Subtype").Name() == "Type0" {
		f.readCompositeWidths(v.Key("DescendantFonts").Index(0))
	} else {
		scale := 1.0
		if matrix := v.Key("FontMatrix"); matrix.Len() > 0 {
			scale = 1000 * matrix.Index(0).Float64()
		}
		f.readWidths(int(v.Key("FirstChar").Int64()), v.Key("Widths"), scale)
	}
	r.fonts[identity] = f
	return f
}

func fontDecoder(v pdf.Value) func(string) string {
	name := v.Key("Encoding").Name()
	codeLength := 1
	if v.Key("Subtype").Name() == "Type0" {
		for _, cmap := range predefinedCMaps {
			if strings.Contains(name, cmap.part) {
				return func(codes string) string {
					text, _ := cmap.encoding.NewDecoder().String(codes) // decoders replace, never fail
					return text
				}
			}
		}
		if name != "Identity-H" || v.Key("ToUnicode").IsNull() {
			return nil
		}
		codeLength = 2
	}
	// The parser searches its tables anew for each code.
	encoder, known := (&pdf.Font{V: v}).Encoder(), map[string]string{}
	return func(codes string) string {
		var text strings.Builder
		for ; len(codes) >= codeLength; codes = codes[codeLength:] {
			code := codes[:codeLength]
			if _, ok := known[code]; !ok {
				known[code] = encoder.Decode(code)
			}
			text.WriteString(known[code])
		}
		return text.String()
	}
}

func (f *pdfFont) readWidths(first int, widths pdf.Value, scale float64) {
	for i := range widths.Len() {
		f.widths[first+i] = scale * widths.Index(i).Float64()
	}
}

// readCompositeWidths reads a W array, whose entries are `first [w w w]` or `first last w`.
func (f *pdfFont) readCompositeWidths(descendant pdf.Value) {
	f.codeLength, f.defaultWidth = 2, 1000
	if width := descendant.Key("DW"); !width.IsNull() {
		f.defaultWidth = width.Float64()
	}
	w := descendant.Key("W")
	for i := 0; i+1 < w.Len(); i += 2 {
		first, second := int(w.Index(i).Int64()), w.Index(i+1)
		if second.Kind() == pdf.Array {
			f.readWidths(first, second, 1)
			continue
		}
		width := w.Index(i + 2).Float64()
		for code := max(first, 0); code <= min(int(second.Int64()), 0xffff); code++ {
			f.widths[code] = width
		}
		i++
	}
}

func (f *pdfFont) measure(codes string) (width float64, glyphs int) {
	for ; len(codes) >= f.codeLength; codes = codes[f.codeLength:] {
		code := int(codes[0])
		if f.codeLength == 2 {
			code = code<<8 | int(codes[1])
		}
		w, ok := f.widths[code]
		if !ok {
			w = f.defaultWidth
		}
		width += w
		glyphs++
	}
	return width, glyphs
}
