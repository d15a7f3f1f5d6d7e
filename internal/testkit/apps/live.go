// Package apps is a suite of small sites that are built on real libraries. Each page runs checks and
// logs what they give. The suite is run once against a live server, which records it, and a replay
// of that recording is right as far as its checks give the same.
package apps

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/rogpeppe/go-internal/txtar"
)

// Each file of sites is one page with what it needs, named by URL. The comment's last line is the
// address at which the page is opened.
//
//go:embed sites/*.txtar
var sites embed.FS

const (
	// packagesRoot is where the live web has the files of the npm packages.
	packagesRoot = "http://cdn.example.net/npm/"
	pixel        = "GIF89a\x01\x00\x01\x00\x80\x00\x00\xff\xff\xff\x00\x00\x00,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;"
)

// A Live stands for the live web, as a proxy that answers every request itself and records it.
type Live struct {
	Pages []string // the URLs of the pages that run checks

	files    map[string][]byte
	packages fs.FS
	lock     sync.Mutex
	warc     bytes.Buffer
}

// NewLive returns the suite's web. The folder holds what install.sh has unpacked.
func NewLive(packages string) (*Live, error) {
	l := &Live{files: map[string][]byte{}, packages: os.DirFS(packages)}
	names, err := fs.Glob(sites, "sites/*.txtar")
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		text, err := sites.ReadFile(name)
		if err != nil {
			return nil, err
		}
		archive := txtar.Parse(text)
		if _, page, found := strings.Cut(string(archive.Comment), "\nOpen: "); found {
			l.Pages = append(l.Pages, strings.TrimSpace(page))
		}
		for _, file := range archive.Files {
			l.files[file.Name] = file.Data
		}
	}
	return l, nil
}

// WARC returns what has been recorded.
func (l *Live) WARC() []byte {
	l.lock.Lock()
	defer l.lock.Unlock()
	return bytes.Clone(l.warc.Bytes())
}

func (l *Live) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !strings.Contains(r.URL.Host, "example.") || r.Method == http.MethodConnect {
		http.Error(w, "That is not a site of the suite.", http.StatusBadGateway)
		return
	}
	url := r.URL.String()
	r.RequestURI = r.URL.RequestURI()
	request, err := httputil.DumpRequest(r, true)
	if err != nil {
		return // The browser has gone.
	}
	recorder := httptest.NewRecorder()
	l.answer(recorder, r)
	recorder.Header().Set("Content-Length", fmt.Sprint(recorder.Body.Len()))
	var response bytes.Buffer
	fmt.Fprintf(&response, "HTTP/1.1 %d %s\r\n", recorder.Code, http.StatusText(recorder.Code))
	_ = recorder.Header().Write(&response) // Writing to a buffer cannot fail.
	fmt.Fprintf(&response, "\r\n%s", recorder.Body)
	l.record(url, request, response.Bytes())

	for name, values := range recorder.Header() {
		w.Header()[name] = values
	}
	w.WriteHeader(recorder.Code)
	_, _ = recorder.Body.WriteTo(w) // The browser may have gone.
}

func (l *Live) record(url string, request, response []byte) {
	const record = "WARC/1.1\r\nWARC-Type: %s\r\nWARC-Record-ID: <%s>\r\nWARC-Concurrent-To: <%s>\r\nWARC-Date: %s\r\n" +
		"WARC-Target-URI: %s\r\nContent-Type: application/http; msgtype=%[1]s\r\nContent-Length: %[6]d\r\n\r\n%s\r\n\r\n"
	date := time.Now().UTC().Format(time.RFC3339)
	requestID := uuid.New().URN()
	responseID := uuid.New().URN()
	l.lock.Lock()
	defer l.lock.Unlock()
	fmt.Fprintf(&l.warc, record, "response", responseID, requestID, date, url, len(response), response)
	fmt.Fprintf(&l.warc, record, "request", requestID, responseID, date, url, len(request), request)
}

// answer serves the files of the sites, and on every host a few programs.
func (l *Live) answer(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	query := r.URL.Query()
	header.Set("Access-Control-Allow-Origin", cmp.Or(r.Header.Get("Origin"), "*"))
	header.Set("Access-Control-Allow-Credentials", "true")
	header.Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
	header.Set("Access-Control-Allow-Methods", "GET, POST, PUT, DELETE")
	header.Set("Access-Control-Expose-Headers", "X-Total-Count")
	header.Set("X-Total-Count", "42")
	if query.Has("cookie") {
		header.Set("Set-Cookie", query.Get("cookie"))
	}
	switch {
	case r.Method == http.MethodOptions:
		w.WriteHeader(http.StatusNoContent)
	case r.URL.Path == "/redirect":
		header.Set("Location", query.Get("to"))
		w.WriteHeader(http.StatusFound)
	case r.URL.Path == "/echo":
		echo(w, r)
	case path.Ext(r.URL.Path) == ".gif":
		header.Set("Content-Type", "image/gif")
		_, _ = io.WriteString(w, pixel) // Writing to a recorder cannot fail.
	default:
		l.serveFile(w, "http://"+r.URL.Host+r.URL.Path)
	}
}

// echo answers with what it was asked, as JSON or JSONP.
func echo(w http.ResponseWriter, r *http.Request) {
	answer, _ := json.Marshal(map[string]string{"host": r.URL.Host, "method": r.Method, "q": echoed(r)}) // Strings always encode.
	if callback := r.URL.Query().Get("callback"); callback != "" {
		w.Header().Set("Content-Type", "text/javascript")
		fmt.Fprintf(w, "%s(%s);", callback, answer)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, "%s", answer)
}

// echoed returns the argument q, from the query, a form or a JSON body.
func echoed(r *http.Request) string {
	var body struct{ Q string }
	if strings.Contains(r.Header.Get("Content-Type"), "json") && json.NewDecoder(r.Body).Decode(&body) == nil {
		return body.Q
	}
	return r.FormValue("q")
}

func (l *Live) serveFile(w http.ResponseWriter, url string) {
	content, found := l.files[url]
	if name, isPackage := strings.CutPrefix(url, packagesRoot); isPackage {
		var err error
		content, err = fs.ReadFile(l.packages, name)
		found = err == nil
	}
	if !found {
		http.Error(w, "There is no such file.", http.StatusNotFound)
		return
	}
	w.Header().Set("Content-Type", cmp.Or(mime.TypeByExtension(path.Ext(url)), "text/html; charset=utf-8"))
	_, _ = w.Write(content) // Writing to a recorder cannot fail.
}
