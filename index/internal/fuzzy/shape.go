package fuzzy

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"revenant/index/urlkey"
	"revenant/internal/ascii"
)

// A shape is what a value looks like. A name alone never makes a value one that changes, apart from
// the usual cache busters. But a name can rule that out, or settle what a shape leaves open.
type shape int

const (
	stable shape = iota

	// These never choose a page.
	cacheBuster
	ruled             // a site rule ignores it
	session           // a token whose name or place says that it is a session id
	generatedCallback // such as jQuery171_1256040000001

	// These may choose a page, so Match weighs them.
	callback // another name of a function
	token    // a long run of letters and digits: a session id, or a hash
	fineClock
	coarseClock // in whole seconds, as many ids and dates are too
	random
	opaque // a long number, or a folder named by a token; only the archive can show that it does not matter
)

func (v value) isCertain() bool  { return v.shape <= generatedCallback }
func (v value) isCallback() bool { return v.shape == generatedCallback || v.shape == callback }
func (v value) isClock() bool    { return v.shape == fineClock || v.shape == coarseClock }

// reason names the shape for the header Revenant-Matched.
func (v value) reason() string {
	switch {
	case v.isCallback():
		return "callback"
	case v.isClock():
		return "clock"
	case v.shape == cacheBuster:
		return "query"
	case v.shape == ruled:
		return "rule"
	case v.shape == session, v.shape == token:
		return "session"
	}
	return "random"
}

func valueOf(argument string) value {
	name, text, hasName := strings.Cut(argument, "=")
	if !hasName {
		return value{text: name, shape: shapeOf("", name)}
	}
	return value{name: name, text: text, shape: shapeOf(name, text)}
}

