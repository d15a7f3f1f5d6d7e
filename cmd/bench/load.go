package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// A request is a GET that must succeed.
type request struct {
	target string // a path, or a proxy's absolute URL
	host   string // empty for the server's own address
	want   string // what the body must hold
}

// text returns the request as it is sent to the server at the given address.
func (r request) text(server string) string {
	return "GET " + r.target + " HTTP/1.1\r\nHost: " + cmp.Or(r.host, server) + "\r\n\r\n"
}

// A load keeps connections busy, each with one request after another. It does what wrk cannot:
// it checks each answer, and can go through a tunnel.
type load struct {
	dial        func() (net.Conn, error)
	connections int
	duration    time.Duration
	next        func(*rand.Rand) request
}

type loadResult struct {
	latencies []time.Duration
	elapsed   time.Duration
}

func (r loadResult) rate() float64 { return float64(len(r.latencies)) / r.elapsed.Seconds() }

// load records the rate and the median latency of a load.
func (r *report) load(label string, result loadResult) {
	r.figure(label, result.rate(), perSecond)
	r.figure("  median latency", percentile(result.latencies, 0.5), inSeconds)
}

// run sends requests for the duration of the load. It stops with an error at the first wrong answer.
func (l load) run(ctx context.Context) (loadResult, error) {
	started := time.Now()
	latencies := make([][]time.Duration, l.connections)
	group, ctx := errgroup.WithContext(ctx)
	for i := range l.connections {
		group.Go(func() error {
			conn, err := l.dial()
			if err != nil {
				return err
			}
			defer conn.Close()
			c := connection{Conn: conn, in: bufio.NewReaderSize(conn, 32<<10)}
			// Each run asks for other URLs, so that no cache is warmed for the next.
			random := rand.New(rand.NewPCG(uint64(started.UnixNano()), uint64(i)))
			for ctx.Err() == nil {
				r := l.next(random)
				sent := time.Now()
				if err := c.get(r); err != nil {
					return fmt.Errorf("%s: %w", r.target, err)
				}
				latencies[i] = append(latencies[i], time.Since(sent))
				if time.Since(started) >= l.duration {
					break
				}
			}
			return ctx.Err()
		})
	}
	err := group.Wait()
	return loadResult{slices.Concat(latencies...), time.Since(started)}, err
}

type connection struct {
	net.Conn
	in   *bufio.Reader
	body bytes.Buffer
}

func (c *connection) get(r request) error {
	if err := c.SetDeadline(time.Now().Add(2 * time.Minute)); err != nil {
		return err
	}
	if _, err := io.WriteString(c, r.text(c.RemoteAddr().String())); err != nil {
		return err
	}
	response, err := http.ReadResponse(c.in, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	c.body.Reset()
	if _, err := c.body.ReadFrom(response.Body); err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK || !bytes.Contains(c.body.Bytes(), []byte(r.want)) {
		return fmt.Errorf("wanted 200 with %q, and got %s with %.300q", r.want, response.Status, c.body.Bytes())
	}
	return nil
}

func (s *server) dial() (net.Conn, error) { return net.Dial("tcp", s.address) }
