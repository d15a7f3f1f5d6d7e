package ledger

import (
	"cmp"
	"iter"
	"slices"

	"revenant/index/internal/captures"
	"revenant/index/internal/text/extract"
)

// EncodeLinks sorts links and packs them: each URL as the length that it shares with the one
// before, and the rest.
func EncodeLinks(links []extract.Link) []byte {
	slices.SortFunc(links, func(a, b extract.Link) int { return cmp.Or(cmp.Compare(a.URL, b.URL), cmp.Compare(a.Role, b.Role)) })
	var e captures.Encoder
	var previous string
	for _, link := range slices.Compact(links) {
		shared := 0
		for shared < min(len(previous), len(link.URL)) && previous[shared] == link.URL[shared] {
			shared++
		}
		e = e.Uint(uint64(shared)<<2 | uint64(link.Role)).Text(link.URL[shared:])
		previous = link.URL
	}
	return e
}

func decodeLinks(value []byte) ([]extract.Link, error) {
	var links []extract.Link
	var previous string
	d := captures.Decode(value)
	for d.More() {
		head := d.Uint()
		previous = previous[:min(head>>2, uint64(len(previous)))] + d.Text()
		links = append(links, extract.Link{URL: previous, Role: extract.Role(head & 3)})
	}
	return links, d.Err()
}

// PutLinks stores what EncodeLinks made of a payload's links.
func (b Batch) PutLinks(payload string, encoded []byte) {
	if len(encoded) > 0 {
		b.Set(linkTable, payload, encoded)
	}
}

// Links returns those of a payload.
func (l Ledger) Links(payload string) ([]extract.Link, error) {
	value, _, err := l.Store.Get(linkTable, payload)
	if err != nil {
		return nil, err
	}
	return decodeLinks(value)
}

// Outlinks are the links of one payload.
type Outlinks struct {
	Payload string
	Links   []extract.Link
}

// OutlinksBetween yields, in order, the links of the pages with URL keys in [from, to).
func (l Ledger) OutlinksBetween(from, to string) iter.Seq2[Outlinks, error] {
	return captures.Values(l.Store.EntriesBetween(linkTable, from, to), func(id string, value []byte) (Outlinks, error) {
		links, err := decodeLinks(value)
		return Outlinks{id, links}, err
	})
}
