// Package clean takes out of a page what was not its author's: the additions of a web archive
// that it was recovered from, and the advertising that GeoCities or its mirror OoCities injected.
//
// It works on bytes, so it suits any charset that keeps ASCII as it is.
package clean

import (
	"io"
	"strings"

	"revenant/internal/mediatype"
)

// Options choose what is removed.
type Options struct {
	Wayback bool // the toolbar, injected scripts, /web/<date>/ prefixes, a stray header line
	Ads     bool // the advertising of GeoCities and OoCities
}

// Applies reports whether Reader could change a payload of this media type.
// GeoCities pages are known by their markup, since copies of them lie on many hosts.
func Applies(mime string, o Options) bool {
	switch syntaxOf(mime) {
	case markup:
		return o.Wayback || o.Ads
	case code:
		return o.Wayback
	}
	return false
}

// Reader returns the payload r without the additions that o names. It streams, and all other
// bytes pass unchanged.
func Reader(r io.Reader, mime string, o Options) io.Reader {
	if !Applies(mime, o) {
		return r
	}
	f := &filter{in: window{r: r}, wayback: o.Wayback, markup: syntaxOf(mime) == markup, previous: '\n'}
	f.ads = o.Ads && f.markup
	return f
}

const byteOrderMark = "\xef\xbb\xbf"

type syntax int

const (
	opaque syntax = iota
	markup
	code // style sheets and scripts
)

func syntaxOf(mime string) syntax {
	mime = mediatype.Of(mime)
	switch {
	case mediatype.IsPage(mime):
		return markup
	case mime == "text/css", strings.HasSuffix(mime, "javascript"), strings.HasSuffix(mime, "ecmascript"):
		return code
	}
	return opaque
}

// A filter removes additions from a stream. The only byte that it ever adds is a slash that a URL
// has lost. At each place where an addition could start, it asks the rules for the addition's
// length. The rules look ahead through the window, so the size of the reads does not affect the
// result.
type filter struct {
	in                   window
	wayback, ads, markup bool
	started              bool
	wrapped              bool // the opening of a script's wrapper was dropped, and its brace is still to come
	previous             byte // the last byte passed on
}

func (f *filter) Read(p []byte) (int, error) {
	if !f.started {
		// A preamble may follow a byte order mark, which stays.
		if passed := int(f.in.position); passed < len(byteOrderMark) && f.in.has(0, byteOrderMark[passed:]) {
			n := copy(p, byteOrderMark[passed:])
			f.in.drop(n)
			return n, nil
		}
		f.started = true
		f.dropPreamble()
	}
	n := 0
	for n < len(p) && (n == 0 || len(f.in.ahead) > 0) && f.in.fill(1) {
		run := f.plainRun(len(p) - n)
		if run == 0 {
			if cut := f.addition(); cut > 0 {
				f.in.drop(cut)
				continue
			}
			run = 1
		}
		n += copy(p[n:], f.in.ahead[:run])
		f.previous = p[n-1]
		f.in.drop(run)
	}
	if n > 0 || len(p) == 0 {
		return n, nil
	}
	return 0, f.in.err
}

// dropPreamble drops the additions that can only stand at the start of a payload.
func (f *filter) dropPreamble() {
	if f.wayback {
		f.in.drop(strayHeader(&f.in))
	}
	if f.wayback && !f.markup {
		cut := wrapperOpening(&f.in)
		f.wrapped = cut > 0
		f.in.drop(cut)
	}
	if f.ads {
		f.in.drop(leadingAdvert(&f.in))
	}
}

// mayStart marks the bytes that an addition can begin with.
var mayStart = [256]bool{'<': true, '/': true, '\\': true, 'h': true, 'H': true, '}': true, '.': true}

// plainRun counts the buffered bytes, up to limit, at which no addition can start.
func (f *filter) plainRun(limit int) int {
	ahead := f.in.ahead[:min(limit, len(f.in.ahead))]
	for i, c := range ahead {
		if !mayStart[c] {
			continue
		}
		previous := f.previous
		if i > 0 {
			previous = ahead[i-1]
		}
		if f.couldStart(previous, f.in.ahead[i:]) {
			return i
		}
	}
	return len(ahead)
}

// couldStart reports whether an addition could start at rest, judging only by its first two bytes
// and the byte before. When in doubt it reports true.
func (f *filter) couldStart(previous byte, rest []byte) bool {
	if len(rest) < 2 {
		return true
	}
	switch next := rest[1]; rest[0] {
	case '<':
		return f.markup && (strings.IndexByte("!sSlL", next) >= 0 || f.ads && strings.IndexByte("cCdDiInN", next) >= 0)
	case '}':
		return f.wrapped
	case '.':
		return f.wayback && next|0x20 == 'w'
	case 'h', 'H':
		return f.wayback && next|0x20 == 't' && opensURL(previous)
	default:
		return f.wayback && (next == '*' || opensURL(previous))
	}
}

// addition returns the length of the addition that starts here, or 0.
func (f *filter) addition() int {
	in := &f.in
	switch c := in.ahead[0]; {
	case c == '<':
		return f.markupAddition()
	case !f.wayback:
		return 0
	case c == '.':
		return stubSuffix(in)
	case c == '}':
		if f.wrapped && closesWrapper(in) {
			f.wrapped = false
			return 1
		}
		return 0
	case !f.markup && in.has(0, "/*"):
		return footer(in, 0, "/*", "*/")
	case opensURL(f.previous):
		return waybackPrefix(in)
	}
	return 0
}

func (f *filter) markupAddition() int {
	if f.markup && f.wayback {
		if cut := waybackMarkup(&f.in); cut > 0 {
			return cut
		}
	}
	if f.ads {
		return advert(&f.in)
	}
	return 0
}
