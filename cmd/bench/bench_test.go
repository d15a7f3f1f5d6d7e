package main

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestMeasurementsRunAtATinyScale(t *testing.T) {
	program := filepath.Join(t.TempDir(), "revenant.exe")
	if out, err := exec.Command("go", "build", "-o", program, "../revenant").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	var out bytes.Buffer
	if err := run(t.Context(), []string{"-revenant", program, "-scale", "0.001", "-runs", "1", "-only", "record,start"}, &out); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	for _, want := range []string{"gzip: all 2.15 MB", "first page after the start, 100 captures", "0 met, 0 missed"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}
}

func TestMediansAreJudged(t *testing.T) {
	var out bytes.Buffer
	r := report{out: &out, scale: 1}
	for _, run := range []struct{ memory, rate float64 }{{400e6, 2000}, {100e6, 500}, {299e6, 999}} {
		r.startRun()
		r.atMost("memory", run.memory, 300e6, inBytes)
		r.atLeast("rate", run.rate, 1000, perSecond)
		r.figure("again", 1, asNumber)
		r.figure("again", run.rate, asNumber)
	}
	r.print()
	r.summarize()
	const want = "memory 299 MB (100 MB to 400 MB) at most 300 MB met " +
		"rate 999/s (500/s to 2,000/s) at least 1,000/s MISSED " +
		"again 1 (1 to 1) again 999 (500 to 2,000) " +
		"Targets: 1 met, 1 missed MISSED rate: 999/s, for at least 1,000/s"
	if got := strings.Join(strings.Fields(out.String()), " "); got != want {
		t.Errorf("got:\n%s", &out)
	}
}

func TestChoose(t *testing.T) {
	if all, _ := choose("all"); len(all) != len(measurements) {
		t.Errorf("all is %d of %d measurements", len(all), len(measurements))
	}
	if _, err := choose("record,speed"); err == nil || !strings.Contains(err.Error(), `"speed"`) {
		t.Errorf("an unknown name gave %v", err)
	}
}

func TestWrongPayloadsAreNoticed(t *testing.T) {
	payload := strings.Repeat("x", 64<<10)
	for _, wrong := range []string{"", payload[1:], payload + "x", payload[1:] + "y"} {
		if sameBytes(strings.NewReader(wrong), strings.NewReader(payload)) == nil {
			t.Errorf("%d wrong bytes passed", len(wrong))
		}
	}
}
