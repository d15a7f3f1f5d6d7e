package jobs

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"revenant/cmd/revenant/internal/control"
	"revenant/index"
	"revenant/index/urlkey"
	"revenant/internal/interrupt"
	"revenant/internal/period"
)

// Get prints the payload of one capture.
type Get struct {
	URL        string
	Date       period.Period
	Collection string
	Headers    bool // Headers puts the status line and the archived headers first.
}

// Run implements control.Job.
func (j *Get) Run(ctx context.Context, a *index.Archive, out control.Output) error {
	if err := checkCollection(a, j.Collection); err != nil {
		return err
	}
	owner := a.Owner()
	result, err := owner.Resolve(ctx, index.Request{URL: j.URL, Date: j.Date, Collection: j.Collection})
	if errors.Is(err, index.ErrNotArchived) {
		site := urlkey.Site(urlkey.Normalize(j.URL))
		return fmt.Errorf(`%w: "revenant cdx %s --match prefix" lists what there is of its site`, err, site)
	}
	if err != nil {
		return err
	}
	response, payload, err := owner.Open(ctx, result.Capture)
	if err != nil {
		return err
	}
	defer payload.Close()
	j.warnOfSurprises(out, &result, response)

	w := bufio.NewWriterSize(out, 64<<10)
	if j.Headers {
		writeHead(w, response)
	}
	_, err = io.Copy(w, interrupt.Reader(ctx, payload))
	return errors.Join(err, w.Flush())
}

// warnOfSurprises tells the user if the payload is not simply the whole, successful answer for the
// URL.
func (j *Get) warnOfSurprises(out control.Output, result *index.Resolved, response *index.Response) {
	if result.Matched != "" && (!result.Capture.Recovered || strings.Contains(result.Matched, "user-alias")) {
		out.Notify("Note: that URL was not captured; this is " + result.Capture.URL)
	}
	if j.Headers && (result.Capture.GuessedTime || result.Capture.Precision != index.ToTheDay) {
		out.Notify("Note: the date of this capture is " + result.Capture.Date())
	}
	if result.Capture.Fragment {
		out.Notify("Warning: only part of this file was captured.")
	}
	if !j.Headers && response.Status/100 != 2 {
		out.Notify(strings.TrimSpace(fmt.Sprintf("Note: the capture has status %d %s", response.Status, response.Get("Location"))))
	}
}

func writeHead(w *bufio.Writer, response *index.Response) {
	fmt.Fprintf(w, "%s\r\n", strings.TrimSpace(fmt.Sprintf("%s %d %s", response.Proto, response.Status, response.Reason)))
	for _, field := range response.Fields {
		fmt.Fprintf(w, "%s: %s\r\n", field.Name, field.Value)
	}
	fmt.Fprint(w, "\r\n")
}
