package jobs

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"revenant/cmd/revenant/internal/control"
	"revenant/index"
	"revenant/index/urlkey"
	"revenant/internal/recovery"
)

// SendMissing writes the URLs that a site links to but the archive lacks, each as a recovery.MissingURL in
// JSON.
type SendMissing struct{ URL string }

// Run implements control.Job.
func (j *SendMissing) Run(ctx context.Context, a *index.Archive, out control.Output) error {
	buffer := bufio.NewWriter(out)
	encoder := json.NewEncoder(buffer)
	err := findMissing(ctx, a, j.URL, out.Progress, func(h recovery.MissingURL) error { return encoder.Encode(h) })
	return errors.Join(err, buffer.Flush())
}

// findMissing calls emit for each URL that the site under url links to and the archive lacks.
func findMissing(
	ctx context.Context, a *index.Archive, url string, progress func(index.Progress), emit func(recovery.MissingURL) error,
) error {
	present, err := hasCaptures(ctx, a, url)
	if err != nil {
		return err
	}
	if !present {
		return fmt.Errorf("nothing under %s is in the archive, so it has no holes to fill: recover it with -r", url)
	}
	// Links are known only once the text has been indexed.
	if err := a.IndexText(ctx, progress); err != nil {
		return err
	}
	for missing, err := range a.Owner().MissingURLs(ctx, index.MissingQuery{URL: url}) {
		if errors.Is(err, index.ErrNoPages) {
			return nil
		}
		if err != nil {
			return err
		}
		wanted := recovery.MissingURL{URL: urlkey.Escape(missing.URL), Embedded: missing.Embedded}
		if len(missing.From) > 0 {
			wanted.Near = missing.From[0].Time
		}
		if err := emit(wanted); err != nil {
			return err
		}
	}
	return nil
}

// hasCaptures reports whether there is any public capture at or beneath url.
func hasCaptures(ctx context.Context, a *index.Archive, url string) (bool, error) {
	for _, err := range a.Public().Lookup(ctx, index.Query{Spans: urlkey.Beneath(url)}) {
		return err == nil, err
	}
	return false, nil
}
