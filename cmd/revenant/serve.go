package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"revenant/cmd/revenant/internal/console"
	"revenant/cmd/revenant/internal/control"
)

const defaultListen = "127.0.0.1:8080"

// serveOptions are the flags that the process which holds the port deals with itself.
type serveOptions struct {
	listen       string
	anyPort      bool
	open         bool
	passwordFile string
	players      string
}

func (app *application) serveCommand() *cobra.Command {
	job, o := &serveJob{}, &serveOptions{}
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
  revenant serve --listen 0.0.0.0:8080 --public --host archive.example.org`,
		Args: expects(0, -1, "files and folders"),
		RunE: func(command *cobra.Command, paths []string) error {
			if job.Watch && len(paths) == 0 {
				return usageError("--watch needs the paths to watch: name them after serve")
			}
			refusals, err := job.Sources.take(command.Context(), paths, job.Watch)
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
	job.Sources.addFlags(command, "put the paths in the collection with this `name`, and limit the proxy to it")
	flags.BoolVar(&job.Watch, "watch", false, "keep adding new and growing files under the paths")
	flags.BoolVar(&job.Clean, "clean", false, "remove the advertising that GeoCities put into pages")
	choiceVar(command, &job.Banner, "banner", "show the banner and players; auto is everywhere but through the proxy", "auto", "on", "off")
	flags.BoolVar(&job.PathsOnly, "no-site-origins", false, "keep every browser on /web/ paths")
	flags.StringVar(&o.players, "players", "", "a `folder` with Ruffle and a SoundFont")
	flags.StringVar(&o.passwordFile, "password-file", "", "require the password in this `file` (or in $REVENANT_PASSWORD)")
	flags.BoolVar(&job.Public, "public", false, "let anyone read: hides mail and file paths, and implies --read-only")
	flags.BoolVar(&job.ReadOnly, "read-only", false, "let no request change anything")
	flags.StringSliceVar(&job.Hosts, "host", nil, "another host `name` by which the server is reached")
	return command
}

// serve holds the port, and has the archive's owner answer on it until ctx ends.
func (app *application) serve(ctx context.Context, job *serveJob, o *serveOptions) error {
	if err := o.complete(job); err != nil {
		return err
	}
	listener, err := o.openPort(job)
	if err != nil {
		return err
	}
	job.front = control.NewFront(listener)
	defer job.front.Close()
	out := &serveOutput{Console: app.console, front: job.front}
	out.announce = sync.OnceFunc(func() { app.announce(listener.Addr(), o.open) })
	if err := app.createAndRun(ctx, job, out); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// complete gives the job what it needs from this process's files and environment.
func (o *serveOptions) complete(job *serveJob) (err error) {
	if job.ConfigDir, err = configDir(); err != nil {
		return err
	}
	if o.players != "" {
		if _, err := os.ReadDir(o.players); err != nil {
			return fmt.Errorf("--players names no folder that can be read: %w", err)
		}
		if job.PlayerDirs, err = absolute([]string{o.players}); err != nil {
			return err
		}
	}
	if program, err := os.Executable(); err == nil {
		job.PlayerDirs = append(job.PlayerDirs, filepath.Join(filepath.Dir(program), "players"))
	}
	job.PlayerDirs = append(job.PlayerDirs, filepath.Join(job.ConfigDir, "players"))
	if job.Password = os.Getenv("REVENANT_PASSWORD"); o.passwordFile != "" {
		job.Password, err = readPassword(o.passwordFile)
	}
	return err
}

// readPassword returns the one line of a file.
func readPassword(path string) (string, error) {
	content, err := os.ReadFile(path)
	if err == nil {
		content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	}
	if err != nil {
		return "", fmt.Errorf("cannot read the password: %w", err)
	}
	password := strings.TrimSpace(string(content))
	if password == "" || strings.ContainsAny(password, "\r\n") {
		return "", fmt.Errorf("%s must hold one line, the password", path)
	}
	return password, nil
}

// openPort listens, and tells the job where.
func (o *serveOptions) openPort(job *serveJob) (net.Listener, error) {
	if _, err := strconv.Atoi(o.listen); err == nil {
		o.listen = "127.0.0.1:" + o.listen
	}
	address, err := net.ResolveTCPAddr("tcp", o.listen)
	if err != nil {
		return nil, usageError("--listen %q is not an address (%v): write it like %s", o.listen, err, defaultListen)
	}
	if job.Loopback = address.IP.IsLoopback(); !job.Loopback && job.Password == "" && !job.Public {
		return nil, usageError("listening on %s lets other machines in: give a password with --password-file or REVENANT_PASSWORD, or choose --public", o.listen)
	}
	if host, _, _ := net.SplitHostPort(o.listen); host != "" && net.ParseIP(host) == nil {
		job.Hosts = append(job.Hosts, host)
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil && o.anyPort {
		listener, err = net.ListenTCP("tcp", &net.TCPAddr{IP: address.IP})
	}
	if refusal := (*os.SyscallError)(nil); errors.As(err, &refusal) {
		return nil, fmt.Errorf("cannot listen on port %d (%w): stop the program that has it, or choose another, as with --listen 127.0.0.1:%d",
			address.Port, refusal.Err, max(8080, address.Port%65000)+1)
	} else if err != nil {
		return nil, err
	}
	_, job.Port, err = net.SplitHostPort(listener.Addr().String())
	return listener, err
}

func (app *application) announce(address net.Addr, open bool) {
	host, port, _ := net.SplitHostPort(address.String())
	if net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	url := "http://" + net.JoinHostPort(host, port) + "/"
	app.console.Note("Open this address in a browser. Ctrl-C stops the server.")
	fmt.Fprintln(app.console, url)
	if !open {
		return
	}
	browser.Stdout, browser.Stderr = io.Discard, io.Discard
	go func() {
		if err := browser.OpenURL(url); err != nil {
			app.console.Note("Note: could not open a browser (" + err.Error() + ").")
		}
	}()
}

// serveOutput connects the port to whichever process has begun to serve.
type serveOutput struct {
	*console.Console
	front    *control.Front
	announce func()
}

// Listening gets no address from a job that runs in this process.
func (s *serveOutput) Listening(address string) {
	if address != "" {
		s.front.RelayTo(address)
	}
	s.announce()
}
