package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"revenant/cmd/revenant/internal/control"
	"revenant/cmd/revenant/internal/jobs"
	"revenant/internal/interrupt"
)

const (
	defaultListen = "127.0.0.1:8080"
	// relayTimeout is how long clients get to take the end of what another process has answered.
	relayTimeout = 10 * time.Second
)

func (app *application) serveCommand() *cobra.Command {
	job := &jobs.Serve{}
	o := &serveOptions{}
	command := &cobra.Command{
		Use:     "serve [PATH...]",
		GroupID: groupUse,
		Short:   "Serve the archive to a browser",
		Long: `Serve the archive at once, while adding any paths and finishing earlier work.

One address does everything. Open it to search and browse, or set it as a browser's
proxy to visit the sites at their own addresses. Nothing is fetched from the live web.
Listening beyond this machine needs either a password or --public.`,
		Example: `  revenant serve ~/rescued
  revenant serve --date 2001 --listen 127.0.0.1:9000
  revenant serve --listen 0.0.0.0:8080 --public --host archive.example.org
  revenant serve --url https://example.org/archive --sites-domain example.net`,
		Args: expects(0, unlimited, "files and folders"),
		RunE: func(command *cobra.Command, paths []string) error {
			if job.Watch && len(paths) == 0 {
				return control.UsageError("--watch needs the paths to watch: name them after serve")
			}
			refusals, err := setPaths(command.Context(), &job.Sources, paths, job.Watch)
			if err := errors.Join(append(refusals, err)...); err != nil {
				return err
			}
			return app.serve(command.Context(), job, o)
		},
	}
	flags := command.Flags()
	flags.StringVar(&o.listen, "listen", defaultListen, "the `address` to listen on")
	flags.BoolVar(&o.anyPort, "any-port", false, "take a free port if that one is in use")
	flags.BoolVar(&o.open, "open", false, "open the browser")
	dateVar(command, &job.Date, "date", "the date that the proxy serves, such as 2001")
	sourceFlags(command, &job.Sources, "put the paths in the collection with this `name`, and limit the proxy to it")
	flags.BoolVar(&job.Watch, "watch", false, "keep adding new and growing files under the paths")
	flags.BoolVar(&job.Clean, "clean", false, "remove the advertising that GeoCities put into pages")
	choiceVar(command, &job.Banner, "banner",
		"show the banner and players; auto is everywhere but through the proxy", "auto", "on", "off")
	flags.BoolVar(&job.PathsOnly, "no-site-origins", false, "keep every browser on /web/ paths")
	flags.StringVar(&o.players, "players", "", "a `folder` with Ruffle and a SoundFont")
	flags.StringVar(&o.passwordFile, "password-file", "", "require the password in this `file` (or in $REVENANT_PASSWORD)")
	flags.BoolVar(&job.Public, "public", false,
		"let anyone read: hides mail, private files and file paths, and implies --read-only")
	flags.BoolVar(&job.ReadOnly, "read-only", false, "let no request change anything")
	flags.StringSliceVar(&job.Hosts, "host", nil, "another host `name` by which the server is reached")
	o.hosting.addFlags(command, job)
	o.identity.addFlags(command)
	return command
}

// serve holds the port, and has the archive's owner answer on it until ctx ends.
func (app *application) serve(ctx context.Context, job *jobs.Serve, o *serveOptions) error {
	if err := o.complete(job); err != nil {
		return err
	}
	warnings, err := o.hosting.complete(job)
	if err != nil {
		return err
	}
	identity, aboutIdentity, err := o.identity.read()
	if err != nil {
		return err
	}
	job.Identity = identity
	for _, warning := range append(warnings, aboutIdentity...) {
		app.console.Notify("Warning: " + warning + ".")
	}
	defer paceCollector(job.Public || job.URL != "")()
	listener, err := o.openPort(job)
	if err != nil {
		return err
	}
	front := control.NewFront(listener)
	defer front.Close()
	// While the last requests finish, new connections are refused, so a balancer turns to another server.
	defer context.AfterFunc(ctx, func() { _ = front.Close() })()
	app.isServing.Store(true)
	job.UseFront(front)
	out := &serveOutput{Console: app.console, front: front}
	out.announce = sync.OnceFunc(func() { app.announce(listener.Addr(), job, o.open) })
	if err := app.createAndRun(ctx, job, out); !errors.Is(err, context.Canceled) {
		return err
	}
	front.AwaitRelayed(min(interrupt.Grace(ctx), relayTimeout))
	return nil
}

// announce prints the address that is listened on. With open it also opens the archive in the default browser.
func (app *application) announce(address net.Addr, job *jobs.Serve, open bool) {
	host, port, _ := net.SplitHostPort(address.String())
	if net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	url := "http://" + net.JoinHostPort(host, port) + "/"
	switch {
	case job.URL == "":
		app.console.Notify("Open this address in a browser. Ctrl-C stops the server.")
	case job.Public:
		app.console.Notify("Anyone can read what is public at " + job.URL + ", once its requests are passed to this address.")
	default:
		app.console.Notify("Whoever has the password can read the archive at " + job.URL + ", once its requests are passed to this address.")
	}
	fmt.Fprintln(app.console, url)
	if !open {
		return
	}
	browser.Stdout, browser.Stderr = io.Discard, io.Discard
	go func() {
		if err := browser.OpenURL(cmp.Or(job.URL, url)); err != nil {
			app.console.Notify("Note: could not open a browser (" + err.Error() + ").")
		}
	}()
}
