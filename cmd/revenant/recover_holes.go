package main

import (
	"bufio"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"revenant/cmd/revenant/internal/control"
	"revenant/index"
	"revenant/index/recovery"
	"revenant/index/urlkey"
)

func init() { gob.Register(&holesJob{}) }

// A holesJob writes what a site lacks, as JSON.
type holesJob struct{ URL string }

func (j *holesJob) Run(ctx context.Context, a *index.Archive, out control.Output) error {
	buffer := bufio.NewWriter(out)
	encoder := json.NewEncoder(buffer)
	err := findHoles(ctx, a, j.URL, out.Progress, func(h recovery.Hole) error { return encoder.Encode(h) })
	return errors.Join(err, buffer.Flush())
}

func findHoles(ctx context.Context, a *index.Archive, url string, progress func(index.Progress), emit func(recovery.Hole) error) error {
	present := false
	for _, err := range a.Lookup(ctx, index.Query{Spans: urlkey.Beneath(url)}) {
		if present = true; err != nil {
			return err
		}
		break
	}
	if !present {
		return fmt.Errorf("nothing under %s is in the archive, so it has no holes to fill: recover it with -r", url)
	}
	if err := a.IndexText(ctx, progress); err != nil { // links are known only after that
		return err
	}
	for missing, err := range a.MissingURLs(ctx, url) {
		hole := recovery.Hole{URL: urlkey.Escape(missing.URL), Embedded: missing.Embedded}
		if err == nil && len(missing.From) > 0 {
			hole.Near, err = timeShown(ctx, a, missing.From[0])
		}
		if err == nil {
			err = emit(hole)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// timeShown returns the time of a page's latest good capture, which is the one that visitors get.
func timeShown(ctx context.Context, a *index.Archive, url string) (time.Time, error) {
	for c, err := range a.Lookup(ctx, index.Query{URL: url, Reverse: true}) {
		if err != nil || c.Status < 300 {
			return c.Time, err
		}
	}
	return time.Time{}, nil
}

// pipedOutput sends a job's results elsewhere than its notes.
type pipedOutput struct {
	control.Output
	results io.Writer
}

func (p pipedOutput) Write(data []byte) (int, error) { return p.results.Write(data) }

// eachHole asks whichever process has the archive.
func (app *application) eachHole(ctx context.Context, url string, out control.Output, emit func(recovery.Hole) error) error {
	dir, err := app.archiveDir()
	if err != nil {
		return err
	}
	reader, writer := io.Pipe()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		writer.CloseWithError(control.Run(ctx, dir, index.Open, &holesJob{url}, pipedOutput{out, writer}))
	}()
	for holes := json.NewDecoder(reader); err == nil; {
		var hole recovery.Hole
		if err = holes.Decode(&hole); err == nil {
			err = emit(hole)
		}
	}
	reader.Close()
	if <-ended; errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
