package doctable

import (
	"cmp"
	"iter"
	"slices"

	"revenant/index/internal/captures"
	"revenant/index/internal/text/extract"
	"revenant/internal/codec"
)

// EncodeLinks sorts links in place, drops duplicates, and encodes them for PutLinks. Each link is stored
// as a number and the end of its URL. The number's two low bits are the role, and the others say how many
// leading bytes the URL shares with the previous one.
func EncodeLinks(links []extract.Link) []byte {
	slices.SortFunc(links, func(a, b extract.Link) int {
		return cmp.Or(cmp.Compare(a.URL, b.URL), cmp.Compare(a.Role, b.Role))
	})
	var e codec.Encoder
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
	d := codec.Decode(value)
	for d.More() {
		head := d.Uint()
		shared := min(head>>2, uint64(len(previous)))
		previous = previous[:shared] + d.Text()
		links = append(links, extract.Link{URL: previous, Role: extract.Role(head & 3)})
	}
	return links, d.Err()
}

// PutLinks stores the result of EncodeLinks under a payload's id.
func (b Batch) PutLinks(payload string, encoded []byte) {
	if len(encoded) > 0 {
		b.Set(linkTable, payload, encoded)
	}
}

// Links returns the links of the payload with an id.
func (t Table) Links(payload string) ([]extract.Link, error) {
	value, _, err := t.Store.Get(linkTable, payload)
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
func (t Table) OutlinksBetween(from, to string) iter.Seq2[Outlinks, error] {
	return captures.Values(t.Store.EntriesBetween(linkTable, from, to), func(id string, value []byte) (Outlinks, error) {
		links, err := decodeLinks(value)
		return Outlinks{id, links}, err
	})
}
