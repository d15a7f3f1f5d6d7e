package proxy

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/elazarl/goproxy"
	"github.com/hashicorp/golang-lru/v2/expirable"
)

const (
	certificatesKept = 4096
	tlsHandshakeByte = 22 // the first byte that a TLS client sends
)

var errNoDialing = errors.New("replay never dials out")

// tunnels is both an http.Handler and a net.Listener. It handles CONNECT requests, and offers the
// inside of each tunnel as a new connection, so that the same http.Server serves it. Goproxy's own
// interception loop is not used, because a panic there ends the process, and it sends chunked
// bodies to HTTP/1.0 clients.
type tunnels struct {
	*goproxy.ProxyHttpServer
	serving   context.Context // ends when the server stops
	tlsConfig func(host string, ctx *goproxy.ProxyCtx) (*tls.Config, error)
	opened    chan net.Conn
	closed    chan struct{}
	closing   sync.Once
}

func newTunnels(serving context.Context, ca *CA) *tunnels {
	t := &tunnels{
		ProxyHttpServer: goproxy.NewProxyHttpServer(),
		serving:         serving,
		tlsConfig:       goproxy.TLSConfigFromCA(&ca.pair),
		opened:          make(chan net.Conn),
		closed:          make(chan struct{}),
	}
	t.Logger = log.New(io.Discard, "", 0)
	t.CertStore = certificateCache{expirable.NewLRU[string, *tls.Certificate](certificatesKept, nil, 0)}
	t.ConnectDial = func(string, string) (net.Conn, error) { return nil, errNoDialing }
	t.Tr = &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return nil, errNoDialing }}
	intercept := &goproxy.ConnectAction{Action: goproxy.ConnectHijack, Hijack: t.intercept}
	t.OnRequest().HandleConnectFunc(func(host string, _ *goproxy.ProxyCtx) (*goproxy.ConnectAction, string) {
		return intercept, host
	})
	return t
}

// intercept takes over the connection of a CONNECT request, and hands its inside to Accept.
func (t *tunnels) intercept(connect *http.Request, client net.Conn, ctx *goproxy.ProxyCtx) {
	stopWatching := context.AfterFunc(t.serving, func() { client.Close() })
	defer stopWatching()
	inside, err := t.open(connect, client, ctx)
	if err != nil {
		client.Close()
		return
	}
	select {
	case t.opened <- inside:
	case <-t.closed:
		client.Close()
	}
}

// open accepts the tunnel, and answers the TLS handshake if the client starts one.
func (t *tunnels) open(connect *http.Request, client net.Conn, ctx *goproxy.ProxyCtx) (net.Conn, error) {
	if err := client.SetDeadline(time.Now().Add(headerTimeout)); err != nil {
		return nil, err
	}
	if _, err := fmt.Fprintf(client, "%s 200 Connection established\r\n\r\n", connect.Proto); err != nil {
		return nil, err
	}
	peeked := peekedConn{client, bufio.NewReaderSize(client, 16)}
	first, err := peeked.reader.Peek(1)
	if err != nil {
		return nil, err
	}
	inside := &tunnel{
		Conn:        newLenientConn(peeked),
		scheme:      "http",
		host:        strings.TrimSuffix(connect.Host, ":80"),
		credentials: connect.Header["Proxy-Authorization"],
	}
	if first[0] == tlsHandshakeByte {
		config, err := t.tlsConfig(connect.Host, ctx)
		if err != nil {
			return nil, err
		}
		secure := tls.Server(peeked, config)
		if err := secure.Handshake(); err != nil {
			return nil, err
		}
		inside.Conn = newLenientConn(secure)
		inside.scheme = "https"
		inside.host = strings.TrimSuffix(connect.Host, ":443")
	}
	return inside, client.SetDeadline(time.Time{})
}

func (t *tunnels) Accept() (net.Conn, error) {
	select {
	case conn := <-t.opened:
		return conn, nil
	case <-t.closed:
		return nil, net.ErrClosed
	}
}

func (t *tunnels) Close() error {
	t.closing.Do(func() { close(t.closed) })
	return nil
}

func (t *tunnels) Addr() net.Addr { return &net.TCPAddr{} }

// A peekedConn reads through the buffer that its first byte was peeked with.
type peekedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c peekedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

// A tunnel is the inside of one CONNECT.
type tunnel struct {
	net.Conn
	scheme, host string
	credentials  []string // the CONNECT's Proxy-Authorization, which holds for the requests inside
}

type tunnelKey struct{}

func withTunnel(ctx context.Context, conn net.Conn) context.Context {
	if t, ok := conn.(*tunnel); ok {
		return context.WithValue(ctx, tunnelKey{}, t)
	}
	return ctx
}

func tunnelOf(ctx context.Context) *tunnel {
	t, _ := ctx.Value(tunnelKey{}).(*tunnel)
	return t
}

// asProxyRequest returns r as it would be had it been sent to the proxy in the clear.
func (t *tunnel) asProxyRequest(r *http.Request) *http.Request {
	proxied, url := *r, *r.URL
	target := r.RequestURI
	if url.IsAbs() {
		target = url.RequestURI()
	}
	url.Scheme, url.Host = t.scheme, t.host
	proxied.URL = &url
	proxied.Host = t.host
	proxied.RequestURI = t.scheme + "://" + t.host + target
	if t.credentials != nil {
		proxied.Header["Proxy-Authorization"] = t.credentials
	}
	return &proxied
}

// A certificateCache keeps the certificates of the hosts that were visited last.
type certificateCache struct {
	cache *expirable.LRU[string, *tls.Certificate]
}

// Fetch returns the certificate for a host. It signs a new one unless it has one that is valid for
// another day.
func (c certificateCache) Fetch(host string, sign func() (*tls.Certificate, error)) (*tls.Certificate, error) {
	if leaf, ok := c.cache.Get(host); ok && time.Until(leaf.Leaf.NotAfter) > 24*time.Hour {
		return leaf, nil
	}
	leaf, err := sign()
	if err == nil {
		c.cache.Add(host, leaf)
	}
	return leaf, err
}
