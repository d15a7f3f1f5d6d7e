package proxy

import (
	"context"
	"net"
	"net/http"
	"sync"
)

const (
	// serverBuffer is the size of net/http's own write buffer.
	serverBuffer = 4 << 10
	joinedLimit  = 48 << 10
)

var joinBuffers = sync.Pool{New: func() any { return new([joinedLimit]byte) }}

// A joiner saves one packet for each response. When a header and a body overflow net/http's buffer,
// net/http writes the full buffer and then the rest. A joiner holds the first write back, and sends
// it with the second. Only the goroutine that serves the connection uses it.
//
// It relies on the size of that buffer, but if the size changes it merely stops joining. Without it,
// pages and images are served over a tenth more slowly.
type joiner struct {
	handling bool // a handler is running, so a write that is held will not be forgotten
	held     *[joinedLimit]byte
}

func (j *joiner) join(p []byte, send func([]byte) (int, error)) (int, error) {
	if j.held == nil {
		if !j.handling || len(p) != serverBuffer {
			return send(p)
		}
		j.held = joinBuffers.Get().(*[joinedLimit]byte)
		return copy(j.held[:], p), nil
	}
	joined := copy(j.held[serverBuffer:], p)
	_, err := send(j.held[:serverBuffer+joined])
	joinBuffers.Put(j.held)
	j.held = nil
	if err != nil {
		return 0, err
	}
	if joined == len(p) {
		return joined, nil
	}
	n, err := send(p[joined:])
	return joined + n, err
}

type lenientKey struct{}

func withLenientConn(ctx context.Context, conn net.Conn) context.Context {
	if t, ok := conn.(*tunnel); ok {
		conn = t.Conn
	}
	return context.WithValue(ctx, lenientKey{}, conn)
}

// joinWrites runs a handler with its connection's joiner on, and leaves nothing held.
func joinWrites(w http.ResponseWriter, r *http.Request, handle func()) {
	conn, ok := r.Context().Value(lenientKey{}).(*lenientConn)
	if !ok || r.Method == http.MethodConnect { // a tunnel is written to by other goroutines
		handle()
		return
	}
	conn.handling = true
	defer func() {
		conn.handling = false
		// A failure to write ends the connection at its next use.
		if conn.held != nil {
			_ = http.NewResponseController(w).Flush()
		}
		if conn.held != nil {
			_, _ = conn.Write(nil)
		}
	}()
	handle()
}
