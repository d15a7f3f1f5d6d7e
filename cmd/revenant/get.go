package main

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"revenant/cmd/revenant/internal/control"
	"revenant/index"
	"revenant/index/period"
	"revenant/index/urlkey"
	"revenant/internal/interrupt"
	"revenant/replay"
)

func init() { gob.Register(&getJob{}) }

type getJob struct {
	URL        string
	Date       period.Period
	Collection string
	Headers    bool
}

func (app *application) getCommand() *cobra.Command {
	job := &getJob{}
	command := &cobra.Command{
		Use:     "get URL",
		GroupID: groupUse,
		Short:   "Print an archived page or file",
		Long: `Print the payload of a capture, with any content coding removed.

A 14-digit date gets the nearest capture. A shorter date, or none, gets the latest
successful capture in that period, and failing that the nearest.`,
		Example: `  revenant get www.example.org/logo.gif > logo.gif
  revenant get http://www.example.org/ --date 2001-05 -i`,
		Args: expects(1, 1, "one URL"),
		RunE: func(command *cobra.Command, args []string) error {
			job.URL = args[0]
			return app.run(command.Context(), job)
		},
	}
	dateVar(command, &job.Date, "date", "the date to get it at, such as 2001 or 2001-05-30")
	command.Flags().StringVar(&job.Collection, "collection", "", "look only in the collection with this `name`")
	command.Flags().BoolVarP(&job.Headers, "include", "i", false, "put the status line and archived headers first")
	return command
}

func (j *getJob) Run(ctx context.Context, a *index.Archive, out control.Output) error {
	if err := checkCollection(a, j.Collection); err != nil {
		return err
	}
	resolver := replay.NewResolver(a)
	result, err := resolver.Resolve(ctx, replay.Request{URL: j.URL, Date: j.Date, Collection: j.Collection, Private: true})
	if errors.Is(err, replay.ErrNotArchived) {
		return fmt.Errorf(`%w: "revenant cdx %s --match prefix" lists what there is of its site`, err, urlkey.Site(urlkey.Normalize(j.URL)))
	}
	if err != nil {
		return err
	}
	response, payload, err := resolver.Open(ctx, result.Capture)
	if err != nil {
		return err
	}
	defer payload.Close()
	j.noteSurprises(out, &result, response)

	w := bufio.NewWriterSize(out, 64<<10)
	if j.Headers {
		writeHead(w, response)
	}
	_, err = io.Copy(w, interrupt.Reader(ctx, payload))
	return errors.Join(err, w.Flush())
}

func (j *getJob) noteSurprises(out control.Output, result *replay.Result, response *index.Response) {
	if result.Matched != "" && !result.Capture.Recovered {
		out.Note("Note: that URL was not captured; this is " + result.Capture.URL)
	}
	if result.Capture.Fragment {
		out.Note("Warning: only part of this file was captured.")
	}
	if !j.Headers && response.Status/100 != 2 {
		out.Note(strings.TrimSpace(fmt.Sprintf("Note: the capture has status %d %s", response.Status, response.Get("Location"))))
	}
}

func writeHead(w *bufio.Writer, response *index.Response) {
	fmt.Fprintf(w, "%s\r\n", strings.TrimSpace(fmt.Sprintf("%s %d %s", response.Proto, response.Status, response.Reason)))
	for _, field := range response.Fields {
		fmt.Fprintf(w, "%s: %s\r\n", field.Name, field.Value)
	}
	fmt.Fprint(w, "\r\n")
}
