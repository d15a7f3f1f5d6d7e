package main

import (
	"context"
	"encoding/gob"
	"errors"
	"log/slog"
	"net"
	"slices"
	"strings"
	"sync"

	"revenant/cmd/revenant/internal/control"
	"revenant/index"
	"revenant/index/period"
	"revenant/proxy"
	"revenant/replay"
)

func init() { gob.Register(&serveJob{}) }

// A serveJob answers requests, and meanwhile adds sources.
type serveJob struct {
	Sources sourceOptions
	Watch   bool

	Date             period.Period
	Clean, PathsOnly bool
	Banner           string
	PlayerDirs       []string
	ConfigDir        string

	Port             string
	Loopback         bool
	Hosts            []string
	Password         string
	Public, ReadOnly bool

	front *control.Front // nil in another process than the one that holds the port
}

func (*serveJob) Resumable() {}

var bannerChoices = map[string]replay.Banner{"on": replay.BannerOn, "off": replay.BannerOff}

func (j *serveJob) Run(ctx context.Context, a *index.Archive, out control.Output) error {
	if len(j.Sources.Paths) == 0 {
		if err := checkCollection(a, j.Sources.Collection); err != nil {
			return err
		}
		if a.Status().Sources == 0 {
			out.Note(`The archive is empty. Run "revenant add PATH" in another terminal, and what it adds is served at once.`)
		}
	}
	ca, err := proxy.LoadCA(j.ConfigDir)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	button := &browseButton{ctx: ctx, ca: ca, out: out}
	defer button.open.Wait()
	recoverer := &pageRecoverer{ctx: ctx, archive: a, out: out, configDir: j.ConfigDir, noText: j.Sources.NoText}
	defer recoverer.running.Wait()
	defer cancel()
	handler, err := replay.NewHandler(a, replay.Options{
		Date: j.Date, Collection: j.Sources.Collection, Clean: j.Clean, Banner: bannerChoices[j.Banner], PathsOnly: j.PathsOnly,
		PlayerDirs: j.PlayerDirs, Port: j.Port, Loopback: j.Loopback, Hosts: j.Hosts,
		Password: j.Password, Public: j.Public, ReadOnly: j.ReadOnly, Browse: button.press, Recoverer: recoverer,
		Log: slog.New(slog.NewTextHandler(noteWriter{out}, nil)),
	})
	if err != nil {
		return err
	}
	button.handler = handler
	listener, relayTo, err := j.listen()
	if err != nil {
		return err
	}

	var indexing sync.WaitGroup
	defer indexing.Wait()
	defer cancel()
	// No request is answered before the status shows that indexing has begun.
	begun, announced := make(chan struct{}), make(chan struct{})
	begin := sync.OnceFunc(func() {
		close(begun)
		<-announced
	})
	indexing.Go(func() {
		defer begin()
		if err := j.index(ctx, a, out, begin); err != nil && !errors.Is(err, context.Canceled) {
			out.Note("Warning: indexing has stopped, and serving goes on: " + err.Error())
		}
	})
	<-begun
	out.Listening(relayTo)
	close(announced)
	return errors.Join(proxy.Serve(ctx, listener, handler, ca), ctx.Err())
}

// listen returns the port itself, or else a listener and the address to relay the port to.
func (j *serveJob) listen() (listener net.Listener, relayTo string, err error) {
	if j.front != nil {
		return j.front.Take(), "", nil
	}
	if listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
		return nil, "", err
	}
	return listener, listener.Addr().String(), nil
}

// index adds the paths, finishes earlier work, and then watches if it is to.
func (j *serveJob) index(ctx context.Context, a *index.Archive, out control.Output, begin func()) error {
	j.Sources.noteArchiveInside(a, out)
	options := j.Sources.forIndex(out)
	options.Resume = true
	options.Progress = func(p index.Progress) {
		begin()
		out.Progress(p)
	}
	options.Captures = func(report index.AddReport) {
		if noteProblems(out, &report); len(report.Sources) > 0 {
			out.Note(summary(&report))
		}
	}
	present := slices.DeleteFunc(slices.Clone(j.Sources.Paths), func(path string) bool {
		return j.Watch && errors.Is(index.CheckPath(ctx, path), index.ErrEmpty)
	})
	if _, err := a.Add(ctx, present, options); err != nil || !j.Watch {
		return err
	}
	options.Estimated = nil
	return a.Watch(ctx, j.Sources.Paths, options)
}

// A noteWriter turns each line of a log into a note.
type noteWriter struct{ out control.Output }

func (w noteWriter) Write(p []byte) (int, error) {
	w.out.Note(strings.TrimSpace(string(p)))
	return len(p), nil
}
