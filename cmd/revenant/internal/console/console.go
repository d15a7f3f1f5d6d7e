// Package console shows a command's results, messages and progress: with a bar on a terminal, and
// as plain lines elsewhere.
package console

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/term"

	"revenant/index"
)

// A Console writes results to one stream and everything else to another. It is safe for
// concurrent use.
type Console struct {
	lock           sync.Mutex
	stdout, stderr io.Writer
	terminal       bool // whether stderr is a terminal
	now            func() time.Time
	meter          *meter
}

// New returns a console on the given streams.
func New(stdout, stderr io.Writer) *Console {
	file, isFile := stderr.(*os.File)
	terminal := isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
	return &Console{stdout: stdout, stderr: stderr, terminal: terminal, now: time.Now}
}

// Write writes results.
func (c *Console) Write(p []byte) (int, error) {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.meter.erase()
	return c.stdout.Write(p)
}

// Notify writes one line for the user.
func (c *Console) Notify(line string) {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.notify(line)
}

func (c *Console) notify(line string) {
	c.meter.erase()
	fmt.Fprintln(c.stderr, Plain(line))
}

// Progress shows how far long work has come. Work that ends quickly shows nothing.
func (c *Console) Progress(p index.Progress) {
	c.lock.Lock()
	defer c.lock.Unlock()
	now := c.now()
	isNewPhase := c.meter == nil || c.meter.last.Phase != p.Phase || p.Done < c.meter.last.Done
	if isNewPhase {
		c.meter.erase()
		c.meter = &meter{started: now, doneAtStart: p.Done, shown: now}
	}
	m := c.meter
	if p.Paused != "" && m.last.Paused == "" {
		c.notify("Paused: " + p.Paused + ".")
	}
	m.last = p
	switch {
	case p.Total > 0 && p.Done >= p.Total:
		m.erase()
	case c.terminal && now.Sub(m.started) >= barDelay:
		m.draw(c.stderr, now)
	case !c.terminal && now.Sub(m.shown) >= lineInterval:
		m.shown = now
		c.notify(m.line(now))
	}
}

// Close removes any progress bar.
func (c *Console) Close() {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.meter.erase()
}

// Plain makes archived text safe to print on one line: it cannot move the cursor or set colours.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
