// Package trap recognises, by their shape, the endless families of URLs in which crawlers get
// caught: calendars, session ids, sorted listings and folders nested in themselves.
package trap

import (
	"slices"
	"strings"
)

// A Shape is what the URLs of a family share. The zero Shape belongs to no family.
type Shape struct {
	// Pattern is a URL key with * for each part that varies.
	Pattern string
	// Reason names the kind of trap. Without one the family may be finite, like the threads
	// of a forum, and only its size can make it suspect.
	Reason string
}

// Root returns the key of the script or folder that the family lies under.
func (s Shape) Root() string {
	root, _, _ := strings.Cut(s.Pattern, "?")
	return strings.TrimSuffix(root, "/*")
}

// RootURL returns Root as a URL, spelled as it is in url, which must belong to the family.
func (s Shape) RootURL(url string) string {
	url, _, _ = strings.Cut(url, "?")
	if strings.Contains(s.Pattern, "?") {
		return url
	}
	const beforePath = 3 // the scheme, the empty part between the two slashes, and the host
	parts := strings.Split(url, "/")
	return strings.Join(parts[:min(len(parts), beforePath+strings.Count(s.Root(), "/"))], "/")
}

// PatternURL returns Pattern as a URL, with its root spelled as it is in url, which must belong to the
// family.
func (s Shape) PatternURL(url string) string { return s.RootURL(url) + s.Pattern[len(s.Root()):] }

// The kinds of trap.
const (
	Calendar = "calendar"
	Session  = "session id"
	Sorting  = "sorted listing"
	Nesting  = "repeated folders"
)

var (
	calendarNames    = strings.Fields("calendar calender kalender koyomi schedule")
	calendarScripts  = strings.Fields("cal sche")
	dateArguments    = strings.Fields("year month mon week yr ym ymd yy mm yyyy nen tsuki")
	sessionArguments = strings.Fields("sid sess sessid session sessionid session_id phpsessid jsessionid oscsid zenid")
)

// Of returns the shape of a URL key.
func Of(key string) Shape {
	path, query, _ := strings.Cut(key, "?")
	start := strings.IndexByte(path, '/') + 1
	if start == 0 {
		return Shape{}
	}
	segments := strings.Split(path[start:], "/")
	if folder := repeated(segments); folder >= 0 {
		return Shape{path[:start] + strings.Join(segments[:folder+1], "/") + "/*", Nesting}
	}
	if calendar := slices.IndexFunc(segments, isCalendar); calendar >= 0 {
		varying := slices.IndexFunc(segments[calendar+1:], hasDigit)
		switch {
		case query != "":
			return Shape{path + "?*", Calendar}
		case varying >= 0:
			return Shape{path[:start] + strings.Join(segments[:calendar+1+varying], "/") + "/*", Calendar}
		}
	}
	if query == "" {
		return Shape{}
	}
	return ofQuery(path, query)
}

// ofQuery returns the shape of a key that has a query. Arguments whose values contain digits, and
// session ids, are taken to vary.
func ofQuery(path, query string) Shape {
	if isSortOrder(query) {
		return Shape{path + "?*", Sorting}
	}
	arguments := strings.FieldsFunc(query, func(r rune) bool { return r == '&' || r == ';' })
	var reason string
	var varies, hasY, hasM bool
	for i, argument := range arguments {
		name, value, named := strings.Cut(argument, "=")
		switch {
		case !named && hasDigit(name):
			arguments[i] = "*"
			varies = true
			continue
		case slices.Contains(sessionArguments, name) && len(value) >= 8:
			reason = Session
		case !hasDigit(value):
			continue
		case slices.Contains(dateArguments, name):
			reason = Calendar
		}
		hasY = hasY || name == "y"
		hasM = hasM || name == "m"
		arguments[i] = name + "=*"
		varies = true
	}
	if !varies {
		return Shape{}
	}
	if hasY && hasM {
		reason = Calendar
	}
	return Shape{path + "?" + strings.Join(slices.Compact(arguments), "&"), reason}
}

// repeated returns the index of the first folder that occurs three times, or -1.
func repeated(segments []string) int {
	const longest = 64
	segments = segments[:min(len(segments), longest)]
	for i, folder := range segments {
		count := 0
		for _, other := range segments[i:] {
			if other == folder {
				count++
			}
		}
		if count >= 3 && strings.Trim(folder, "0123456789") != "" { // dates and hashed folders repeat digits
			return i
		}
	}
	return -1
}

func isCalendar(segment string) bool {
	name, extension, _ := strings.Cut(segment, ".")
	if extension != "" && slices.Contains(calendarScripts, name) {
		return true
	}
	return slices.ContainsFunc(calendarNames, func(word string) bool { return strings.Contains(name, word) })
}

// isSortOrder recognises the column links of Apache's listings: ?N=D and ?C=M;O=A.
func isSortOrder(query string) bool {
	switch len(query) {
	case len("n=d"):
		return strings.ContainsAny(query[:1], "nmsd") && (query[1:] == "=a" || query[1:] == "=d")
	case len("c=m;o=a"):
		return strings.HasPrefix(query, "c=") && query[4:6] == "o="
	}
	return false
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }
