//go:build unix

package main

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"revenant/internal/testkit"
)

// A workplace is a folder in which the real program is run.
type workplace struct {
	t   *testing.T
	dir string
}

// newWorkplace holds a disk with every kind of source, large enough to be interrupted.
func newWorkplace(t *testing.T) workplace {
	t.Parallel()
	w := workplace{t, t.TempDir()}
	pages := func(host string, count int) (records []testkit.Record) {
		for i := range count {
			records = append(records, testkit.Record{URL: fmt.Sprintf("http://%s/%d", host, i), Body: fmt.Sprintf("<p>common page%d %s", i, testkit.Digest(host+fmt.Sprint(i)))})
		}
		return records
	}
	testkit.WriteWARC(t, filepath.Join(w.dir, "disk", "a.warc.gz"), pages("a.example", 300)...)
	testkit.WriteWARC(t, filepath.Join(w.dir, "disk", "b.warc"), pages("b.example", 600)...)
	plain, err := os.ReadFile(testkit.WriteWARC(t, filepath.Join(w.dir, "plain.warc"), pages("c.example", 300)...))
	w.check(err)
	w.check(os.WriteFile(filepath.Join(w.dir, "disk", "whole.warc.gz"), testkit.Gzip(plain), 0o644))
	w.check(os.Mkdir(filepath.Join(w.dir, "disk", "example.org"), 0o755))
	for i, page := range pages("example.org", 200) {
		w.check(os.WriteFile(filepath.Join(w.dir, "disk", "example.org", fmt.Sprintf("%d.html", i)), []byte(page.Body), 0o644))
	}
	return w
}

func (w workplace) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w workplace) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir, command.Env = w.dir, append(os.Environ(), isolated(w.dir)...)
	return command
}

func (w workplace) run(args ...string) string {
	w.t.Helper()
	output, err := w.command("revenant", args...).Output()
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
		w.t.Fatalf("%v: %v: %s", args, err, exit.Stderr)
	}
	w.check(err)
	return string(output)
}

// state is what a user can tell of an archive.
func (w workplace) state(archive string) string {
	w.t.Helper()
	copies, err := filepath.Glob(filepath.Join(w.dir, archive, "copies", "*", "*"))
	w.check(err)
	status := strings.ReplaceAll(w.run("status", "--json", "--archive", archive), archive, "")
	total, _, _ := strings.Cut(w.run("search", "common", "--json", "--archive", archive), `"hits"`)
	return fmt.Sprint(status, total, len(copies), "\n", w.run("cdx", "--archive", archive))
}

func (w workplace) expectState(archive, want string) {
	w.t.Helper()
	if got := w.state(archive); got != want {
		w.t.Fatalf("the archive differs from an undisturbed one:\n%.2500s\nwant\n%.2500s", got, want)
	}
}

// undisturbed adds the disk to an archive of its own, and returns its state and the time it took.
func (w workplace) undisturbed() (string, time.Duration) {
	start := time.Now()
	w.run("add", "disk", "--archive", "undisturbed")
	took := time.Since(start)
	return w.state("undisturbed"), took
}

func TestKillingAtAnyMomentLosesNothing(t *testing.T) {
	w := newWorkplace(t)
	want, took := w.undisturbed()
	random := rand.New(rand.NewPCG(1, 2))
	for _, args := range [][]string{{"add", "disk", "--archive", "killed"}, {"reindex", "--archive", "killed"}} {
		const kills = 6
		for i := range kills {
			command := w.command("revenant", args...)
			w.check(command.Start())
			time.Sleep(time.Duration((float64(i) + random.Float64()) / kills * 0.6 * float64(took)))
			_ = command.Process.Kill() // It may have finished.
			_ = command.Wait()
		}
		w.run(args...)
		w.expectState("killed", want)
	}
}

// A limit on the size of files makes writes fail as a full disk does.
func TestFailedWritesLoseNothing(t *testing.T) {
	w := newWorkplace(t)
	want, _ := w.undisturbed()
	for _, blocks := range []int{0, 2, 40, 200} {
		output, err := w.command("sh", "-c", fmt.Sprintf("ulimit -f %d; exec revenant add disk --archive full", blocks)).CombinedOutput()
		if exit := (*exec.ExitError)(nil); !errors.As(err, &exit) || exit.ExitCode() != exitFailed || !strings.Contains(string(output), "file too large") {
			t.Fatalf("with files of %d blocks: %v: %s", blocks, err, output)
		}
	}
	w.run("add", "disk", "--archive", "full")
	w.expectState("full", want)
}

func TestAnAddOutlivesTheServerThatRanIt(t *testing.T) {
	w := newWorkplace(t)
	want, _ := w.undisturbed()
	owner := startServer(t, w.command("revenant", "serve", "--listen", "127.0.0.1:0", "--archive", "handed"))
	add := w.command("revenant", "add", "disk", "--archive", "handed")
	w.check(add.Start())
	w.check(eventually(func() bool {
		_, body, err := get("", "http://"+owner.address+"/cdx?url=a.example/0")
		return err == nil && strings.Contains(body, "a.warc.gz")
	}))
	owner.kill()
	w.check(add.Wait())
	w.expectState("handed", want)
}

func TestServeFinishesWhatAnInterruptedAddBegan(t *testing.T) {
	w := newWorkplace(t)
	want, _ := w.undisturbed()
	add := w.command("revenant", "add", "disk", "--archive", "resumed")
	notes, err := add.StderrPipe()
	w.check(err)
	w.check(add.Start())
	for lines := bufio.NewScanner(notes); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "Reading") {
			w.check(add.Process.Signal(os.Interrupt))
		}
	}
	if err := add.Wait(); err != nil && add.ProcessState.ExitCode() != exitFailed {
		t.Fatal(err)
	}
	s := startServer(t, w.command("revenant", "serve", "--listen", "127.0.0.1:0", "--archive", "resumed"))
	w.check(awaitRest(s.address))
	s.interrupt(t)
	w.expectState("resumed", want)
}
