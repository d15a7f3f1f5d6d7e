package jobs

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

// ProxiedHome is the address of the home page in a browser that is set to the proxy.
const ProxiedHome = "http://revenant/"

// startupWatch is how long the button waits to see whether the browser fails to start, as it does when
// there is no display.
const startupWatch = time.Second

// A browseButton does for the home page what the browse command does. Each browser gets a port of
// its own, on which the banner is on.
type browseButton struct {
	ctx     context.Context // The browsers are closed when ctx ends.
	handler *replay.Handler
	ca      *proxy.CA
	out     control.Output
	open    sync.WaitGroup
}

// press starts a browser at url, or at the home page if url is empty, and serves it until it is
// closed.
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
	if browser.LacksSandbox() {
		b.out.Notify(browser.SandboxWarning)
	}
	running, err := browser.Start(b.ctx, browser.Options{
		Program: program, Proxy: address, SPKIHash: b.ca.SPKIHash(), URL: cmp.Or(url, ProxiedHome),
	})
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
		b.out.Notify("Warning: " + err.Error())
	}
}
