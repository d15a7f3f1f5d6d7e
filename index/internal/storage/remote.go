package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"math"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	lru "github.com/hashicorp/golang-lru/v2"
)

var (
	// ErrChanged says that a remote file became another while it was being read.
	ErrChanged = errors.New("the server now has another version of the file")

	errNoRanges = errors.New("the server does not answer range requests, so single records cannot be fetched: download the file, and use that copy")
	errSilent   = errors.New("the server stopped answering")
)

const (
	// stallTimeout is how long a server may take to answer, or to send the next block.
	stallTimeout = 30 * time.Second
	// attempts and firstRetry make the retries of one request last about three seconds.
	attempts   = 5
	firstRetry = 200 * time.Millisecond
)

// IsRemote reports whether a location is an http, https or s3 URL rather than a path.
func IsRemote(location string) bool {
	scheme, _, found := strings.Cut(location, "://")
	scheme = strings.ToLower(scheme)
	return found && (scheme == "http" || scheme == "https" || scheme == "s3")
}

// CheckRemote says what is wrong with a URL, without using the network or repeating a password.
func CheckRemote(location string) error {
	if Redact(location) != location {
		return errors.New("a source's URL cannot hold a user name or password, since it is stored and shown")
	}
	if serverOf(location) == "" {
		return fmt.Errorf("%s names no host or bucket", location)
	}
	if _, _, isS3 := splitS3(location); isS3 {
		return nil
	}
	_, err := url.Parse(location)
	return err
}

// Redact returns a path or URL fit for a message: without any user name and password.
func Redact(location string) string {
	scheme, rest, isURL := strings.Cut(location, "://")
	at, server := strings.LastIndexByte(rest, '@'), serverOf(location)
	if !isURL || at < 0 || !strings.ContainsAny(server, "@:") {
		return location
	}
	// The colon may be a port's and the @ in a file's name, or else a password has a slash.
	if parsed, err := url.Parse(scheme + "://" + server); err == nil && parsed.User == nil && IsRemote(location) && !strings.HasSuffix(server, ":") {
		return location
	}
	return scheme + "://…" + rest[at:]
}

// A reply is the start of a range of a remote file.
type reply struct {
	body  io.ReadCloser
	stamp Stamp
}

// remoteStamp makes a Stamp of what a server says. In place of a time it has a hash of the
// version, since it is only ever compared.
func remoteStamp(size int64, etag, lastModified string) Stamp {
	version := fnv.New64a()
	_, _ = io.WriteString(version, cmp.Or(strings.Trim(strings.TrimPrefix(etag, "W/"), `"`), lastModified))
	return Stamp{Size: size, ModTime: int64(version.Sum64())}
}

// fetch asks once for the bytes [from, to). An error that no retry would cure is backoff.Permanent.
func fetch(ctx context.Context, location string, from, to int64) (reply, error) {
	if err := CheckRemote(location); err != nil {
		return reply{}, backoff.Permanent(err)
	}
	if bucket, key, ok := splitS3(location); ok {
		return fetchS3(ctx, bucket, key, from, to)
	}
	return fetchHTTP(ctx, location, from, to)
}

// retried repeats a failing step. Its last error looks like that of an absent disk, unless the
// file has changed.
func retried[T any](ctx context.Context, location string, step func() (T, error)) (T, error) {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.Multiplier = firstRetry, 2
	result, err := backoff.Retry(ctx, step, backoff.WithBackOff(pauses), backoff.WithMaxTries(attempts), backoff.WithMaxElapsedTime(2*stallTimeout))
	if err == nil || errors.Is(err, ErrChanged) {
		return result, err
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err // The location need not be said twice.
	}
	return result, &fs.PathError{Op: "fetch", Path: location, Err: err}
}

var transport = &http.Transport{
	Proxy:               http.ProxyFromEnvironment,
	DisableCompression:  true,
	MaxIdleConnsPerHost: 32,
	IdleConnTimeout:     time.Minute,

	ResponseHeaderTimeout: stallTimeout,
}

func fetchHTTP(ctx context.Context, location string, from, to int64) (reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location, nil)
	if err != nil {
		return reply{}, backoff.Permanent(err)
	}
	request.Header.Set("Range", byteRange(from, to))
	request.Header.Set("User-Agent", "Revenant")
	response, err := (&http.Client{Transport: transport}).Do(request)
	if err != nil {
		return reply{}, err
	}
	stamp, err := readRangeHeader(response.StatusCode, response.Header, from)
	if err != nil {
		_ = response.Body.Close() // It is of no use.
		return reply{}, err
	}
	return reply{body: response.Body, stamp: stamp}, nil
}

func byteRange(from, to int64) string {
	if to == math.MaxInt64 {
		return fmt.Sprintf("bytes=%d-", from)
	}
	return fmt.Sprintf("bytes=%d-%d", from, to-1)
}

func readRangeHeader(status int, header http.Header, from int64) (Stamp, error) {
	if status != http.StatusPartialContent {
		return Stamp{}, statusError(status, from)
	}
	var first, last, size int64
	if _, err := fmt.Sscanf(header.Get("Content-Range"), "bytes %d-%d/%d", &first, &last, &size); err != nil || first != from {
		return Stamp{}, backoff.Permanent(errNoRanges)
	}
	return remoteStamp(size, header.Get("Etag"), header.Get("Last-Modified")), nil
}

func statusError(status int, from int64) error {
	answer := fmt.Errorf("the server answered %d %s", status, http.StatusText(status))
	switch {
	case status == http.StatusOK:
		return backoff.Permanent(errNoRanges)
	case status == http.StatusRequestedRangeNotSatisfiable && from == 0:
		return backoff.Permanent(errors.New("the file is empty"))
	case status == http.StatusRequestedRangeNotSatisfiable:
		return backoff.Permanent(ErrChanged)
	case status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout:
		return answer
	}
	return backoff.Permanent(answer)
}

// outageMemory is how long a server that could not be reached is not tried again, so that a
// thousand reads do not each sit through the retries.
const outageMemory = 3 * time.Second

type outage struct {
	at    time.Time
	cause error
}

var outages, _ = lru.New[string, outage](256)

func serverOf(location string) string {
	_, rest, _ := strings.Cut(location, "://")
	server, _, _ := strings.Cut(rest, "/")
	return server
}

func noteOutage(ctx context.Context, location string, err error) {
	if unreached, ok := errors.AsType[*net.OpError](err); ok && ctx.Err() == nil {
		outages.Add(serverOf(location), outage{at: time.Now(), cause: unreached})
	}
}
