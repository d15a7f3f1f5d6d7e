// Package replay turns a URL and a time into an archived response, and serves an archive over
// HTTP: by wayback paths, on site origins, and to the clients of a proxy.
package replay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"revenant/index"
	"revenant/index/clean"
	"revenant/index/period"
	"revenant/index/urlkey"
)

var (
	// ErrNotArchived is returned when neither a URL nor any variant of it was captured.
	ErrNotArchived = errors.New("not in the archive")
	// ErrBlocked is returned for a URL that the archive's owner withholds.
	ErrBlocked = errors.New("withheld by a block")
)

// longestVariedURL bounds the work of a miss, which tries up to some hundred variants.
const longestVariedURL = 4096

// A Resolver chooses the capture that answers a request. It is safe for concurrent use.
type Resolver struct {
	archive *index.Archive
}

// NewResolver returns a Resolver for an archive.
func NewResolver(a *index.Archive) *Resolver {
	return &Resolver{archive: a}
}

// A Request asks for a URL as it was at some time.
type Request struct {
	URL string
	// Date selects the nearest capture if it is a single second. A longer period, or the zero one,
	// selects the latest success inside it, and failing that the nearest capture.
	Date       period.Period
	Collection string // empty for all
	Private    bool   // private captures may answer

	Method      string // empty for GET
	ContentType string // of Body
	Body        []byte
}

// A Result is the answer to a Request.
type Result struct {
	Capture index.Capture
	// Redirect, if set, is the URL that was asked for with a final slash added or removed. A
	// browser must be sent there first, or the page's relative links would break.
	Redirect string
	// Matched is empty if the URL itself was captured. Else it names what was changed to find
	// Capture: "name" for a recovered file's other name, or the Reason of a urlkey.Variant.
	Matched string

	flaw flaw
}

// Resolve returns the best capture for a request. It gives a fragment, a revisit without its
// original or a redirect that loops only when there is nothing else.
func (r *Resolver) Resolve(ctx context.Context, request Request) (Result, error) {
	request.URL, _, _ = strings.Cut(urlkey.Normalize(request.URL), "#")
	if r.archive.Blocked(request.URL) {
		return Result{}, fmt.Errorf("%s is %w", request.URL, ErrBlocked)
	}
	s := &search{ctx: ctx, archive: r.archive, request: request, followRedirects: true}
	own, err := s.choose(request.URL)
	if err != nil {
		return Result{}, err
	}
	if !own.usable() && len(request.URL) <= longestVariedURL {
		if result, err := s.tryVariants(); !errors.Is(err, ErrNotArchived) {
			return result, err
		}
	}
	if !own.found {
		return Result{}, fmt.Errorf("%s is %w", request.URL, ErrNotArchived)
	}
	return Result{Capture: own.capture, Redirect: s.slashRedirect(&own.capture), flaw: own.flaw}, nil
}

// Open returns a capture's response with the payload as its author wrote it: without content
// coding, and without what a web archive added to a recovered file. Closing the reader closes the
// response's Body.
func (r *Resolver) Open(ctx context.Context, c index.Capture) (*index.Response, io.ReadCloser, error) {
	response, err := r.archive.Read(ctx, c)
	if err != nil {
		return nil, nil, err
	}
	decoded, err := response.Decoded()
	if err != nil {
		return nil, nil, err
	}
	cleaned := clean.Reader(decoded, c.MIME, clean.Options{Wayback: c.Recovered})
	return response, readCloser{cleaned, decoded}, nil
}

type readCloser struct {
	io.Reader
	io.Closer
}
