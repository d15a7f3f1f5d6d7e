package captures

import (
	"bytes"
	"cmp"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"revenant/index/urlkey"
	"revenant/internal/codec"
	"revenant/internal/mediatype"
	"revenant/internal/rows"
)

// SiteCounts sums up a source's captures of one site. Private captures are left out.
type SiteCounts struct {
	Key         string // of the site's home URL
	Source      uint32
	Home        string
	Captures    int64
	Pages       int64 // successful HTML captures
	First, Last time.Time
}

// Add adds other counts of the same site.
func (t *SiteCounts) Add(other SiteCounts) {
	t.Home = preferredHome(t.Home, other.Home)
	t.Captures += other.Captures
	t.Pages += other.Pages
	if t.First.IsZero() || other.First.Before(t.First) {
		t.First = other.First
	}
	if other.Last.After(t.Last) {
		t.Last = other.Last
	}
}

// preferredHome chooses between two spellings of a site's home URL. It prefers the longer, which has
// www, and then http to https. The result must not depend on their order, since Pebble merges in any.
func preferredHome(a, b string) string {
	if a == b {
		return a
	}
	schemeA, restA, _ := strings.Cut(a, "://")
	schemeB, restB, _ := strings.Cut(b, "://")
	if cmp.Or(cmp.Compare(len(restA), len(restB)), cmp.Compare(schemeB, schemeA), cmp.Compare(restB, restA)) < 0 {
		return b
	}
	return a
}

// Sites yields the counts by site key and then source, starting past the site with a given key.
func (s *Store) Sites(afterKey string) iter.Seq2[SiteCounts, error] {
	return siteCounts(s.EntriesBetween(siteTable, afterKey+"\x01", ""))
}

// Site yields the counts of one site.
func (s *Store) Site(key string) iter.Seq2[SiteCounts, error] {
	return siteCounts(s.Entries(siteTable, terminated(key)))
}

func siteCounts(entries iter.Seq2[Entry, error]) iter.Seq2[SiteCounts, error] {
	return decoded(entries, func(e Entry) (SiteCounts, bool, error) {
		counts, err := decodeSiteCounts(e.Value)
		siteKey, rest, _ := bytes.Cut(e.Key, []byte{0})
		key := codec.Decode(rest)
		counts.Key = string(siteKey)
		counts.Source = uint32(key.Ordered())
		return counts, true, err
	})
}

type siteOfSource struct {
	home   string
	source uint32
}

func (b *Batch) countInSite(row *rows.Row, n int64) {
	change := SiteCountsOf(row, n)
	site := siteOfSource{change.Home, row.Place.Source}
	if b.sites[site] == nil {
		b.sites[site] = &SiteCounts{}
	}
	b.sites[site].Add(change)
}

// SiteCountsOf returns what n copies of a row add to the counts of its site. It leaves Key empty.
func SiteCountsOf(row *rows.Row, n int64) SiteCounts {
	counts := SiteCounts{Home: urlkey.Site(row.URL), Captures: n, First: row.Time, Last: row.Time}
	if row.Status/100 == 2 && mediatype.IsPage(row.MIME) {
		counts.Pages = n
	}
	return counts
}

func (b *Batch) mergeSites() {
	for site, change := range b.sites {
		key := codec.AppendOrdered(siteTable.key(terminated(urlkey.Key(site.home))), uint64(site.source))
		if site.source == b.emptying {
			b.delete(key)
		} else {
			b.fail(b.batch.Merge(key, change.encode(), nil))
		}
	}
}

func (t *SiteCounts) encode() []byte {
	return codec.Encoder{}.Text(t.Home).Int(t.Captures).Int(t.Pages).Time(t.First).Time(t.Last)
}

func decodeSiteCounts(value []byte) (SiteCounts, error) {
	d := codec.Decode(value)
	t := SiteCounts{Home: d.Text(), Captures: d.Int(), Pages: d.Int(), First: d.Time(), Last: d.Time()}
	return t, d.Err()
}

// siteMerger adds counts up, so that counting a capture needs no read. Its name is stored.
// It must not delete a sum of zero: Pebble's compactions panic on that.
var siteMerger = &pebble.Merger{
	Name: "revenant.sites",
	Merge: func(_, value []byte) (pebble.ValueMerger, error) {
		sum := &siteSum{}
		return sum, sum.MergeNewer(value)
	},
}

type siteSum struct{ SiteCounts }

func (s *siteSum) MergeNewer(value []byte) error {
	counts, err := decodeSiteCounts(value)
	s.Add(counts)
	return err
}

func (s *siteSum) MergeOlder(value []byte) error { return s.MergeNewer(value) }

func (s *siteSum) Finish(bool) ([]byte, io.Closer, error) { return s.encode(), nil, nil }
