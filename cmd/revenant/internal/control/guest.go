package control

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"time"
)

var (
	errNoOwner    = errors.New("no owner answers")
	errHandedBack = errors.New("the owner left before the job was done")
)

// submit has the archive's owner run a job, and relays its output.
func submit(ctx context.Context, dir string, job Job, out Output) error {
	conn, err := connect(dir)
	if err != nil {
		return errors.Join(errNoOwner, err)
	}
	defer conn.Close()
	if err := gob.NewEncoder(conn).Encode(request{Job: job}); err != nil {
		return errors.Join(errNoOwner, err)
	}
	// On Ctrl-C, wait for the job to stop, so that it has when this command returns.
	defer context.AfterFunc(ctx, func() {
		_ = conn.CloseWrite()
		_ = conn.SetReadDeadline(time.Now().Add(handshakeTimeout))
	})()

	wroteResults, err := relay(gob.NewDecoder(conn), out)
	_, resumable := job.(Resumable)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, errHandedBack) && wroteResults && !resumable:
		return fmt.Errorf("the Revenant that owned %s stopped in the middle of this command: run it again", dir)
	}
	return err
}

func connect(dir string) (*net.TCPConn, error) {
	c, err := readContact(dir)
	if err != nil {
		return nil, err
	}
	conn, err := net.DialTimeout("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(c.Port)), handshakeTimeout)
	if err != nil {
		return nil, err
	}
	answer := make([]byte, len(c.Answer))
	if err = conn.SetDeadline(time.Now().Add(handshakeTimeout)); err == nil {
		_, err = io.WriteString(conn, c.Token)
	}
	if err == nil {
		_, err = io.ReadFull(conn, answer)
	}
	if err != nil || string(answer) != c.Answer {
		return nil, errors.Join(errors.New("another program has the owner's port"), err, conn.Close())
	}
	return conn.(*net.TCPConn), conn.SetDeadline(time.Time{})
}

// relay passes events on until the last. An owner that vanishes has handed the job back.
func relay(events *gob.Decoder, out Output) (wroteResults bool, err error) {
	for {
		var e event
		if err := events.Decode(&e); err != nil {
			return wroteResults, errHandedBack
		}
		switch e.Kind {
		case resultEvent:
			wroteResults = true
			if _, err := out.Write(e.Data); err != nil {
				return true, err
			}
		case noteEvent:
			out.Note(string(e.Data))
		case progressEvent:
			out.Progress(e.Progress)
		case listeningEvent:
			out.Listening(string(e.Data))
		case handedBackEvent:
			return wroteResults, errHandedBack
		case finishedEvent:
			if e.Status == 0 {
				return wroteResults, nil
			}
			return wroteResults, &Exit{Status: e.Status, Message: string(e.Data)}
		}
	}
}
