package main

import (
	"cmp"
	"context"
	"errors"
	"net"
	"sync"
	"time"

	"revenant/cmd/revenant/internal/browser"
	"revenant/cmd/revenant/internal/control"
	"revenant/proxy"
	"revenant/replay"
)

// startupWatch is how long the button waits to see whether the browser fails, as one does that
// has no display.
const startupWatch = time.Second

// A browseButton does for the home page what the browse command does. Each browser gets a port of
// its own, on which the banner is on.
type browseButton struct {
	ctx     context.Context // closes the browsers
	handler *replay.Handler
	ca      *proxy.CA
	out     control.Output
	open    sync.WaitGroup
}

func (b *browseButton) press(url string) error {
	program, err := browser.Find("")
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	address := listener.Addr().String()
	_, port, _ := net.SplitHostPort(address)
	running, err := browser.Start(b.ctx, browser.Options{Program: program, Proxy: address, SPKIHash: b.ca.SPKIHash(), URL: cmp.Or(url, proxiedHome)})
	if err != nil {
		return errors.Join(err, listener.Close())
	}

	serving, stop := context.WithCancel(b.ctx)
	closed := make(chan error, 1)
	b.open.Go(func() { b.warn(proxy.Serve(serving, listener, b.handler.ForBrowser(port), b.ca)) })
	b.open.Go(func() {
		defer stop()
		err := running.Wait()
		b.warn(err)
		closed <- err
	})
	select {
	case err := <-closed:
		return err
	case <-time.After(startupWatch):
		return nil
	}
}

func (b *browseButton) warn(err error) {
	if err != nil {
		b.out.Note("Warning: " + err.Error())
	}
}
