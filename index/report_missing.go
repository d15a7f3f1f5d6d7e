package index

import (
	"context"
	"encoding/binary"
	"errors"
	"iter"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"revenant/index/internal/captures"
	"revenant/index/internal/text/extract"
	"revenant/index/internal/text/ledger"
	"revenant/index/urlkey"
	"revenant/internal/scratch"
)

// A MissingURL is wanted by the archive's pages, or by a recovery's log, and has no content here.
type MissingURL struct {
	URL      string
	Links    int      // the number of URLs that link to it or embed it
	From     []string // the first five of them
	Embedded bool     // some page needs it as an image, a frame, a style or the like
	Logged   bool     // a recovery's log gives it as lost
}

const maxReferrers = 5

// MissingURLs yields, most wanted first, what the pages beneath a URL lack. An empty URL is the
// whole archive. Links are known once IndexText has dealt with their page. Like every report, it
// leaves out what is private or blocked.
func (a *Archive) MissingURLs(ctx context.Context, url string) iter.Seq2[MissingURL, error] {
	return findings(func(emit func(MissingURL) error) (err error) {
		r := missingReport{Archive: a, ctx: ctx, scope: scope(url)}
		for _, sorter := range []**scratch.Sorter{&r.wanted, &r.ranked} {
			if *sorter, err = a.newSorter(); err != nil {
				return err
			}
			defer func() { err = errors.Join(err, (*sorter).Close()) }()
		}
		for _, step := range []func() error{r.gatherLinks, r.gatherLogs, r.rank} {
			if err := step(); err != nil {
				return err
			}
		}
		return r.list(emit)
	})
}

type missingReport struct {
	*Archive
	ctx   context.Context
	scope []urlkey.Span
	// wanted has the keys: target's key, 0, page's key or nothing for a log, 0, role. Each value is the target.
	wanted *scratch.Sorter
	// ranked has the keys: complement of the number of links, target's key.
	ranked *scratch.Sorter
}

func (r *missingReport) gatherLinks() error {
	present, err := lru.New[string, bool](1 << 16)
	if err != nil {
		return err
	}
	for page, err := range r.outlinks(r.ctx, r.scope) {
		if err != nil {
			return err
		}
		pageKey, _ := ledger.SplitID(page.Payload)
		for _, link := range page.Links {
			key := urlkey.Key(link.URL)
			isPresent, seen := present.Get(key)
			if !seen {
				if isPresent, err = r.hasContent(r.ctx, key); err != nil {
					return err
				}
				present.Add(key, isPresent)
			}
			if isPresent {
				continue
			}
			if err := r.wanted.Put(key+"\x00"+pageKey+"\x00"+string(rune(link.Role)), []byte(link.URL)); err != nil {
				return err
			}
		}
	}
	return nil
}

// outlinks yields the links of the pages in some spans that are not blocked.
func (a *Archive) outlinks(ctx context.Context, spans []urlkey.Span) iter.Seq2[ledger.Outlinks, error] {
	return findings(func(emit func(ledger.Outlinks) error) error {
		ranges, err := a.ranges(Query{Spans: spans})
		if err != nil {
			return err
		}
		var lastKey string
		var withheld map[string]bool
		for _, r := range ranges {
			for page, err := range a.text.ledger.OutlinksBetween(r.From, r.To) {
				if key, _ := ledger.SplitID(page.Payload); err == nil && key != lastKey {
					lastKey = key
					withheld, err = a.withheldPayloads(ctx, key)
				}
				if err = errors.Join(err, ctx.Err()); err == nil && !withheld[page.Payload] {
					err = emit(page)
				}
				if err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (r *missingReport) gatherLogs() error {
	for _, source := range r.store.Sources() {
		if !source.Visible() || source.Kind == captures.Container {
			continue
		}
		for url, err := range r.store.Missing(source.ID) {
			key := urlkey.Key(url)
			if err == nil && slices.ContainsFunc(r.scope, func(s urlkey.Span) bool { return s.Contains(key) }) {
				err = r.wanted.Put(key+"\x00\x00", []byte(url))
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// rank sums up the rows of each target. Until they are listed, its referrers are URL keys.
func (r *missingReport) rank() error {
	var missing MissingURL
	var key, lastPage string
	for row, err := range r.wanted.Rows {
		if err != nil {
			return err
		}
		parts := strings.SplitN(row.Key, "\x00", 3)
		if parts[0] != key {
			if err := r.keep(key, &missing); err != nil {
				return err
			}
			missing, key, lastPage = MissingURL{URL: string(row.Value)}, parts[0], ""
		}
		page := parts[1]
		missing.Logged = missing.Logged || page == ""
		missing.Embedded = missing.Embedded || parts[2] == string(rune(extract.Embedded))
		if page != lastPage {
			if missing.Links++; missing.Links <= maxReferrers {
				missing.From = append(missing.From, page)
			}
		}
		lastPage = page
	}
	return r.keep(key, &missing)
}

func (r *missingReport) keep(key string, missing *MissingURL) error {
	if key == "" || r.blocked.Load().covers(key) {
		return nil
	}
	var flags uint64
	if missing.Embedded {
		flags |= 1
	}
	if missing.Logged {
		flags |= 2
	}
	value := captures.Encoder{}.Text(missing.URL).Int(int64(missing.Links)).Uint(flags)
	for _, page := range missing.From {
		value = value.Text(page)
	}
	return r.ranked.Put(string(binary.BigEndian.AppendUint32(nil, ^uint32(missing.Links)))+key, value)
}

// list tries a target's other names only now, since that is slow and most readers stop early.
func (r *missingReport) list(emit func(MissingURL) error) error {
	for row, err := range r.ranked.Rows {
		if err != nil {
			return err
		}
		d := captures.Decode(row.Value)
		missing, flags := MissingURL{URL: d.Text(), Links: int(d.Int())}, d.Uint()
		missing.Embedded, missing.Logged = flags&1 != 0, flags&2 != 0
		served, err := r.isServed(r.ctx, missing.URL)
		for err == nil && !served && d.More() {
			for c, lookupErr := range r.Lookup(r.ctx, Query{Key: d.Text(), Reverse: true}) {
				missing.From, err = append(missing.From, c.URL), lookupErr
				break
			}
		}
		if err == nil && !served {
			err = emit(missing)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
