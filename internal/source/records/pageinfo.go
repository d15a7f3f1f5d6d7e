package records

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"revenant/index/warc"
	"revenant/internal/rows"
)

const (
	// PageIDField is the field by which Browsertrix and ArchiveWeb.page mark the records of one visit to a page.
	PageIDField = "WARC-Page-ID"
	// PageInfoReach is how many stored bytes after a page's last response are searched for its page info.
	PageInfoReach = 1 << 20

	largestPageInfo = 16 << 20
)

// A pageInfo is what Browsertrix writes when it leaves a page. It also lists the URLs that the page loaded, but
// that were not recorded again because an earlier page had loaded them.
type pageInfo struct {
	PageID string              `json:"pageid"`
	URLs   map[string]struct{} `json:"urls"`
}

var errPageInfoFound = errors.New("the page info has been found")

// FindPageURLs returns the URLs in the page info with an id, or nil if that does not lie soon after a place.
// r is the whole source file or its seekable copy.
func FindPageURLs(ctx context.Context, r io.ReaderAt, size int64, after *rows.Place, pageID string) ([]string, error) {
	from := after.Offset + after.Length
	until := min(size, from+PageInfoReach)
	if from >= until {
		return nil, nil
	}
	container, err := warc.Around(r, after.Base, warc.Extent{Offset: after.Offset, Length: after.Length}, until)
	if err != nil {
		return nil, err
	}
	var info pageInfo
	err = container.Scan(ctx, from, until, func(record *warc.Reader) { info = readPageInfo(record) }, func(step warc.Step) error {
		if step.Whole && info.PageID == pageID {
			return errPageInfoFound
		}
		return nil
	})
	switch {
	case errors.Is(err, errPageInfoFound):
		return slices.Sorted(maps.Keys(info.URLs)), nil
	case errors.Is(err, ErrNotSeekable): // What lies after a container in a bundle may look like that.
		return nil, nil
	}
	return nil, err
}

// readPageInfo returns the zero value for any other record, and for one that is not valid.
func readPageInfo(record *warc.Reader) (info pageInfo) {
	if record.Type != "resource" || !strings.HasPrefix(record.URL, "urn:pageinfo:") {
		return pageInfo{}
	}
	if err := json.NewDecoder(io.LimitReader(record, largestPageInfo)).Decode(&info); err != nil {
		return pageInfo{}
	}
	return info
}
