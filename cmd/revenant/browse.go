package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"revenant/cmd/revenant/internal/browser"
	"revenant/cmd/revenant/internal/control"
	"revenant/cmd/revenant/internal/jobs"
	"revenant/index"
	"revenant/index/urlkey"
	"revenant/proxy"
)

type browseOptions struct {
	serveOptions
	program string
	url     string
	flags   []string
}

func (app *application) browseCommand() *cobra.Command {
	job := &jobs.Serve{}
	o := &browseOptions{serveOptions: serveOptions{listen: "127.0.0.1:0"}}
	command := &cobra.Command{
		Use:     "browse [URL] [-- BROWSER-FLAG...]",
		GroupID: groupUse,
		Short:   "Open a browser that sees only the archive",
		Long: `Start Chromium, Chrome or Edge in a throwaway profile that is set to the proxy.

Sites load at their own addresses, HTTPS included, and no page can reach the live web or
anything else on this machine. Your own profile and the system's trust store stay as they
are. The command ends when the browser is closed. For Firefox it prints the steps.`,
		Example: `  revenant browse
  revenant browse www.geocities.jp/taro/ --date 2001
  revenant browse --browser firefox`,
		Args: func(command *cobra.Command, args []string) error {
			if dash := command.ArgsLenAtDash(); dash >= 0 {
				args, o.flags = args[:dash], args[dash:]
			}
			if err := expects(0, 1, "a URL")(command, args); err != nil {
				return err
			}
			o.url = cmp.Or(urlkey.Normalize(strings.Join(args, "")), jobs.ProxiedHome)
			if !strings.HasPrefix(o.url, "http://") && !strings.HasPrefix(o.url, "https://") {
				return fmt.Errorf("only http and https addresses can be opened, not %q", o.url)
			}
			return nil
		},
		RunE: func(command *cobra.Command, _ []string) error { return app.browse(command.Context(), job, o) },
	}
	flags := command.Flags()
	flags.StringVar(&o.program, "browser", "",
		"the browser's `name` or path (default $"+browser.Variable+", or the first that is installed)")
	dateVar(command, &job.Date, "date", "the date to visit, such as 2001")
	flags.StringVar(&job.Sources.Collection, "collection", "", "see only the collection with this `name`")
	flags.BoolVar(&job.Clean, "clean", false, "remove the advertising that GeoCities put into pages")
	choiceVar(command, &job.Banner, "banner", "show the banner and players", "on", "off")
	flags.StringVar(&o.players, "players", "", "a `folder` with Ruffle and a SoundFont")
	return command
}

// browse serves on a port of its own for as long as the browser is open.
func (app *application) browse(ctx context.Context, job *jobs.Serve, o *browseOptions) error {
	dir, err := app.archiveDir()
	if err := errors.Join(err, o.complete(job)); err != nil {
		return err
	}
	job.Password = "" // Whoever can run this command can read the archive anyway.
	listener, err := o.openPort(job)
	if err != nil {
		return err
	}
	front := control.NewFront(listener)
	defer front.Close()
	job.UseFront(front)

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var visit sync.WaitGroup
	var visitErr error
	out := &serveOutput{Console: app.console, front: front}
	out.announce = sync.OnceFunc(func() {
		visit.Go(func() {
			defer stop()
			visitErr = app.visit(ctx, listener.Addr(), job.ConfigDir, o)
		})
	})
	err = control.Run(ctx, dir, index.Open, job, out)
	stop()
	visit.Wait()
	if errors.Is(err, context.Canceled) {
		err = nil
	}
	return errors.Join(err, visitErr)
}

// visit starts a browser that is set to the proxy at address, and returns when the user has closed it.
// For Firefox it prints the steps, and waits for Ctrl-C.
func (app *application) visit(ctx context.Context, address net.Addr, configDir string, o *browseOptions) error {
	ca, err := proxy.LoadCA(configDir)
	if err != nil {
		return err
	}
	if strings.Contains(strings.ToLower(filepath.Base(o.program)), "firefox") {
		host, port, _ := net.SplitHostPort(address.String())
		fmt.Fprintf(app.console, firefoxSteps, host, port, ca.Path(), o.url)
		<-ctx.Done()
		return nil
	}
	program, err := browser.Find(o.program)
	if err != nil {
		return fmt.Errorf(`%w; "revenant browse --browser firefox" prints the steps for Firefox`, err)
	}
	if browser.LacksSandbox() {
		app.console.Notify(browser.SandboxWarning)
	}
	running, err := browser.Start(ctx, browser.Options{
		Program: program, Proxy: address.String(), SPKIHash: ca.SPKIHash(), URL: o.url, Flags: o.flags,
	})
	if err != nil {
		return err
	}
	app.console.Notify("Started " + filepath.Base(program) + " on the archive. Close it, or press Ctrl-C, to stop.")
	return running.Wait()
}

const firefoxSteps = `Firefox is set up by hand, in a profile of its own:

1. Open about:profiles, choose "Create a New Profile", and launch that profile.
2. In Settings > Network Settings, choose "Manual proxy configuration". Enter the HTTP
   proxy %s and the port %s, and tick "Also use this proxy for HTTPS".
3. In about:config, set network.proxy.allow_hijacking_localhost to true, so that archived
   pages cannot reach other programs on this machine.
4. In Settings > Certificates > View Certificates > Authorities, import
   %s
   and trust it to identify websites.
5. Open %s

To undo all of it, remove the profile in about:profiles. Ctrl-C stops the proxy.
`
