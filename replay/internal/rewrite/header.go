package rewrite

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"revenant/index/urlkey"
	"revenant/index/warc"
	"revenant/internal/links"
	"revenant/replay/internal/address"
)

// originalPrefix goes before the name of a header that is shown but must have no effect.
const originalPrefix = "X-Archive-Orig-"

// framingHeaders described the archived connection, and say nothing of this one, so they are
// dropped.
var framingHeaders = nameSet(`Connection Content-Encoding Content-Length Content-Range Accept-Ranges Keep-Alive
	Proxy-Connection TE Trailer Transfer-Encoding Upgrade`)

// disabledHeaders are sent under originalPrefix. They would lead a browser to the live web, stop a
// page from loading, have an effect after the visit, or be mistaken for this server's own.
var disabledHeaders = nameSet(`Alt-Svc Alternate-Protocol Strict-Transport-Security Public-Key-Pins
	Public-Key-Pins-Report-Only Expect-CT Report-To Reporting-Endpoints NEL Speculation-Rules SourceMap X-SourceMap
	Content-Security-Policy Content-Security-Policy-Report-Only X-Content-Security-Policy X-WebKit-CSP
	Integrity-Policy Integrity-Policy-Report-Only X-Frame-Options X-XSS-Protection Permissions-Policy Feature-Policy
	Document-Policy Referrer-Policy Origin-Agent-Cluster Timing-Allow-Origin Clear-Site-Data Service-Worker-Allowed
	Accept-CH Critical-CH Use-As-Dictionary Set-Cookie2 WWW-Authenticate Proxy-Authenticate Content-Base
	Age Cache-Control Date ETag Expires Pragma Vary Memento-Datetime Content-MD5 Digest Content-Digest Repr-Digest
	X-Sendfile Surrogate-Control CDN-Cache-Control Cloudflare-CDN-Cache-Control`)

var disabledPrefixes = [...]string{"Access-Control-", "Cross-Origin-", "X-Accel-", "Revenant-"}

func nameSet(names string) map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		set[http.CanonicalHeaderKey(name)] = true
	}
	return set
}

func isDisabled(name string) bool {
	for _, prefix := range disabledPrefixes {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return disabledHeaders[name]
}

// Header returns the headers to send in place of the archived ones. Framing headers are left out.
// Those that would harm replay, including caching and CORS, get X-Archive-Orig- names. URLs in
// headers are rewritten, except through the proxy.
func Header(archived []warc.Field, p Page) http.Header {
	header := make(http.Header, len(archived)+8)
	for _, field := range archived {
		name := http.CanonicalHeaderKey(field.Name)
		value := field.Value
		switch {
		case framingHeaders[name]:
			continue
		case isDisabled(name), name == "Set-Cookie" && p.Visit.Way == address.Path:
			name = originalPrefix + name
		case name == "Set-Cookie":
			value = p.Cookie(value)
		case (name == "Location" || name == "Content-Disposition") && header[name] != nil:
			name = originalPrefix + name // Browsers refuse a response that has two of these.
		case p.Visit.Way == address.Proxy:
		case name == "Location", name == "Content-Location":
			value = p.location(value, p.Modifier)
		case name == "Refresh":
			value = links.Walker{Base: p.URL, Visit: p.rewriteLink, Ignores: p.staysInArchive}.Refresh(value)
		case name == "Link":
			value = p.linkHeader(value)
		}
		header[name] = append(header[name], value)
	}
	return header
}

// FitHeader leaves out X-Archive-Orig- fields, the longest first, until a header takes no more than
// some bytes or has none of them left.
func FitHeader(header http.Header, limit int) {
	total := 0
	for name, values := range header {
		total += fieldSize(name, values)
	}
	if total <= limit {
		return
	}
	longestFirst := func(a, b string) int { return fieldSize(b, header[b]) - fieldSize(a, header[a]) }
	names := slices.Sorted(maps.Keys(header))
	slices.SortStableFunc(names, longestFirst)
	for _, name := range names {
		if total > limit && strings.HasPrefix(name, originalPrefix) {
			total -= fieldSize(name, header[name])
			delete(header, name)
		}
	}
}

// fieldSize returns the bytes that a field takes in HTTP/1.
func fieldSize(name string, values []string) int {
	size := 0
	for _, value := range values {
		size += len(name) + len(": \r\n") + len(value)
	}
	return size
}

// location returns the address in the archive for a URL in a header.
func (p *Page) location(ref, modifier string) string {
	return p.Visit.Address(address.Escape(urlkey.Resolve(p.URL, ref)), modifier)
}

// linkHeader rewrites each <URL> that is not inside a quoted parameter.
func (p *Page) linkHeader(value string) string {
	var b strings.Builder
	quoted := false
	for i := 0; i < len(value); i++ {
		b.WriteByte(value[i])
		switch c := value[i]; {
		case c == '"':
			quoted = !quoted
		case c == '\\' && quoted && i+1 < len(value):
			i++
			b.WriteByte(value[i])
		case c == '<' && !quoted:
			ref, _, _ := strings.Cut(value[i+1:], ">")
			b.WriteString(p.location(ref, ""))
			i += len(ref)
		}
	}
	return b.String()
}

// Cookie rewrites a Set-Cookie value. A cookie that had not expired at the capture's time becomes a
// session cookie, and on a site origin it belongs to that origin alone. The shim does the same for
// document.cookie.
func (p *Page) Cookie(value string) string {
	parts := strings.Split(value, ";")
	kept := parts[:1]
	needsSecure := strings.HasPrefix(value, "__") || strings.Contains(strings.ToLower(value), "samesite=none")
	for _, part := range parts[1:] {
		name, argument, _ := strings.Cut(part, "=")
		switch strings.ToLower(strings.TrimSpace(name)) {
		case "expires":
			if expires, ok := cookieTime(argument); !ok || expires.After(p.Time) {
				continue
			}
		case "domain":
			if p.Visit.Way == address.Origin {
				continue
			}
		case "secure":
			if p.Visit.Way == address.Origin && !needsSecure {
				continue
			}
		}
		kept = append(kept, part)
	}
	return strings.Join(kept, ";")
}

// cookieTime reads an expiry date in any of the forms that servers have used.
func cookieTime(text string) (time.Time, bool) {
	text = strings.TrimSpace(text)
	for _, layout := range [...]string{time.RFC1123, "Mon, 2-Jan-2006 15:04:05 MST", "Mon, 2-Jan-06 15:04:05 MST",
		time.RFC850, "Monday, 2-Jan-2006 15:04:05 MST", time.ANSIC} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
