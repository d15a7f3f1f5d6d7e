package admission

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// answerWithin is how long after its arrival a request that has sent nothing is stopped, if it is Prompt or
	// the server is crowded. In a crowd, a download has as long between two writes.
	answerWithin = 4 * time.Second
	// recheckEvery is how often a request that has taken longer looks whether a crowd has come.
	recheckEvery = 250 * time.Millisecond
)

// A Request is a costly request, with the two ways of answering it.
type Request struct {
	Client string // names who is asking, for fairness
	// Optional makes the request go without a slot rather than wait for one. Its refusal is not counted.
	Optional bool
	// Prompt has the request answered or refused in time even on a quiet server, where others take what time
	// they need.
	Prompt bool
	// Serve does the work. What it writes is thrown away if the request is refused before any of it is sent.
	Serve http.HandlerFunc
	// Refuse answers in place of Serve, and must be cheap.
	Refuse func(Refusal)
}

// Serve answers a request in a slot, or has it refused.
func (g *Gate) Serve(w http.ResponseWriter, r *http.Request, request Request) {
	t := &ticket{gate: g, client: request.Client, isPrompt: request.Prompt, due: time.Now().Add(answerWithin), hasBody: r.ContentLength != 0}
	var err error
	if !request.Optional {
		err = g.admit(r.Context(), t.client)
	} else if !g.admitIfFree(t.client) {
		err = Busy
	}
	atQueue := err != nil
	if !atQueue {
		err = t.serve(w, r, request.Serve)
	}
	refusal, isRefused := errors.AsType[Refusal](err)
	if !isRefused {
		return
	}
	if !request.Optional {
		g.count(refusal, atQueue)
	}
	if t.hasBody {
		w.Header().Set("Connection", "close") // Otherwise the refusal would wait for the rest of the body.
	}
	request.Refuse(refusal)
}

// A ticket belongs to an admitted request. It holds a slot while the request is at work, and gives it up
// while the request waits for its client or for a Cache.
type ticket struct {
	gate       *Gate
	client     string
	isPrompt   bool
	hasBody    bool
	ctx        context.Context // ends with a Refusal as its cause if the request is stopped
	cancel     context.CancelCauseFunc
	connection *http.ResponseController
	out        *response
	// blockedSince is when the write that is under way began, in Unix nanoseconds, or 0.
	blockedSince atomic.Int64

	lock     sync.Mutex // guards the fields below
	hasSlot  bool
	since    time.Time // when it got the slot
	due      time.Time // when it must have written something
	watchdog *time.Timer
	isOver   bool // the costly work is over, so the request is no longer stopped
}

type ticketKey struct{}

// serve runs a handler in the slot that the ticket has been given. It returns a Refusal if the request
// was stopped before anything was sent.
func (t *ticket) serve(w http.ResponseWriter, r *http.Request, handler http.HandlerFunc) error {
	t.ctx, t.cancel = context.WithCancelCause(context.WithValue(r.Context(), ticketKey{}, t))
	defer t.cancel(nil)
	t.connection = http.NewResponseController(w)
	out := &response{to: w, header: w.Header().Clone(), ticket: t}
	t.out = out
	t.lock.Lock()
	t.hasSlot = true
	t.since = time.Now()
	t.watchdog = time.AfterFunc(time.Until(t.due), t.stopIfOverdue)
	t.lock.Unlock()

	t.run(out, r, handler)
	refusal := t.refusal()
	switch {
	case refusal == nil:
		_ = out.begin(out.header) // It fails only if the client has gone.
	case out.hasBegun:
		panic(http.ErrAbortHandler) // Break the connection, so that a part of the response does not look whole.
	}
	return refusal
}

// run calls the handler. One that has been stopped may end by aborting.
func (t *ticket) run(out *response, r *http.Request, handler http.HandlerFunc) {
	defer func() {
		out.end()
		t.finish()
		t.gate.endDownload(t)
		if t.refusal() == nil {
			return
		}
		cause := recover()
		if cause != nil && cause != http.ErrAbortHandler { //nolint:errorlint // net/http compares it in the same way
			panic(cause)
		}
	}()
	handler(out, r.WithContext(t.ctx))
}

// refusal returns why the request has been stopped, or nil.
func (t *ticket) refusal() error {
	if refusal, isStopped := errors.AsType[Refusal](context.Cause(t.ctx)); isStopped {
		return refusal
	}
	return nil
}

// stopIfOverdue is the watchdog's call.
func (t *ticket) stopIfOverdue() {
	var refusal error
	if t.isOverdue() {
		refusal = t.out.whenOverdue()
	}
	t.lock.Lock()
	defer t.lock.Unlock()
	switch {
	case t.isOver:
	case refusal != nil:
		t.gate.countStopped()
		t.cancel(refusal)
		if t.hasBody {
			_ = t.connection.SetReadDeadline(time.Now()) // Without deadlines, the read ends at the server's own timeout.
		}
	default:
		t.watchdog.Reset(max(time.Until(t.due), recheckEvery))
	}
}

// isOverdue reports whether the request is at work in a slot past its time.
func (t *ticket) isOverdue() bool {
	t.lock.Lock()
	defer t.lock.Unlock()
	return t.hasSlot && !time.Now().Before(t.due)
}

// finish ends the costly work, and frees the slot for good.
func (t *ticket) finish() {
	t.lock.Lock()
	t.isOver = true
	t.watchdog.Stop()
	t.lock.Unlock()
	t.pause()
}

// pause frees the slot, if the ticket has one.
func (t *ticket) pause() {
	if t.giveUpSlot() {
		t.gate.release(t.client)
	}
}

// giveUpSlot reports whether the ticket had a slot, which is then the caller's to release.
func (t *ticket) giveUpSlot() bool {
	t.lock.Lock()
	defer t.lock.Unlock()
	had := t.hasSlot
	t.hasSlot = false
	return had
}

// lend takes the ticket's slot for other work, and returns the function that ends the loan. The slot then
// returns to the ticket if that is still at work.
func (t *ticket) lend() (giveBack func()) {
	if !t.giveUpSlot() {
		return func() {}
	}
	return func() {
		t.lock.Lock()
		isWanted := !t.isOver && !t.hasSlot
		t.hasSlot = t.hasSlot || isWanted
		t.lock.Unlock()
		if !isWanted {
			t.gate.release(t.client)
		}
	}
}

// resumeInTime reports whether the ticket has a slot, or gets one before it is due. If not, the request is stopped.
func (t *ticket) resumeInTime() bool {
	ctx, cancel := context.WithDeadlineCause(t.ctx, t.dueTime(), Busy)
	defer cancel()
	err := t.resume(ctx, 0)
	if err != nil {
		t.cancel(err)
	}
	return err == nil
}

// resume waits for a slot, unless the ticket has one. After waiting, it is due no sooner than a grace period later.
func (t *ticket) resume(ctx context.Context, grace time.Duration) error {
	t.lock.Lock()
	hasSlot := t.hasSlot
	t.lock.Unlock()
	if hasSlot {
		return nil
	}
	if err := t.gate.readmit(ctx, t.client); err != nil {
		return err
	}
	t.lock.Lock()
	defer t.lock.Unlock()
	t.hasSlot = true
	t.since = time.Now()
	t.due = t.since.Add(max(grace, t.due.Sub(t.since)))
	return nil
}

// dueTime returns when the request must have been answered.
func (t *ticket) dueTime() time.Time {
	t.lock.Lock()
	defer t.lock.Unlock()
	return t.due
}
