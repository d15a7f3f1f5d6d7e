// Package served gives a test an archive behind the real server, on loopback.
package served

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"revenant/index"
	"revenant/internal/testkit"
	"revenant/proxy"
	"revenant/replay"
)

// Archive returns a new archive that holds the records. Their text is not indexed.
func Archive(tb testing.TB, records ...testkit.Record) *index.Archive {
	tb.Helper()
	a, err := index.Create(filepath.Join(tb.TempDir(), "archive"))
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { a.Close() })
	if len(records) > 0 {
		AddRecords(tb, a, "", records...)
	}
	return a
}

// AddRecords adds the records to a collection as a gzipped WARC, and returns its path.
func AddRecords(tb testing.TB, a *index.Archive, collection string, records ...testkit.Record) string {
	tb.Helper()
	path := testkit.WriteWARC(tb, filepath.Join(tb.TempDir(), "crawl.warc.gz"), records...)
	Add(tb, a, index.AddOptions{Collection: collection}, path)
	return path
}

// Add adds files or folders, without indexing their text.
func Add(tb testing.TB, a *index.Archive, o index.AddOptions, paths ...string) {
	tb.Helper()
	o.NoText = true
	if report, err := a.Add(tb.Context(), paths, o); err != nil || report.Incomplete() {
		tb.Fatalf("adding %v: %v, %+v", paths, err, report)
	}
}

// A Server serves an archive until its test ends.
type Server struct {
	Address string // 127.0.0.1 and Port
	Port    string
	CA      *proxy.CA
	// Direct and Proxied connect to the server whatever a URL's host is. They follow no redirects
	// and ask for no coding.
	Direct, Proxied *Client
}

// Start serves an archive. It sets the options' Loopback and Port.
func Start(tb testing.TB, a *index.Archive, o replay.Options) *Server {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	s := &Server{Address: listener.Addr().String()}
	_, s.Port, _ = net.SplitHostPort(s.Address)
	o.Loopback = true
	o.Port = s.Port
	handler, err := replay.NewHandler(a, o)
	if err != nil {
		tb.Fatal(err)
	}
	if s.CA, err = proxy.LoadCA(tb.TempDir()); err != nil {
		tb.Fatal(err)
	}
	ended := make(chan error)
	go func() { ended <- proxy.Serve(tb.Context(), listener, handler, s.CA) }()
	tb.Cleanup(func() {
		if err := <-ended; err != nil {
			tb.Error(err)
		}
	})
	s.Direct = s.client(tb, nil)
	s.Proxied = s.ProxiedAs(tb, nil)
	return s
}

// ProxiedAs returns a client of the proxy that gives it a user name and password.
func (s *Server) ProxiedAs(tb testing.TB, user *url.Userinfo) *Client {
	return s.client(tb, http.ProxyURL(&url.URL{Scheme: "http", Host: s.Address, User: user}))
}

func (s *Server) client(tb testing.TB, through func(*http.Request) (*url.URL, error)) *Client {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(s.CA.PEM())
	transport := &http.Transport{
		Proxy: through, DisableCompression: true, TLSClientConfig: &tls.Config{RootCAs: roots},
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, s.Address)
		},
	}
	tb.Cleanup(transport.CloseIdleConnections)
	return &Client{Transport: transport, tb: tb, base: "http://" + s.Address}
}

// Dial returns a connection to the server, for requests that net/http would not send.
func (s *Server) Dial(tb testing.TB) net.Conn {
	tb.Helper()
	conn, err := net.Dial("tcp", s.Address)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { conn.Close() })
	if err := conn.SetDeadline(time.Now().Add(time.Minute)); err != nil {
		tb.Fatal(err)
	}
	return conn
}

// A Client fails its test when a request gets no whole response.
type Client struct {
	Transport *http.Transport
	tb        testing.TB
	base      string
}

// A Reply is a response that has been read.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

// Get asks for a URL, or for a path on the server, with header lines such as "Range: bytes=2-4".
func (c *Client) Get(target string, header ...string) Reply {
	c.tb.Helper()
	return c.Do(http.MethodGet, target, "", header...)
}

// Do is Get with any method and a body.
func (c *Client) Do(method, target, body string, header ...string) Reply {
	c.tb.Helper()
	if strings.HasPrefix(target, "/") {
		target = c.base + target
	}
	request, err := http.NewRequest(method, target, strings.NewReader(body))
	if err != nil {
		c.tb.Fatal(err)
	}
	for _, line := range header {
		name, value, _ := strings.Cut(line, ": ")
		request.Header.Add(name, value)
	}
	response, err := c.Transport.RoundTrip(request)
	if err != nil {
		c.tb.Fatalf("%s %s: %v", method, target, err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		c.tb.Fatalf("%s %s: %v", method, target, err)
	}
	return Reply{response.StatusCode, response.Header, string(content)}
}

// Want checks a reply's status, its body unless that is given as "*", and header lines. A line
// with nothing after its colon says that the field is absent.
func (r Reply) Want(tb testing.TB, status int, body string, header ...string) {
	tb.Helper()
	bodyMatches := body == "*" || r.Body == body
	if r.Status != status || !bodyMatches {
		tb.Errorf("got %d %.300q, want %d %.300q", r.Status, r.Body, status, body)
	}
	for _, line := range header {
		name, want, _ := strings.Cut(line, ":")
		if got := strings.Join(r.Header.Values(name), ", "); got != strings.TrimSpace(want) {
			tb.Errorf("%s is %q, want %q", name, got, strings.TrimSpace(want))
		}
	}
}
