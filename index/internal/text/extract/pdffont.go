package extract

import (
	"encoding/hex"
	"io"
	"regexp"
	"strings"
	"unicode/utf16"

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
	codeLength   int                       // bytes in one code
	widths       map[int]float64           // in thousandths of the font's size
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

// font returns the font that a PDF dictionary describes. Each font is read once, however many pages use
// it.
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

// fontDecoder returns a function that turns a font's codes into text, or nil if the font does not say how.
func fontDecoder(v pdf.Value) func(string) string {
	name := v.Key("Encoding").Name()
	codeLength := 1
	if v.Key("Subtype").Name() == "Type0" {
		for _, cmap := range predefinedCMaps {
			if strings.Contains(name, cmap.part) {
				return func(codes string) string {
					text, _ := cmap.encoding.NewDecoder().String(codes) // A decoder replaces bad bytes, and never fails.
					return text
				}
			}
		}
		if v.Key("ToUnicode").IsNull() {
			return nil
		}
		codeLength = 2
	}
	// The parser ignores a font's ToUnicode table if the font also has an encoding, so the table is read here.
	known := readToUnicode(v.Key("ToUnicode"))
	fallback := func(string) string { return " " }
	if codeLength == 1 {
		fallback = (&pdf.Font{V: v}).Encoder().Decode
	}
	return func(codes string) string {
		var text strings.Builder
		for ; len(codes) >= codeLength; codes = codes[codeLength:] {
			code := number(codes[:codeLength])
			if _, ok := known[code]; !ok {
				known[code] = fallback(codes[:codeLength])
			}
			text.WriteString(known[code])
		}
		return text.String()
	}
}

// number reads a big-endian code.
func number(code string) (n int) {
	for i := range min(len(code), 3) {
		n = n<<8 | int(code[i])
	}
	return n
}

var (
	cmapSection = regexp.MustCompile(`(?s)beginbf(char|range)(.*?)endbf`)
	cmapOperand = regexp.MustCompile(`<[^>]*>|\[[^\]]*\]`)
	cmapString  = regexp.MustCompile(`<[^>]*>`)
)

// readToUnicode reads a CMap, whose entries are `<code> <text>`, `<first> <last> <text>` and
// `<first> <last> [<text> <text>]`.
func readToUnicode(stream pdf.Value) map[int]string {
	table := map[int]string{}
	source, _ := io.ReadAll(io.LimitReader(stream.Reader(), MaxMarkup)) // a font need not have one
	for _, section := range cmapSection.FindAllStringSubmatch(string(source), -1) {
		operands := cmapOperand.FindAllString(section[2], -1)
		size := 3
		if section[1] == "char" {
			size = 2
		}
		for ; len(operands) >= size; operands = operands[size:] {
			first, last := number(unhex(operands[0])), min(number(unhex(operands[size-2])), 0xffff)
			texts := cmapString.FindAllString(operands[size-1], -1)
			for i := 0; i <= last-first && len(texts) > 0; i++ {
				listed := min(i, len(texts)-1)
				table[first+i] = fromUTF16(unhex(texts[listed]), i-listed)
			}
		}
	}
	return table
}

func unhex(operand string) string {
	digits := strings.Join(strings.Fields(strings.Trim(operand, "<>")), "")
	raw, _ := hex.DecodeString(digits) // It returns the part before any bad digit.
	return string(raw)
}

// fromUTF16 decodes big-endian text after adding a step to its last unit.
func fromUTF16(raw string, step int) string {
	var units []uint16
	for ; len(raw) >= 2; raw = raw[2:] {
		units = append(units, uint16(number(raw[:2])))
	}
	if len(units) > 0 {
		units[len(units)-1] += uint16(step)
	}
	return string(utf16.Decode(units))
}

func (f *pdfFont) readWidths(first int, widths pdf.Value, scale float64) {
	for i := range widths.Len() {
		f.widths[first+i] = scale * widths.Index(i).Float64()
	}
}

// readCompositeWidths reads a W array, whose entries are `first [w w w]` or `first last w`.
func (f *pdfFont) readCompositeWidths(descendant pdf.Value) {
	f.codeLength = 2
	f.defaultWidth = 1000
	if width := descendant.Key("DW"); !width.IsNull() {
		f.defaultWidth = width.Float64()
	}
	w := descendant.Key("W")
	for i := 0; i+1 < w.Len(); i += 2 {
		first := int(w.Index(i).Int64())
		second := w.Index(i + 1)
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

// measure returns the width of a string, in thousandths of the font's size, and its number of glyphs.
func (f *pdfFont) measure(codes string) (width float64, glyphs int) {
	for ; len(codes) >= f.codeLength; codes = codes[f.codeLength:] {
		w, ok := f.widths[number(codes[:f.codeLength])]
		if !ok {
			w = f.defaultWidth
		}
		width += w
		glyphs++
	}
	return width, glyphs
}
