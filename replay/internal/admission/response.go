package admission

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"sync"
)

// heldBack is how much of a response of unknown length is kept until its handler ends. One that is longer
// is a download.
const heldBack = 32 << 10

// A response holds back its start, so that a request that is stopped can still be refused.
type response struct {
	to     http.ResponseWriter
	header http.Header // the handler's own, which is copied when the response begins
	ticket *ticket

	// lock guards the fields below, and the use of to, against the watchdog. It is taken before the ticket's.
	lock       sync.Mutex
	status     int
	held       []byte
	hasBegun   bool // the header has been passed on
	isDownload bool
	hasEnded   bool        // the handler has returned
	announced  http.Header // see Announce
	isLongJob  bool        // it has begun before its first part is ready, and counts as one of the gate's long jobs
}

func (r *response) Header() http.Header { return r.header }

// Unwrap lets an http.ResponseController set deadlines.
func (r *response) Unwrap() http.ResponseWriter { return r.to }

func (r *response) WriteHeader(status int) {
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.isLongJob && status != http.StatusOK {
		r.ticket.cancel(Busy) // Success has been sent, so only a broken connection can tell of the error.
	}
	r.status = cmp.Or(r.status, status)
}

func (r *response) Write(p []byte) (int, error) {
	r.lock.Lock()
	defer r.lock.Unlock()
	r.status = cmp.Or(r.status, http.StatusOK)
	if !r.hasBegun && !r.hasLength() && len(r.held)+len(p) <= heldBack {
		r.held = append(r.held, p...)
		return len(p), r.ticket.refusal()
	}
	n := 0
	err := r.send(func() (err error) {
		n, err = r.to.Write(p)
		return err
	})
	return n, err
}

// Flush sends what has been written.
func (r *response) Flush() {
	r.lock.Lock()
	defer r.lock.Unlock()
	_ = r.send(r.ticket.connection.Flush) // The next write meets the error again.
}

// send calls write after passing on what was held back. A response that states its length has done its
// costly work, and is sent without a slot, as a replayed file is.
func (r *response) send(write func() error) error {
	t := r.ticket
	r.endLongJob()
	if !r.hasBegun && r.hasLength() {
		t.finish()
	} else if !r.hasBegun && t.ctx.Err() == nil {
		r.isDownload = true
		t.beginDownload()
	}
	if err := context.Cause(t.ctx); err != nil {
		return err
	}
	sendAll := func() error {
		startsDownload := r.isDownload && !r.hasBegun
		if err := r.begin(r.header); err != nil {
			return err
		}
		err := write()
		if err == nil && startsDownload {
			// A compressor would hold the start back while the download waits for its next turn.
			_ = t.connection.Flush() // The next write meets the error again.
		}
		return err
	}
	if r.isDownload {
		return t.sendPart(sendAll)
	}
	return sendAll()
}

func (r *response) hasLength() bool { return r.Header().Get("Content-Length") != "" }

// begin passes on a header and what was held back, unless that has been done.
func (r *response) begin(header http.Header) error {
	if r.hasBegun {
		return nil
	}
	r.hasBegun = true
	clear(r.to.Header())
	maps.Copy(r.to.Header(), header)
	r.to.WriteHeader(cmp.Or(r.status, http.StatusOK))
	if len(r.held) == 0 {
		return nil
	}
	_, err := r.to.Write(r.held)
	r.held = nil
	return err
}
