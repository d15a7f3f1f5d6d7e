// Package proxy is the front of the one port that Revenant listens on. It makes a replay.Handler
// an HTTP and HTTPS proxy as well as a web server, and never opens a connection of its own.
package proxy

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"revenant/replay"
)

// The limits on a connection.
const (
	headLimit    = 128 << 10        // bytes of request line and headers
	headTimeout  = 20 * time.Second // for the first request's head, and for a TLS handshake
	readTimeout  = time.Minute      // for a request with its body
	idleTimeout  = time.Minute      // for the next request's head
	stallTimeout = 2 * time.Minute  // for the client to take any one write
	stopTimeout  = time.Second      // for responses under way when the server stops
)

// Serve answers on listener until ctx ends, and then closes it. No request is still being handled
// when it returns. Besides all that handler serves, it offers /proxy.pac and /ca.pem.
func Serve(ctx context.Context, listener net.Listener, handler *replay.Handler, ca *CA) error {
	handler = handler.WithFiles(map[string]http.HandlerFunc{
		"/proxy.pac": servePAC,
		"/ca.pem":    ca.serveCertificate,
	})
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	tunnels := newTunnels(serving, ca)
	var handling sync.RWMutex // held for reading by each request
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			handling.RLock()
			defer handling.RUnlock()
			if serving.Err() != nil {
				panic(http.ErrAbortHandler)
			}
			joinWrites(w, r, func() { route(w, r, handler, tunnels) })
		}),
		BaseContext: func(net.Listener) context.Context { return serving },
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return withLenientConn(withTunnel(ctx, conn), conn)
		},
		MaxHeaderBytes:    headLimit,
		ReadHeaderTimeout: headTimeout,
		ReadTimeout:       readTimeout,
		IdleTimeout:       idleTimeout,
	}

	ended := make(chan error, 2)
	go func() { ended <- server.Serve(lenientListener{listener}) }()
	go func() { ended <- server.Serve(tunnels) }()
	var err error
	select {
	case <-ctx.Done():
	case err = <-ended:
		err = fmt.Errorf("serving on %s: %w", listener.Addr(), err)
	}

	grace, cancel := context.WithTimeout(serving, stopTimeout)
	defer cancel()
	_ = server.Shutdown(grace) // what outlasts the grace is cut off next
	stop()
	_ = server.Close()
	_ = listener.Close()
	handling.Lock()
	defer handling.Unlock()
	return err
}

// route gives only CONNECT to goproxy. Other requests go straight to the handler, which streams,
// and can cut a response off when its source fails, where goproxy would end it as if it were whole.
func route(w http.ResponseWriter, r *http.Request, handler *replay.Handler, tunnels *tunnels) {
	tunnel := tunnelOf(r.Context())
	switch {
	case r.Method == http.MethodConnect:
		w.Header().Set("Connection", "close")
		if tunnel != nil {
			http.Error(w, "A tunnel cannot be opened inside another.", http.StatusMethodNotAllowed)
		} else if handler.Authorize(w, r) {
			tunnels.ServeHTTP(w, r)
		}
	case tunnel != nil:
		handler.ServeHTTP(w, tunnel.asProxyRequest(r))
	default:
		handler.ServeHTTP(w, r)
	}
}

// servePAC names no DIRECT fallback, which would leak requests to the live web.
func servePAC(w http.ResponseWriter, r *http.Request) {
	address := r.Host
	if _, _, err := net.SplitHostPort(address); err != nil {
		address += ":80"
	}
	w.Header().Set("Content-Type", "application/x-ns-proxy-autoconfig")
	fmt.Fprintf(w, "function FindProxyForURL(url, host) {\n  return %q;\n}\n", "PROXY "+address)
}

func (ca *CA) serveCertificate(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/x-x509-ca-cert")
	w.Header().Set("Content-Disposition", `inline; filename="revenant-ca.pem"`)
	_, _ = w.Write(ca.PEM())
}
