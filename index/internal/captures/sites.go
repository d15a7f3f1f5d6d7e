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
	"revenant/internal/mediatype"
)

// A SiteTally counts a source's captures of one site. Private captures are left out.
type SiteTally struct {
	Key         string // of the site's home URL
	Source      uint32
	Home        string
	Captures    int64
	Pages       int64 // successful HTML captures
	First, Last time.Time
}

// Add adds the captures of another tally of the same site.
func (t *SiteTally) Add(other SiteTally) {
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

// preferredHome chooses between two spellings of a home: with www, and then by http. The choice
// does not depend on their order, and so neither does a sum.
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

// Sites yields the tallies by site key and then source, starting past the site with a given key.
func (s *Store) Sites(afterKey string) iter.Seq2[SiteTally, error] {
	return siteTallies(s.EntriesBetween(siteTable, afterKey+"\x01", ""))
}

// Site yields the tallies of one site.
func (s *Store) Site(key string) iter.Seq2[SiteTally, error] {
	return siteTallies(s.Entries(siteTable, terminated(key)))
}

func siteTallies(entries iter.Seq2[Entry, error]) iter.Seq2[SiteTally, error] {
	return decoded(entries, func(e Entry) (SiteTally, bool, error) {
		tally, err := decodeSiteTally(e.Value)
		siteKey, rest, _ := bytes.Cut(e.Key, []byte{0})
		key := Decode(rest)
		tally.Key, tally.Source = string(siteKey), uint32(key.ordered())
		return tally, true, err
	})
}

type siteOfSource struct {
	home   string
	source uint32
}

func (b *Batch) countInSite(row *Row, n int64) {
	site := siteOfSource{urlkey.Site(row.URL), row.Place.Source}
	if b.sites[site] == nil {
		b.sites[site] = &SiteTally{}
	}
	change := SiteTally{Home: site.home, Captures: n, First: row.Time, Last: row.Time}
	if row.Status/100 == 2 && mediatype.IsPage(row.MIME) {
		change.Pages = n
	}
	b.sites[site].Add(change)
}

func (b *Batch) mergeSites() {
	for site, change := range b.sites {
		key := appendOrdered(siteTable.key(terminated(urlkey.Key(site.home))), uint64(site.source))
		if site.source == b.emptying {
			b.delete(key)
		} else {
			b.fail(b.batch.Merge(key, change.encode(), nil))
		}
	}
}

func (t *SiteTally) encode() []byte {
	return Encoder{}.Text(t.Home).Int(t.Captures).Int(t.Pages).Time(t.First).Time(t.Last)
}

func decodeSiteTally(value []byte) (SiteTally, error) {
	d := Decode(value)
	t := SiteTally{Home: d.Text(), Captures: d.Int(), Pages: d.Int(), First: d.Time(), Last: d.Time()}
	return t, d.Err()
}

// siteMerger adds tallies up, so that counting a capture needs no read. Its name is stored.
// It must not delete a sum of zero: Pebble's compactions panic on that.
var siteMerger = &pebble.Merger{
	Name: "revenant.sites",
	Merge: func(_, value []byte) (pebble.ValueMerger, error) {
		sum := &siteSum{}
		return sum, sum.MergeNewer(value)
	},
}

type siteSum struct{ SiteTally }

func (s *siteSum) MergeNewer(value []byte) error {
	tally, err := decodeSiteTally(value)
	s.Add(tally)
	return err
}

func (s *siteSum) MergeOlder(value []byte) error { return s.MergeNewer(value) }

func (s *siteSum) Finish(bool) ([]byte, io.Closer, error) { return s.encode(), nil, nil }
