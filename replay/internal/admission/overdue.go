package admission

import (
	"context"
	"net/http"

	"github.com/klauspost/compress/gzhttp"
)

// Announce says that the answer to a request will be a download with the header that it has now. If the request
// is Prompt and its first part is overdue on a quiet server, that header is sent ahead with status 200, and the
// work goes on. An error after that breaks the connection.
func Announce(ctx context.Context) {
	t, _ := ctx.Value(ticketKey{}).(*ticket)
	if t == nil || !t.isPrompt {
		return
	}
	t.out.lock.Lock()
	defer t.out.lock.Unlock()
	t.out.announced = t.out.header.Clone()
}

// whenOverdue returns the Refusal with which a request that is past its time is stopped, or nil if it may go on.
func (r *response) whenOverdue() error {
	if !r.lock.TryLock() {
		return nil // The handler is writing, and the watchdog will look again.
	}
	defer r.lock.Unlock()
	t := r.ticket
	switch {
	case r.hasEnded, r.isLongJob:
		return nil
	case t.gate.isCrowded():
		return Busy
	case r.hasBegun, !t.isPrompt:
		return nil
	case r.announced == nil, r.status > http.StatusOK:
		return TooSlow
	}
	return r.beginAhead()
}

// beginAhead sends the announced header, if the gate has room for the work that must follow.
func (r *response) beginAhead() error {
	t := r.ticket
	if !t.gate.beginLongJob() {
		return Busy
	}
	r.isLongJob = true
	r.isDownload = true
	t.beginDownload()
	if err := context.Cause(t.ctx); err != nil {
		return err
	}
	// A compressor sends nothing before it has seen some of the body, unless it is told to stand aside.
	r.announced.Set(gzhttp.HeaderNoCompression, "1")
	// These fail only if the client has gone, which also ends the work.
	_ = r.begin(r.announced)
	_, _ = r.to.Write(nil)
	_ = t.connection.Flush()
	return nil
}

func (r *response) endLongJob() {
	if r.isLongJob {
		r.isLongJob = false
		r.ticket.postpone()
		r.ticket.gate.endLongJob()
	}
}

// end keeps the watchdog away from a response whose handler has returned.
func (r *response) end() {
	r.lock.Lock()
	defer r.lock.Unlock()
	r.hasEnded = true
	r.endLongJob()
}