var (
	functionName  = regexp.MustCompile(`^[a-z_$][\w$]*(?:\.[a-z_$][\w$]*)*$`)
	generatedName = regexp.MustCompile(`^(?:[\w$.]*(?:jquery|jsonp|callback|cb)[\w$.]*\d{6}\w*|__jp\d+|angular\.callbacks\._\w+)$`)
	clockedName   = regexp.MustCompile(`\d{13}`)
	uuid          = regexp.MustCompile(`^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
)

// shortestValue is the length of the shortest random number that is taken for one.
const shortestValue = 5

func shapeOf(name, text string) shape {
	namesCallback := containsAny(name, "callback", "jsonp") && !containsAny(name, "url", "uri") || name == "cb" && urlkey.IsWord(text)
	switch {
	case len(text) < shortestValue && !namesCallback:
		return stable
	case isSessionID(name, text):
		return session
	case choosesPage(name):
		return stable
	}
	if numeric := numericShape(name, text); numeric != stable {
		return numeric
	}
	switch {
	case isToken(text) && isOnly(text, ascii.IsHex):
		return token
	case generatedName.MatchString(text) && functionName.MatchString(text):
		return generatedCallback
	case namesCallback && functionName.MatchString(text):
		return callback
	case isToken(text):
		return token
	case len(text) > 13 && clockedName.MatchString(text) && functionName.MatchString(text):
		return callback
	}
	return stable
}

func numericShape(name, text string) shape {
	if _, clock := timeOf(text); clock != stable {
		return clock
	}
	digits, isFraction := strings.CutPrefix(text, "0.")
	switch {
	case !isOnly(digits, ascii.IsDigit):
		return stable
	case isFraction && len(digits) >= 8, suggestsRandom(name):
		return random
	case !isFraction && len(digits) >= 9:
		return opaque
	}
	return stable
}

// The times that a clock of the web can have shown, from 1995 to 2100.
const earliestClock, latestClock = 788_918_400, 4_102_444_800

// timeOf reads a Unix time in seconds, milliseconds or microseconds, or a time in RFC 3339.
func timeOf(text string) (time.Time, shape) {
	if len(text) < 9 || !ascii.IsDigit(text[0]) {
		return time.Time{}, stable
	}
	if text[4] == '-' {
		t, err := time.Parse(time.RFC3339, strings.ToUpper(text))
		if err != nil {
			return time.Time{}, stable
		}
		return t, coarseClock
	}
	whole, fraction, hasFraction := strings.Cut(text, ".")
	number, err := strconv.ParseInt(whole, 10, 64)
	if err != nil || hasFraction && !isOnly(fraction, ascii.IsDigit) {
		return time.Time{}, stable
	}
	for _, perSecond := range []int64{1, 1e3, 1e6} {
		seconds := number / perSecond
		switch {
		case seconds < earliestClock || seconds > latestClock:
		case perSecond == 1 && !hasFraction:
			return time.Unix(seconds, 0), coarseClock
		default:
			return time.Unix(seconds, 0), fineClock
		}
	}
	return time.Time{}, stable
}

// isToken reports whether a text is a UUID, or 16 or more letters and digits that are well mixed.
func isToken(text string) bool {
	if len(text) < 16 {
		return false
	}
	changes := 0 // between a letter and a digit
	for i := range len(text) {
		if !ascii.IsDigit(text[i]) && !ascii.IsLetter(text[i]) {
			return len(text) == 36 && uuid.MatchString(text)
		}
		if i > 0 && ascii.IsDigit(text[i]) != ascii.IsDigit(text[i-1]) {
			changes++
		}
	}
	return changes >= 3 || len(text) == 32 && isOnly(text, ascii.IsHex)
}

// isSessionID reports whether an argument is named for a session and holds a token, to which a
// cluster may have added the name of a node.
func isSessionID(name, text string) bool {
	if end := strings.IndexAny(text, ".!:"); end >= 0 {
		text = text[:end]
	}
	switch {
	case name == "s": // vBulletin and Invision
		return len(text) == 32 && isToken(text)
	case containsAny(name, "sessid", "sessionid", "session_id"):
		return len(text) >= 16
	}
	return isSessionWord(name) && isToken(text)
}

// notSessions end in "sid" only because the word before "id" ends in "s".
var notSessions = strings.Fields("newsid classid goodsid statusid addressid businessid processid seriesid accessid")

func isSessionWord(name string) bool {
	endsInSID := strings.HasSuffix(name, "sid") && !slices.Contains(notSessions, name)
	return endsInSID || name == "zenid" || containsAny(name, "sess", "csrf", "xsrf", "nonce")
}

var (
	choosingWords = strings.Fields(`md5 sha sha1 sha256 digest checksum crc etag h rev revision commit tree blob version
		q query search term to at on day offset cursor marker page p no num number code ref url src path name
		file doc document img image photo pic video post thread topic msg message article story item product order user
		account album event ticket lat lon lng latitude longitude`)
	choosingStarts = strings.Fields("start end begin from since until before after min max last first older newer created updated modified")
	choosingEnds   = strings.Fields("id ids hash key date md5")
	// pagingNames say how a page is shown, and not which one it is.
	pagingNames = strings.Fields("page p start offset limit count size w h width height v ver version lang format __wb_method")
)

// choosesPage reports whether an argument's name says that it chooses what is shown, whatever its value.
func choosesPage(name string) bool {
	for word := range strings.FieldsFuncSeq(name, func(c rune) bool { return strings.ContainsRune("_-.[]", c) }) {
		if slices.Contains(choosingWords, word) ||
			slices.ContainsFunc(choosingStarts, func(start string) bool { return strings.HasPrefix(word, start) }) ||
			slices.ContainsFunc(choosingEnds, func(end string) bool { return strings.HasSuffix(word, end) }) {
			return true
		}
	}
	return false
}

// identifies reports whether a stable argument seems to say which page is wanted.
func identifies(v value) bool {
	return v.name != "" && !slices.Contains(pagingNames, v.name) && (isOnly(v.text, ascii.IsDigit) || choosesPage(v.name))
}

func suggestsRandom(name string) bool {
	return name == "r" || name == "ord" || strings.HasPrefix(name, "rand") || containsAny(name, "rnd", "bust", "cache", "nonce")
}

func suggestsClock(name string) bool {
	return len(name) <= 2 || suggestsRandom(name) || containsAny(name, "time", "stamp", "now")
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func isOnly(text string, class func(byte) bool) bool {
	for i := range len(text) {
		if !class(text[i]) {
			return false
		}
	}
	return text != ""
}
