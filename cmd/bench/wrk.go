package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"revenant/cmd/bench/internal/process"
)

const connections = 16

// A rate is the outcome of some seconds of requests.
type rate struct {
	perSecond            float64
	serverCPU, clientCPU float64 // seconds for each request; 0 if unknown
}

// rate records a rate, and what each request cost.
func (r *report) rate(label string, measured rate) {
	r.figure(label, measured.perSecond, perSecond)
	if measured.serverCPU > 0 {
		r.figure("  CPU time for each, in the server", measured.serverCPU, inSeconds)
	}
	if measured.serverCPU > 0 && measured.clientCPU > 0 {
		r.figure("  in wrk", measured.clientCPU, inSeconds)
	}
}

// loadDuration is how long each measurement of a rate lasts.
func (b *bench) loadDuration() time.Duration { return max(time.Second, scaled(b, 5*time.Second)) }

// wrkScript sends the requests of a file in turn, with each thread starting at another place in it. It
// does not split the file into requests beforehand, since the first thread would already be running,
// untimed, while the second did so.
const wrkScript = `
local threads, requests, position = 0
function setup(thread)
  threads = threads + 1
  thread:set("number", threads)
end
function init(args)
  requests = io.open(args[1], "rb"):read("*a")
  position = requests:find("\r\n\r\n", math.floor(#requests * (number - 1) / 2), true) + 4
end
function request()
  local start = position < #requests and position or 1
  position = requests:find("\r\n\r\n", start, true) + 4
  return requests:sub(start, position - 1)
end
function done(summary)
  local e = summary.errors
  io.write(string.format("totals %d %d %d\n", summary.requests, summary.duration, e.connect + e.read + e.write + e.status))
end
`

// wrk measures a server's rate with the wrk program. That counts a redirect as success, so a short
// load that checks each answer runs first.
func (b *bench) wrk(s *server, next func(*rand.Rand) request) (rate, error) {
	trial := load{dial: s.dial, connections: connections, duration: b.loadDuration() / 10, next: next}
	if _, err := trial.run(b.ctx); err != nil {
		return rate{}, err
	}
	var list bytes.Buffer
	random := rand.New(rand.NewPCG(rand.Uint64(), 0))
	for range 1 + scaled(b, 100_000) {
		list.WriteString(next(random).text(s.address))
	}
	if err := os.WriteFile(b.path("requests.txt"), list.Bytes(), 0o644); err != nil {
		return rate{}, err
	}
	if err := os.WriteFile(b.path("wrk.lua"), []byte(wrkScript), 0o644); err != nil {
		return rate{}, err
	}
	var stdout bytes.Buffer
	command := b.command("wrk", "-t2", fmt.Sprint("-c", connections), fmt.Sprint("-d", int(b.loadDuration().Seconds())),
		"-s", "wrk.lua", "http://"+s.address, "--", "requests.txt")
	command.Stdout = &stdout
	before := s.Snapshot()
	usage, err := process.Run(command)
	if err != nil {
		return rate{}, err
	}
	var requests, microseconds, failures float64
	_, totals, _ := strings.Cut(stdout.String(), "totals")
	if _, err := fmt.Sscan(totals, &requests, &microseconds, &failures); err != nil || requests == 0 || failures > 0 {
		return rate{}, fmt.Errorf("requests failed:\n%s", &stdout)
	}
	return rate{
		perSecond: requests / microseconds * 1e6,
		serverCPU: (s.Snapshot().CPU - before.CPU).Seconds() / requests,
		clientCPU: usage.CPU.Seconds() / requests,
	}, nil
}
