package mail

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// fetchFrom converts a message whose body names a server on loopback as @. It returns the paths
// that the server was asked for, those of the responses in the WARC, and the report.
func fetchFrom(t *testing.T, o Options, body string) (asked, stored []string, warnings string) {
	t.Helper()
	var lock sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		lock.Lock()
		asked = append(asked, r.URL.Path)
		lock.Unlock()
		switch path := r.URL.Path; {
		case path == "/style.css":
			w.Header().Set("Content-Type", "text/css")
			_, _ = io.WriteString(w, "p { background: url(tile) }")
		case path == "/page":
			_, _ = io.WriteString(w, `<html><a href=further></a><form action=form></form><script src=js></script><iframe src=frame></iframe><embed src=embed><input type=image src=input><video><track src=track></video>`)
		case path == "/moved":
			http.Redirect(w, r, "/page", http.StatusFound)
		case strings.HasPrefix(path, "/endless"):
			http.Redirect(w, r, path+"x", http.StatusFound)
		case path == "/refused":
			w.WriteHeader(http.StatusForbidden)
		case path == "/large":
			_, _ = w.Write(make([]byte, 1<<20))
		case path == "/slow":
			<-r.Context().Done()
		}
	}))
	warcs, warnings := exported(t, o, "a.eml", dated+"Content-Type: text/html\n\n"+strings.ReplaceAll(body, "@", server.URL))
	server.Close()
	for _, r := range warcs["1.warc.gz"] {
		if path, found := strings.CutPrefix(r.url, server.URL); found && r.kind == "response" {
			stored = append(stored, path)
		}
	}
	return asked, stored, warnings
}

const newsletter = `<link rel=stylesheet href=@/style.css><a href=@/moved></a><img src=@/img><img src=@/img#again><object data=@/object></object>` +
	`<picture><source srcset="@/source 2x"></picture><script src=@/script></script><iframe src=@/own-frame></iframe><img src=@/refused>`

func TestWhatIsFetched(t *testing.T) {
	const resources = "/style.css /img /object /source /refused"
	for want, o := range map[string]Options{
		"":                   {AllowPrivate: true},
		resources + " /tile": {AllowPrivate: true, Fetch: true},
		resources + " /moved /tile /page /js /frame /embed /input /track": {AllowPrivate: true, Links: true},
	} {
		asked, stored, warnings := fetchFrom(t, o, newsletter)
		if strings.Join(asked, " ") != want || !slices.Equal(stored, asked) || strings.Contains(warnings, "403 Forbidden") != (want != "") {
			t.Errorf("want %s; asked for %v, stored %v\n%s", want, asked, stored, warnings)
		}
	}
}

func TestFetchingHasLimits(t *testing.T) {
	_, stored, warnings := fetchFrom(t, Options{AllowPrivate: true, Fetch: true, MaxSize: 100_000}, `<img src=@/large><img src=@/endless>`)
	if len(stored) != maxRedirects+1 || !strings.Contains(warnings, "larger than the limit") || !strings.Contains(warnings, "more than 10 redirects") {
		t.Errorf("stored %v\n%s", stored, warnings)
	}
	_, stored, warnings = fetchFrom(t, Options{AllowPrivate: true, Fetch: true, Timeout: 200 * time.Millisecond}, `<img src=@/slow>`)
	if len(stored) > 0 || !strings.Contains(warnings, "longer than the limit") {
		t.Errorf("stored %v\n%s", stored, warnings)
	}
}

func TestLoopbackIsRefused(t *testing.T) {
	if asked, _, warnings := fetchFrom(t, Options{Links: true}, newsletter); len(asked) > 0 || !strings.Contains(warnings, "--allow-private") {
		t.Errorf("asked for %v\n%s", asked, warnings)
	}
}

// The check is called by itself here, so nothing is connected to.
func TestAddressCheck(t *testing.T) {
	for _, address := range strings.Fields(`127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 198.18.0.1 224.0.0.1
		255.255.255.255 [::1] [::] [fe80::1%eth0] [fd00::1] [ff02::1] [::ffff:10.0.0.1] [::10.0.0.1] [64:ff9b::a00:1] [2002:a00:1::] nonsense`) {
		if refusePrivate("tcp", address+":80", nil) == nil {
			t.Errorf("%s is allowed", address)
		}
	}
	for _, address := range strings.Fields(`11.0.0.1 172.32.0.1 [2600::1] [::ffff:11.0.0.1] [64:ff9b::b00:1]`) {
		if refusePrivate("tcp", address+":80", nil) != nil {
			t.Errorf("%s is refused", address)
		}
	}
}
