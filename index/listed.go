package index

import (
	"context"
	"iter"

	"revenant/index/internal/captures"
	"revenant/index/internal/ingest"
	"revenant/index/internal/payload"
	"revenant/index/urlkey"
	"revenant/internal/rows"
)

// CheckIndex reads the first lines of the file at a path or URL, and returns why it cannot be AddOptions.Index.
func CheckIndex(ctx context.Context, location string) error {
	return ingest.CheckIndex(ctx, location)
}

// ReadListed reads in full the sources whose captures were taken from an index, and then makes every capture
// searchable. Only the callbacks of the options apply.
func (a *Archive) ReadListed(ctx context.Context, o AddOptions) (AddReport, error) {
	return a.Add(ctx, a.ingester.ListedPaths(), AddOptions{
		Resume: true, Estimated: o.Estimated, Captures: o.Captures, SendsPrivate: o.SendsPrivate, Progress: o.Progress,
	})
}

// IndexTextBeneath makes searchable the captures at and beneath a URL, and reads no others. It returns how many
// captures there are, and how many of those are still pending because they could not be read. From then on, such
// captures also get their text when they come from an index. The report function may be nil.
func (a *Archive) IndexTextBeneath(ctx context.Context, url string, report func(Progress)) (total, pending int64, err error) {
	url = urlkey.Normalize(url)
	beneath := a.rowsBeneath(url)
	for _, err := range beneath {
		if err == nil {
			err = a.ingester.KeepSearchable(url)
		}
		if err != nil {
			return 0, 0, err
		}
		return a.text.DrainRows(ctx, beneath, report)
	}
	return 0, 0, nil
}

// EstimateTextBeneath forecasts IndexTextBeneath. Its Download is zero if no remote source is to be read. Otherwise
// it measures the speed of a server, with one request.
func (a *Archive) EstimateTextBeneath(ctx context.Context, url string) (Estimate, error) {
	cost, err := a.text.CostOfRows(ctx, a.rowsBeneath(urlkey.Normalize(url)))
	if err != nil {
		return Estimate{}, err
	}
	estimate := ingest.EstimateText(ctx, cost)
	estimate.Free, _ = a.space.Free()
	return estimate, nil
}

func (a *Archive) rowsBeneath(url string) iter.Seq2[rows.Row, error] {
	return func(yield func(rows.Row, error) bool) {
		for _, span := range urlkey.Beneath(url) {
			for row, err := range a.store.Rows(captures.Range{From: span.From, To: span.To}) {
				if !yield(row, err) {
					return
				}
			}
		}
	}
}

// KeepingRecords returns a context for one job that reads each capture several times in a row. With it, a record of
// a remote source is fetched only once.
func KeepingRecords(ctx context.Context) context.Context {
	return payload.KeepingRecords(ctx)
}
