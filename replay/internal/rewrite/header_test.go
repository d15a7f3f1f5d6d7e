package rewrite

import (
	"cmp"
	"strings"
	"testing"

	"revenant/index/warc"
	"revenant/replay/internal/address"
)

func TestHeader(t *testing.T) {
	// An empty result is the archived line itself, and "-" is none.
	for _, c := range []struct{ archived, proxy, path, origin string }{
		{archived: "Content-Type: text/html"},
		{"Transfer-Encoding: chunked", "-", "-", "-"},
		{"Location: ../a b", "", "Location: /web/2005id_/http://example.org/a%20b", "Location: http://example-org--2005.localhost:8080/a%20b"},
		{"Refresh: 3;url=//a.example/", "", "Refresh: 3;url=/web/2005/http://a.example/", "Refresh: 3;url=http://a-example--2005.localhost:8080/"},
		{`Link: </a,b>; title="<c>", <https://d.example/>`, "",
			`Link: </web/2005/http://example.org/a,b>; title="<c>", </web/2005/https://d.example/>`,
			`Link: <http://example-org--2005.localhost:8080/a,b>; title="<c>", <http://d-example--2005s.localhost:8080/>`},
		{"Set-Cookie: a=1; Domain=.example.org; Secure; Path=/; expires=Thu, 01-Jun-06 00:00:00 GMT",
			"Set-Cookie: a=1; Domain=.example.org; Secure; Path=/",
			"X-Archive-Orig-Set-Cookie: a=1; Domain=.example.org; Secure; Path=/; expires=Thu, 01-Jun-06 00:00:00 GMT",
			"Set-Cookie: a=1; Path=/"},
		{archived: "Set-Cookie: __Host-a=; Secure; Expires=Thu, 01 Jan 1970 00:00:00 GMT",
			path: "X-Archive-Orig-Set-Cookie: __Host-a=; Secure; Expires=Thu, 01 Jan 1970 00:00:00 GMT"},
	} {
		for way, want := range map[address.Way]string{address.Proxy: c.proxy, address.Path: c.path, address.Origin: c.origin} {
			if got := cmp.Or(sent(way, c.archived), "-"); got != cmp.Or(want, c.archived) {
				t.Errorf("%s, by %s: got %s", c.archived, wayNames[way], got)
			}
		}
	}
}

func TestHarmfulHeadersAreRenamed(t *testing.T) {
	for _, name := range []string{"strict-transport-security", "Content-Security-Policy", "ALT-SVC", "Clear-Site-Data",
		"Access-Control-Allow-Origin", "Service-Worker-Allowed", "NEL", "Revenant-Matched"} {
		for way := range wayNames {
			if got := sent(way, name+": x"); !strings.EqualFold(got, "X-Archive-Orig-"+name+": x") {
				t.Errorf("%s, by %s: got %s", name, wayNames[way], got)
			}
		}
	}
}

func sent(way address.Way, line string) string {
	name, value, _ := strings.Cut(line, ": ")
	p := pageFor(way)
	p.Modifier = address.Identity
	var b strings.Builder
	_ = Header([]warc.Field{{Name: name, Value: value}}, p).Write(&b)
	return strings.TrimSpace(b.String())
}
