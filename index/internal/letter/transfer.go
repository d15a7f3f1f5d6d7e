package letter

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"io"
)

// Open returns the part's bytes without their transfer encoding. The standard decoders stop at
// the first flaw; these go on, and warn.
func (p *Part) Open() io.Reader {
	r := &partReader{lines: scanLines(p.body), escaped: p.letter.escaped}
	switch p.encoding {
	case "base64":
		r.decoder = &base64Decoder{letter: p.letter}
	case "quoted-printable":
		r.decoder = &quotedDecoder{}
	default:
		r.decoder = identity{}
	}
	return r
}

// A decoder appends what a line, or a piece of one, stands for. After the last it is given nil.
type decoder interface {
	decode(out, line []byte) []byte
}

type partReader struct {
	lines         *lineScanner
	decoder       decoder
	escaped, done bool
	buffer, ready []byte
}

func (r *partReader) Read(p []byte) (int, error) {
	for len(r.ready) == 0 {
		if r.lines.err != nil {
			return 0, r.lines.err
		}
		if r.done {
			return 0, io.EOF
		}
		for r.buffer = r.buffer[:0]; len(r.buffer) < min(len(p), 32<<10)+1 && !r.done; {
			r.buffer = r.decoder.decode(r.buffer, r.nextLine())
		}
		r.ready = r.buffer
	}
	n := copy(p, r.ready)
	r.ready = r.ready[n:]
	return n, nil
}

func (r *partReader) nextLine() []byte {
	if r.done = !r.lines.next(); r.done {
		return nil
	}
	line := r.lines.text
	if r.escaped && r.lines.begins && line[0] == '>' && bytes.HasPrefix(bytes.TrimLeft(line, ">"), separatorStart) {
		return line[1:]
	}
	return line
}

type identity struct{}

func (identity) decode(out, line []byte) []byte { return append(out, line...) }

type base64Decoder struct {
	letter  *Letter
	pending []byte
	flawed  bool
}

func (d *base64Decoder) decode(out, line []byte) []byte {
	for _, c := range line {
		switch {
		case 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '/' <= c && c <= '9' || c == '+':
			d.pending = append(d.pending, c)
		case c == '=':
			out = d.flush(out, len(d.pending))
		case c > ' ':
			d.flawed = true
		}
	}
	if line != nil {
		return d.flush(out, len(d.pending)&^3)
	}
	if out = d.flush(out, len(d.pending)); d.flawed {
		d.letter.Warn("a part's base64 is damaged, and what could be decoded was kept")
	}
	return out
}

func (d *base64Decoder) flush(out []byte, n int) []byte {
	out, err := base64.RawStdEncoding.AppendDecode(out, d.pending[:n])
	d.pending, d.flawed = append(d.pending[:0], d.pending[n:]...), d.flawed || err != nil
	return out
}

type quotedDecoder struct{ pending []byte }

func (d *quotedDecoder) decode(out, piece []byte) []byte {
	d.pending = append(d.pending, piece...)
	line := d.pending
	text, end := line[:int64(len(line))-lineEndLength(line)], line[int64(len(line))-lineEndLength(line):]
	var held []byte
	if len(end) > 0 || piece == nil {
		var soft bool
		if text, soft = bytes.CutSuffix(bytes.TrimRight(text, " \t"), []byte("=")); soft {
			end = nil
		}
	} else if at := bytes.LastIndexByte(text, '='); at >= 0 && at >= len(text)-2 {
		text, held = text[:at], text[at:]
	}
	out = append(appendUnquoted(out, text), end...)
	d.pending = append(d.pending[:0], held...)
	return out
}

// appendUnquoted keeps an equals sign that two hex digits do not follow.
func appendUnquoted(out, text []byte) []byte {
	for i := 0; i < len(text); i++ {
		if text[i] == '=' && i+2 < len(text) {
			if decoded, err := hex.AppendDecode(out, text[i+1:i+3]); err == nil {
				out, i = decoded, i+2
				continue
			}
		}
		out = append(out, text[i])
	}
	return out
}
