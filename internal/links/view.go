package links

// A viewer appends to view one byte for each code unit in raw: the unit itself where it is an
// ASCII character, and a high byte where it is not. Scanners read the view, and so need to know
// nothing of charsets, while the raw bytes are what is written.
type viewer func(view, raw []byte) []byte

const notASCII = 0x80

// viewerFor returns the viewer for a charset, and the width of its code unit in bytes. The viewer
// is nil if scanners can read the raw bytes directly.
func viewerFor(label string) (v viewer, width int) {
	switch label {
	case "utf-16le":
		return viewUTF16(0, 1), 2
	case "utf-16be":
		return viewUTF16(1, 0), 2
	case "iso-2022-jp":
		return viewISO2022JP(), 1
	case "shift_jis":
		return viewDoubleByte(func(c byte) bool { return 0x81 <= c && c <= 0x9f || 0xe0 <= c && c <= 0xfc }), 1
	case "gbk", "gb18030", "big5":
		return viewDoubleByte(func(c byte) bool { return 0x81 <= c && c <= 0xfe }), 1
	}
	return nil, 1
}

func viewUTF16(low, high int) viewer {
	return func(view, raw []byte) []byte {
		for ; len(raw) >= 2; raw = raw[2:] {
			if raw[high] == 0 {
				view = append(view, raw[low])
			} else {
				view = append(view, notASCII)
			}
		}
		return view
	}
}

// viewDoubleByte hides trail bytes, which may look like a backslash or a brace.
func viewDoubleByte(isLead func(byte) bool) viewer {
	var leads [256]bool
	for c := notASCII; c < len(leads); c++ {
		leads[c] = isLead(byte(c))
	}
	afterLead := false
	return func(view, raw []byte) []byte {
		start := len(view)
		trail := afterLead
		view = append(view, raw...)
		for i, c := range raw {
			if trail && c >= 0x40 {
				view[start+i] = notASCII
			}
			trail = !trail && leads[c]
		}
		afterLead = trail
		return view
	}
}

// viewISO2022JP hides escape sequences and the text between them, which may look like any markup.
func viewISO2022JP() viewer {
	const escape = 0x1b
	var previous byte // of the escape sequence being read; 0 outside one
	shifted := false
	return func(view, raw []byte) []byte {
		for _, c := range raw {
			switch {
			case c == escape, previous == escape && (c == '$' || c == '('):
				previous = c
				c = notASCII
			case previous == '$' || previous == '(':
				shifted = previous == '$' || c == 'I'
				previous = 0
				c = notASCII
			case c == '\n':
				previous = 0
				shifted = false
			case shifted:
				previous = 0
				c = notASCII
			default:
				previous = 0
			}
			view = append(view, c)
		}
		return view
	}
}
