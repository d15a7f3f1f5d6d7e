package report

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"revenant/index/internal/text/extract"
	"revenant/index/internal/view"
	"revenant/index/urlkey"
	"revenant/internal/codec"
	"revenant/internal/scratch"
	"revenant/internal/seq"
)

// A MissingURL is wanted by the archive's pages, or by a recovery's log, and replays as an error: either
// the server's own 404, or an error page that was archived.
type MissingURL struct {
	URL      string
	Links    int      // the number of URLs that link to it or embed it
	From     []string // the first five of them
	Embedded bool     // some page needs it as an image, a frame, a style or the like
	Logged   bool     // a recovery's log gives it as lost
}

const maxReferrers = 5

// MissingURLs yields, most wanted first, what the pages beneath a URL lack. An empty URL is the
// whole archive. Links are known once the text phase has dealt with their page.
func (r *Reporter) MissingURLs(ctx context.Context, url string) iter.Seq2[MissingURL, error] {
	return seq.Of(func(emit func(MissingURL) error) (err error) {
		wanted, err := scratch.New(r.scratchDir)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, wanted.Close()) }()
		ranked, err := scratch.New(r.scratchDir)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, ranked.Close()) }()

		m := missingReport{Reporter: r, ctx: ctx, scope: scope(url), wanted: wanted, ranked: ranked}
		if err := m.gatherLinks(); err != nil {
			return err
		}
		if err := m.gatherLogs(); err != nil {
			return err
		}
		if err := m.rank(); err != nil {
			return err
		}
		return m.list(emit)
	})
}

// A missingReport is one call of MissingURLs. It sorts on disk twice: first the links by their
// target, and then the targets by their number of links.
type missingReport struct {
	*Reporter
	ctx   context.Context
	scope []urlkey.Span

	// wanted has a row for each link. Its key is the target's key, the page's key and the link's role,
	// parted by zero bytes, and its value is the target's URL. A log's row has no page and no role.
	wanted *scratch.Sorter
	// ranked has a row for each target. Its key is the negated number of links, and the target's key.
	ranked *scratch.Sorter
}

// gatherLinks fills wanted with the links whose targets may be missing.
func (r *missingReport) gatherLinks() error {
	served, err := lru.New[string, bool](1 << 16)
	if err != nil {
		return err
	}
	for page, err := range r.links.Outlinks(r.ctx, r.scope) {
		if err != nil {
			return err
		}
		for _, link := range page.Links {
			isServed, known := served.Get(link.URL)
			if !known {
				isServed, err = r.isPlainlyServed(r.ctx, link.URL)
				if err != nil {
					return err
				}
				served.Add(link.URL, isServed)
			}
			if isServed {
				continue
			}
			key := urlkey.Key(link.URL) + "\x00" + page.Key + "\x00" + string(rune(link.Role))
			if err := r.wanted.Put(key, []byte(link.URL)); err != nil {
				return err
			}
		}
	}
	return nil
}

// gatherLogs adds to wanted the URLs that the logs of recoveries give as lost.
func (r *missingReport) gatherLogs() error {
	for url, err := range r.view.LoggedMissing() {
		if err != nil {
			return err
		}
		key := urlkey.Key(url)
		if !slices.ContainsFunc(r.scope, func(s urlkey.Span) bool { return s.Contains(key) }) {
			continue
		}
		if err := r.wanted.Put(key+"\x00\x00", []byte(url)); err != nil {
			return err
		}
	}
	return nil
}

// rank sums up the rows of each target in wanted, and puts the sum in ranked. Until a sum is listed,
// its From holds URL keys.
func (r *missingReport) rank() error {
	var sum MissingURL
	var sumKey, lastPage string
	for row, err := range r.wanted.Rows {
		if err != nil {
			return err
		}
		parts := strings.SplitN(row.Key, "\x00", 3)
		target, page, role := parts[0], parts[1], parts[2]
		if target != sumKey {
			if err := r.putRanked(sumKey, &sum); err != nil {
				return err
			}
			sum = MissingURL{URL: string(row.Value)}
			sumKey = target
			lastPage = ""
		}
		sum.Logged = sum.Logged || page == ""
		sum.Embedded = sum.Embedded || role == string(rune(extract.Embedded))
		if page != lastPage {
			sum.Links++
			if sum.Links <= maxReferrers {
				sum.From = append(sum.From, page)
			}
		}
		lastPage = page
	}
	return r.putRanked(sumKey, &sum)
}

func (r *missingReport) putRanked(key string, missing *MissingURL) error {
	if key == "" || r.asker.BlockedKey(key) {
		return nil
	}
	value := codec.Encoder{}.Text(missing.URL).Int(int64(missing.Links)).Bool(missing.Embedded).Bool(missing.Logged)
	for _, page := range missing.From {
		value = value.Text(page)
	}
	return r.ranked.Put(scratch.Ordered(-int64(missing.Links))+key, value)
}

// list emits the targets in ranked that really are missing. It tries a target's variants only now,
// since that is slow and most readers stop early.
func (r *missingReport) list(emit func(MissingURL) error) error {
	for row, err := range r.ranked.Rows {
		if err != nil {
			return err
		}
		d := codec.Decode(row.Value)
		missing := MissingURL{URL: d.Text(), Links: int(d.Int()), Embedded: d.Bool(), Logged: d.Bool()}
		served, err := r.isServed(r.ctx, missing.URL)
		if err != nil {
			return err
		}
		if served {
			continue
		}
		for d.More() {
			page, found, err := seq.First(r.view.Lookup(r.ctx, view.Query{Key: d.Text(), Reverse: true}))
			if err != nil {
				return err
			}
			if found {
				missing.From = append(missing.From, page.URL)
			}
		}
		if err := emit(missing); err != nil {
			return err
		}
	}
	return nil
}
