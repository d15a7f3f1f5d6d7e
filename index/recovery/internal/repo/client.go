package repo

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"revenant/index/recovery/internal/budget"
)

// Manners say how a client behaves, and how it tells of that.
type Manners struct {
	UserAgent string
	Delay     time.Duration
	Budget    int
	BudgetDir string

	// Sleep passes a short time. Wait passes a long one, or refuses to with an error.
	Sleep func(ctx context.Context, d time.Duration) error
	Wait  func(ctx context.Context, until time.Time, why string) error
	Note  func(line string)
	Debug func(line string)
}

const (
	attempts          = 4 // at one request
	throttledAttempts = 6
	// A repository is paused when so many URLs in a row were refused, or failed.
	refusalsInARun = 5
	failuresInARun = 3
	longWait       = 10 * time.Minute
)

// A Client makes one request at a time to one repository.
type Client struct {
	Repository
	manners   Manners
	transport *transport
	budget    *budget.Budget

	next        time.Time // no request starts before it
	run         int       // URLs in a row that went wrong
	lastSubject string
	pausedUntil time.Time
	onProbation bool   // it was paused, and has not answered since
	dropped     string // why it is not asked any more
}

// NewClient returns a client that the caller closes.
func NewClient(r Repository, m Manners) (*Client, error) {
	b, err := budget.Open(m.BudgetDir, r.Host, m.Budget)
	if err != nil {
		return nil, fmt.Errorf("keeping count of requests: %w", err)
	}
	return &Client{Repository: r, manners: m, budget: b, transport: newTransport()}, nil
}

// Close releases the client's connections and files.
func (c *Client) Close() error {
	c.transport.CloseIdleConnections()
	return c.budget.Close()
}

// Drop ends the use of the repository.
func (c *Client) Drop(why string) {
	c.dropped = why
	c.manners.Note(fmt.Sprintf("Warning: %s is left out from here on: %s.", c.Name, why))
}

// AwaitPause returns when the repository is no longer paused.
func (c *Client) AwaitPause(ctx context.Context) error {
	if c.dropped == "" && time.Now().Before(c.pausedUntil) {
		if err := c.manners.Wait(ctx, c.pausedUntil, c.Name+" is paused"); err != nil {
			return err
		}
	}
	c.pausedUntil = time.Time{}
	return nil
}

// get makes a request about a URL, and repeats it while that may help.
func (c *Client) get(ctx context.Context, address, subject string, read reader) error {
	if c.dropped != "" {
		return fault(Paused, "%s", c.dropped)
	}
	if time.Now().Before(c.pausedUntil) {
		return fault(Paused, "it is paused")
	}
	for attempt := 1; ; attempt++ {
		err := c.follow(ctx, address, read)
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		f, isFault := errors.AsType[*Fault](err)
		if !isFault || f.Cause == Absent {
			c.run, c.lastSubject, c.onProbation = 0, "", false
			return err
		}
		again := f.Cause == Failed && (attempt < attempts || f.throttled && attempt < throttledAttempts)
		if again || f.retryAfter > 0 {
			if err := c.backOff(ctx, f, attempt); err != nil {
				return err
			}
		}
		if !again {
			c.count(f, subject)
			return f
		}
	}
}

// backOff puts off the next request. Its times follow the delay, which is how a user says how
// much a server can take.
func (c *Client) backOff(ctx context.Context, f *Fault, attempt int) error {
	first := max(2*c.manners.Delay, 200*time.Millisecond)
	if f.throttled {
		first = max(60*c.manners.Delay, time.Second)
	}
	wait := min(first<<(attempt-1), longWait)
	if f.retryAfter > 0 {
		wait = f.retryAfter
	}
	if wait > longWait {
		return c.manners.Wait(ctx, time.Now().Add(wait), c.Name+" asks not to be disturbed")
	}
	c.manners.Note(fmt.Sprintf("Note: %s: %s; waiting %s.", c.Name, f.Detail, wait.Round(100*time.Millisecond)))
	c.next = time.Now().Add(max(wait, c.manners.Delay))
	return nil
}

// count pauses a repository after a run of faults, and drops one that is no better afterwards.
// A lasting 429 is about us and not the page, so it needs no run.
func (c *Client) count(f *Fault, subject string) {
	if subject != c.lastSubject {
		c.run, c.lastSubject = c.run+1, subject
	}
	why := fmt.Sprintf("%d URLs in a row went wrong (%s)", c.run, f.Detail)
	if f.throttled {
		why = f.Detail
	} else if c.run < failuresInARun || f.Cause == Refused && c.run < refusalsInARun {
		return
	}
	if c.onProbation {
		c.Drop(why)
		return
	}
	pause := min(max(300*c.manners.Delay, 3*time.Second), time.Hour)
	c.run, c.lastSubject, c.onProbation, c.pausedUntil = 0, "", true, time.Now().Add(pause)
	c.manners.Note(fmt.Sprintf("Warning: %s is paused for %s: %s.", c.Name, pause, why))
}

// takeTurn waits until the delay and the budget allow a request.
func (c *Client) takeTurn(ctx context.Context) error {
	if wait := time.Until(c.next); wait > 0 {
		if err := c.manners.Sleep(ctx, wait); err != nil {
			return err
		}
	}
	for ctx.Err() == nil {
		free, err := c.budget.Spend(time.Now())
		if err != nil || free.IsZero() {
			return err
		}
		why := fmt.Sprintf("the budget of %s requests to %s in 24 hours is spent (raise it with --budget N; 0 is no limit)",
			humanize.Comma(int64(c.manners.Budget)), c.Name)
		// Requests come free at the pace at which they were made. The margin saves waking for each.
		if err := c.manners.Wait(ctx, free.Add(longWait), why); err != nil {
			return err
		}
	}
	return ctx.Err()
}
