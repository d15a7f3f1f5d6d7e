package repo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"revenant/index/urlkey"
)

const (
	mostRedirects = 5
	// silence is how long a server may send nothing. Large listings are slow to start.
	silence = 3 * time.Minute
)

// A transport follows no redirect, decodes nothing and sends each request once.
type transport struct {
	*http.Transport
	sent bool // the current request
}

func newTransport() *transport {
	t := &transport{Transport: http.DefaultTransport.(*http.Transport).Clone()}
	t.DisableCompression = true
	// net/http repeats a request whose reused connection breaks, which the budget would not see.
	// It asks for the proxy before each try.
	t.Proxy = func(r *http.Request) (*url.URL, error) {
		if t.sent {
			return nil, errors.New("the connection was cut")
		}
		t.sent = true
		return http.ProxyFromEnvironment(r)
	}
	return t
}

// A reader takes a memento, or a 200 that is none.
type reader func(*http.Response) error

// follow goes along the archive's own redirects, which may lead to another date but never to
// another server.
func (c *Client) follow(ctx context.Context, address string, read reader) error {
	for range mostRedirects + 1 {
		if err := c.takeTurn(ctx); err != nil {
			return err
		}
		var location string
		err := c.exchange(ctx, address, func(r *http.Response) error {
			if r.StatusCode == http.StatusOK || r.Header.Get("Memento-Datetime") != "" {
				return read(r)
			}
			start, _ := io.ReadAll(io.LimitReader(r.Body, 64<<10)) // the status is enough to go by
			if location = r.Header.Get("Location"); r.StatusCode/100 == 3 && location != "" {
				return nil
			}
			return ownAnswer(r, start)
		})
		if err != nil || location == "" {
			return err
		}
		target := urlkey.Escape(urlkey.Resolve(address, location))
		if hostOf(target) != hostOf(address) {
			return fault(Absent, "it redirects out of the archive, to %s", target)
		}
		address = target
	}
	return fault(Absent, "it redirects more than %d times", mostRedirects)
}

func hostOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.ToLower(u.Host)
}

func (c *Client) exchange(ctx context.Context, address string, read reader) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(silence, func() { cancel(errors.New("the server fell silent")) })
	defer watchdog.Stop()
	defer func() { c.next = time.Now().Add(c.manners.Delay) }()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return fault(Absent, "%v", err)
	}
	request.Header.Set("User-Agent", c.manners.UserAgent)
	if password, _ := c.user.Password(); c.mayLogIn(request.URL) {
		request.SetBasicAuth(c.user.Username(), password)
	}
	c.transport.sent = false
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		c.manners.Debug(fmt.Sprintf("GET %s: %v", address, err))
		return fault(Failed, "no answer (%v)", err)
	}
	defer response.Body.Close()
	c.manners.Debug("GET " + address + ": " + response.Status)
	response.Body = watchedBody{response.Body, watchdog}
	return read(response)
}

// mayLogIn keeps a password from other servers, and one meant for HTTPS from plain HTTP.
func (c *Client) mayLogIn(u *url.URL) bool {
	return c.user != nil && u.Host == c.Host && (u.Scheme == "https" || strings.HasPrefix(c.address, "http:"))
}

// A watchedBody fails only with a Fault.
type watchedBody struct {
	io.ReadCloser
	watchdog *time.Timer
}

func (b watchedBody) Read(p []byte) (int, error) {
	b.watchdog.Reset(silence)
	n, err := b.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		return n, fault(Failed, "the connection was cut (%v)", err)
	}
	return n, err
}

var errWithheld = fault(Absent, "the archive withholds it")

// isWithheld goes by the whole names, since pages about Java mention its AccessControlException.
func isWithheld(start []byte) bool {
	return bytes.Contains(start, []byte("RobotAccessControlException")) || bytes.Contains(start, []byte("AdministrativeAccessControlException"))
}

var errNotFound = fault(Absent, "it answers 404 Not Found")

// ownAnswer explains a response that is the archive's own word and not what was asked for.
func ownAnswer(r *http.Response, start []byte) *Fault {
	f := fault(Absent, "it answers %d %s", r.StatusCode, http.StatusText(r.StatusCode))
	switch status := r.StatusCode; {
	case isWithheld(start):
		return errWithheld
	case status == http.StatusNotFound:
		return errNotFound
	case status == http.StatusOK:
		f = fault(Failed, "it sends a page of its own in place of the answer")
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		f.Cause = Refused
	case status == http.StatusTooManyRequests, status == http.StatusRequestTimeout, status >= 500:
		f.Cause, f.throttled = Failed, status == http.StatusTooManyRequests
	}
	f.retryAfter = retryAfter(r.Header.Get("Retry-After"))
	return f
}

// retryAfter reads seconds or a date. It is 0 for neither, and a day at most.
func retryAfter(value string) time.Duration {
	const day = 24 * time.Hour
	var wait time.Duration
	if seconds, err := strconv.ParseUint(value, 10, 64); err == nil {
		wait = time.Duration(min(seconds, uint64(day/time.Second))) * time.Second
	} else if date, err := http.ParseTime(value); err == nil {
		wait = time.Until(date)
	} else {
		return 0
	}
	return min(max(wait, 100*time.Millisecond), day)
}
