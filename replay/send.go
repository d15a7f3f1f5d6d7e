package replay

import (
	"bufio"
	"io"
	"maps"
	"net/http"
	"strconv"
	"sync"
)

const sendBufferSize = 32 << 10

var sendBuffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, sendBufferSize) }}

// A reply holds its header back until the first bytes of its body are ready, so that an early
// failure can still become an error page, and a short body gets a length.
type reply struct {
	w       http.ResponseWriter
	status  int
	header  http.Header
	started bool
	broken  bool // the client has gone
}

func (r *reply) start() {
	r.started = true
	own := r.w.Header()
	own.Add("Vary", "origin, accept-encoding, sec-fetch-dest")
	maps.Copy(own, r.header)
	r.w.WriteHeader(r.status)
}

func (r *reply) Write(p []byte) (int, error) {
	if !r.started {
		r.start()
	}
	n, err := r.w.Write(p)
	r.broken = err != nil
	return n, err
}

// send sends a reply whose body is written by write. If write fails before anything has been sent,
// send returns the error. A later error breaks the connection, so that the client never takes a
// part of the body for the whole.
func (x *exchange) send(r *reply, write func(io.Writer) error) error {
	if write == nil || x.r.Method == http.MethodHead || r.status == http.StatusNoContent {
		r.start()
		return nil
	}
	buffer := sendBuffers.Get().(*bufio.Writer)
	buffer.Reset(r)
	defer sendBuffers.Put(buffer)
	defer buffer.Reset(nil)
	err := write(buffer)
	if !r.started {
		if err != nil {
			return err
		}
		r.header.Set("Content-Length", strconv.Itoa(buffer.Buffered()))
		r.start()
	}
	if err != nil || buffer.Flush() != nil {
		if !r.broken {
			x.options.Log.Warn("a response was cut short", "url", x.url, "error", err)
		}
		panic(http.ErrAbortHandler)
	}
	return nil
}
