package console

import (
	"strings"
	"testing"
	"time"

	"revenant/index"
)

// shown plays four seconds of reading, at 10 MB a second, and returns what reaches stderr.
func shown(terminal bool) string {
	var stdout, stderr strings.Builder
	now := time.Unix(0, 0)
	c := &Console{stdout: &stdout, stderr: &stderr, terminal: terminal, now: func() time.Time { return now }}
	for tenths := range int64(41) {
		c.Progress(index.Progress{Phase: index.Reading, Done: tenths * 1e6, Total: 100e6})
		now = now.Add(100 * time.Millisecond)
	}
	c.Notify("title\x1b[2J\nwith a break")
	return stderr.String()
}

func TestPlainLinesOffATerminal(t *testing.T) {
	want := "Reading: 20% of 100 MB, 10 MB/s, 8s left\nReading: 40% of 100 MB, 10 MB/s, 6s left\ntitle [2J with a break\n"
	if got := shown(false); got != want {
		t.Errorf("got %q", got)
	}
}

func TestABarOnATerminal(t *testing.T) {
	got := shown(true)
	if !strings.Contains(got, "40% |████████ ") || !strings.Contains(got, "Reading, 10 MB/s, 6s left") ||
		strings.Count(got, "\n") != 1 || !strings.HasSuffix(got, "\rtitle [2J with a break\n") {
		t.Errorf("got %q", got)
	}
}

func TestDuration(t *testing.T) {
	for d, want := range map[time.Duration]string{0: "1s", 95 * time.Second: "1m35s", 10 * time.Minute: "10m", 26*time.Hour + 5*time.Minute: "26h5m"} {
		if got := Duration(d); got != want {
			t.Errorf("%v is %q, want %q", d, got, want)
		}
	}
}
