// Package process runs programs and measures the time, memory and files that they use.
package process

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// Usage is what a program cost from start to end.
type Usage struct {
	Wall, CPU time.Duration
	Peak      int64 // resident bytes; 0 where the system does not say
	PeakOwn   int64 // the same without mapped files, which the system can drop; sampled, on Linux
	PeakFiles int   // the most files open at once; sampled, on Linux
}

// A Snapshot is the state of a running program. It is zero except on Linux.
type Snapshot struct {
	CPU       time.Duration // time used so far, including that of its running children
	Peak, Own int64         // resident bytes: the most so far, and now without mapped files
	Read      int64         // bytes read from files and sockets
	Files     int           // open files, including sockets
}

// A Process is a program that has been started.
type Process struct {
	Started time.Time
	command *exec.Cmd
	stderr  bytes.Buffer
	ended   chan struct{}
	usage   Usage
	err     error
}

// Command is exec.CommandContext, except that the end of ctx asks the program to stop before it is killed.
func Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Cancel = func() error { return interrupt(command.Process) }
	command.WaitDelay = time.Minute
	return command
}

// Run runs a command to its end.
func Run(command *exec.Cmd) (Usage, error) {
	p, err := Start(command)
	if err != nil {
		return Usage{}, err
	}
	return p.Wait()
}

// Start starts a command, and keeps its standard error to explain a failure.
func Start(command *exec.Cmd) (*Process, error) {
	p := &Process{Started: time.Now(), command: command, ended: make(chan struct{})}
	command.Stderr = &p.stderr
	if err := command.Start(); err != nil {
		return nil, err
	}
	go p.watch()
	return p, nil
}

// watch samples the program's usage until it ends.
func (p *Process) watch() {
	defer close(p.ended)
	exited := make(chan error)
	go func() { exited <- p.command.Wait() }()
	for tick := time.Tick(50 * time.Millisecond); ; {
		select {
		case <-tick:
			now := p.Snapshot()
			p.usage.Peak = max(p.usage.Peak, now.Peak)
			p.usage.PeakOwn = max(p.usage.PeakOwn, now.Own)
			p.usage.PeakFiles = max(p.usage.PeakFiles, now.Files)
		case p.err = <-exited:
			state := p.command.ProcessState
			p.usage.Wall = time.Since(p.Started)
			p.usage.CPU = state.UserTime() + state.SystemTime()
			p.usage.Peak = cmp.Or(finalPeak(state), p.usage.Peak)
			return
		}
	}
}

// Ended is closed when the program has ended.
func (p *Process) Ended() <-chan struct{} { return p.ended }

// Wait waits for the end. An exit status other than 0 is an error.
func (p *Process) Wait() (Usage, error) {
	<-p.ended
	if p.err != nil {
		said := strings.TrimSpace(p.Stderr())
		return p.usage, fmt.Errorf("%s: %w: %s", strings.Join(p.command.Args, " "), p.err, said[max(0, len(said)-2000):])
	}
	return p.usage, nil
}

// Stderr waits for the end, and returns the program's standard error.
func (p *Process) Stderr() string {
	<-p.ended
	return p.stderr.String()
}

// Stop ends the program as Ctrl-C would. It returns an error only if the program had already failed.
// It may be called more than once.
func (p *Process) Stop() (Usage, error) {
	select {
	case <-p.ended:
	default:
		_ = interrupt(p.command.Process) // It may have just ended.
		<-p.ended
		p.err = nil
	}
	return p.Wait()
}

// Close is Stop for a defer, where the outcome is of no use.
func (p *Process) Close() { _, _ = p.Stop() }

// Snapshot returns the present state of the running program.
func (p *Process) Snapshot() Snapshot { return snapshot(p.command.Process.Pid) }

// interrupt sends Ctrl-C to a process, or kills it on a system that has no signals.
func interrupt(p *os.Process) error {
	if p.Signal(os.Interrupt) != nil {
		return p.Kill()
	}
	return nil
}
