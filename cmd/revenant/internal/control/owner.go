package control

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/natefinch/atomic"

	"revenant/index"
)

// handshakeTimeout bounds how long a connection may take to say what it wants.
const handshakeTimeout = 10 * time.Second

// An owner runs other processes' jobs on the archive that it has open.
type owner struct {
	archive  *index.Archive
	contact  contact
	listener net.Listener
	guests   sync.WaitGroup
	// leaving ends resumable jobs, and quitting ends them all.
	leaving, quitting context.Context
}

// own runs a job, serves guests meanwhile, and closes the archive.
func own(ctx context.Context, archive *index.Archive, job Job, out Output) (err error) {
	defer func() { err = errors.Join(err, archive.Close()) }()
	quitting, quit := context.WithCancel(context.WithoutCancel(ctx))
	defer quit()
	leaving, leave := context.WithCancel(quitting)
	o := &owner{archive: archive, leaving: leaving, quitting: quitting}
	if err := o.listen(); err != nil {
		leave()
		return err
	}
	o.guests.Go(o.accept)

	err = job.Run(ctx, archive, out)

	// A stale file would only cost the next guest a failed connection.
	_ = os.Remove(filepath.Join(archive.Dir(), contactFile))
	_ = o.listener.Close()
	leave()
	// After Ctrl-C, guests get a moment to finish. Otherwise they get as long as they need.
	defer context.AfterFunc(ctx, func() { time.AfterFunc(2*time.Second, quit) })()
	o.guests.Wait()
	return err
}

func (o *owner) listen() (err error) {
	if o.listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
		return fmt.Errorf("cannot listen for other commands: %w", err)
	}
	o.contact = contact{Port: int(o.listener.Addr().(*net.TCPAddr).AddrPort().Port()), Token: rand.Text(), Answer: rand.Text()}
	content, err := json.Marshal(o.contact)
	if err != nil {
		return errors.Join(err, o.listener.Close())
	}
	// A new file gets mode 0600, where one that is replaced would keep its own.
	path := filepath.Join(o.archive.Dir(), contactFile)
	_ = os.Remove(path)
	if err := atomic.WriteFile(path, bytes.NewReader(content)); err != nil {
		return errors.Join(fmt.Errorf("cannot write in the archive folder: %w; check that its disk has room", err), o.listener.Close())
	}
	return nil
}

func (o *owner) accept() {
	for {
		conn, err := o.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			time.Sleep(100 * time.Millisecond) // Out of file descriptors, most likely.
			continue
		}
		o.guests.Go(func() {
			defer conn.Close()
			o.serve(conn)
		})
	}
}

func (o *owner) serve(conn net.Conn) {
	if !o.admit(conn) {
		return
	}
	out := &remoteOutput{encoder: gob.NewEncoder(conn)}
	var asked request
	if err := gob.NewDecoder(conn).Decode(&asked); err != nil || asked.Job == nil {
		out.finish(errors.New("the archive is owned by another version of Revenant, which cannot run this command: stop that one first"))
		return
	}
	ending := o.quitting
	if _, resumable := asked.Job.(Resumable); resumable {
		ending = o.leaving
	}
	ctx, cancel := context.WithCancel(ending)
	defer cancel()
	if err := conn.SetDeadline(time.Time{}); err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(io.Discard, conn) // It returns when the guest is gone.
		cancel()
	}()
	// A guest that has stopped reading must not keep an interrupted job blocked in a write.
	defer context.AfterFunc(ctx, func() { _ = conn.SetWriteDeadline(time.Now().Add(handshakeTimeout)) })()

	err := runContained(ctx, asked.Job, o.archive, out)
	if ending.Err() != nil && errors.Is(err, context.Canceled) {
		_ = out.send(event{Kind: handedBackEvent})
		return
	}
	out.finish(err)
}

func (o *owner) admit(conn net.Conn) bool {
	defer context.AfterFunc(o.leaving, func() { _ = conn.SetReadDeadline(time.Now().Add(time.Second)) })()
	token := make([]byte, len(o.contact.Token))
	if err := conn.SetDeadline(time.Now().Add(handshakeTimeout)); err != nil {
		return false
	}
	if _, err := io.ReadFull(conn, token); err != nil || subtle.ConstantTimeCompare(token, []byte(o.contact.Token)) != 1 {
		return false
	}
	_, err := io.WriteString(conn, o.contact.Answer)
	return err == nil
}

// runContained keeps a guest's panic from ending the owner.
func runContained(ctx context.Context, job Job, archive *index.Archive, out Output) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	return job.Run(ctx, archive, out)
}

// A remoteOutput sends a job's output to its guest. If that fails the guest is gone, which ends
// the job anyway.
type remoteOutput struct {
	lock    sync.Mutex
	encoder *gob.Encoder
}

func (r *remoteOutput) send(e event) error {
	r.lock.Lock()
	defer r.lock.Unlock()
	return r.encoder.Encode(e)
}

func (r *remoteOutput) Write(p []byte) (int, error) {
	if err := r.send(event{Kind: resultEvent, Data: p}); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (r *remoteOutput) Note(line string) { _ = r.send(event{Kind: noteEvent, Data: []byte(line)}) }

func (r *remoteOutput) Progress(p index.Progress) {
	_ = r.send(event{Kind: progressEvent, Progress: p})
}

func (r *remoteOutput) Listening(address string) {
	_ = r.send(event{Kind: listeningEvent, Data: []byte(address)})
}

func (r *remoteOutput) finish(err error) {
	final := event{Kind: finishedEvent}
	if err != nil {
		final.Status, final.Data = 1, []byte(err.Error())
	}
	if exit := (*Exit)(nil); errors.As(err, &exit) {
		final.Status = exit.Status
	}
	_ = r.send(final)
}
