package control

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"revenant/index"
)

func init() {
	Version = "v2.0"
	gob.Register(&echoJob{})
	gob.Register(&waitJob{})
}

type echoJob struct {
	Text  string
	Panic bool
}

func (j *echoJob) Run(_ context.Context, _ *index.Archive, out Output) error {
	if j.Panic {
		panic("on purpose")
	}
	fmt.Fprint(out, j.Text)
	return &Exit{Status: 3, Message: "partly"}
}

// A waitJob says that it has begun, and lasts until it is interrupted.
type waitJob struct{ Name string }

func (*waitJob) Resumable() {}

func (j *waitJob) Run(ctx context.Context, _ *index.Archive, out Output) error {
	out.Notify(j.Name)
	<-ctx.Done()
	return ctx.Err()
}

type recorder struct {
	strings.Builder
	notes chan string
}

func (r *recorder) Notify(line string)      { r.notes <- line }
func (r *recorder) Progress(index.Progress) {}
func (r *recorder) Listening(string)        {}

// runWaiting starts a waitJob and returns once it runs. Stopping it waits for Run to return.
func runWaiting(t *testing.T, dir string) (out *recorder, stop func()) {
	out = &recorder{notes: make(chan string, 4)}
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- Run(ctx, dir, index.Create, &waitJob{Name: "begun"}, out) }()
	select {
	case <-out.notes:
	case err := <-ended:
		t.Fatal(err)
	}
	var stopped atomic.Bool
	stop = func() {
		if cancel(); !stopped.Swap(true) {
			if err := <-ended; !errors.Is(err, context.Canceled) {
				t.Errorf("the job ended with %v", err)
			}
		}
	}
	t.Cleanup(stop)
	return out, stop
}

func TestAClientBehavesAsAnOwnerWould(t *testing.T) {
	dir := t.TempDir()
	for _, role := range []string{"owner", "client"} {
		if role == "client" {
			runWaiting(t, dir)
			if err := Run(t.Context(), dir, index.Open, &echoJob{Panic: true}, &recorder{}); err == nil || !strings.Contains(err.Error(), "on purpose") {
				t.Errorf("a panic gave %v", err)
			}
		}
		out := &recorder{}
		err := Run(t.Context(), dir, index.Create, &echoJob{Text: "not UTF-8: \x8e"}, out)
		if exit := (*Exit)(nil); !errors.As(err, &exit) || *exit != (Exit{3, "partly"}) || out.String() != "not UTF-8: \x8e" {
			t.Errorf("as %s: got %q, %v", role, out.String(), err)
		}
	}
}

func TestAClientTakesOverFromAnOwnerThatLeaves(t *testing.T) {
	dir := t.TempDir()
	_, stopOwner := runWaiting(t, dir)
	client, _ := runWaiting(t, dir)
	stopOwner()
	<-client.notes
	if _, err := index.Open(dir); !errors.Is(err, index.ErrInUse) {
		t.Errorf("nobody owns the archive: %v", err)
	}
}

func TestOnlyTheTokenIsAdmitted(t *testing.T) {
	dir := t.TempDir()
	runWaiting(t, dir)
	if info, err := os.Stat(filepath.Join(dir, contactFile)); err != nil || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Fatalf("the contact file is %v, %v", info, err)
	}
	c, err := readContact(dir)
	if err != nil {
		t.Fatal(err)
	}
	conn, err := net.Dial("tcp", fmt.Sprintf("127.0.0.1:%d", c.Port))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	fmt.Fprint(conn, strings.Repeat("A", len(c.Token)))
	if answer, _ := io.ReadAll(conn); len(answer) > 0 {
		t.Errorf("a wrong token was answered with %q", answer)
	}
}
