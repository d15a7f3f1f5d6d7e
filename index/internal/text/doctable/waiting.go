package doctable

import (
	"encoding/hex"
	"iter"
	"strings"

	"revenant/index/internal/captures"
	"revenant/internal/codec"
	"revenant/internal/rows"
)

// Awaited is a digest or a URL key by which a waiting revisit would recognise its original.
type Awaited string

// ByDigest awaits a capture whose payload has a digest.
func ByDigest(d rows.Digest) Awaited {
	return Awaited("d" + hex.EncodeToString([]byte(d.Sum[:min(len(d.Sum), hashLength)])) + "\x00")
}

// ByKey awaits a capture of a URL.
func ByKey(key string) Awaited { return Awaited("k" + key + "\x00") }

// A Waiter is a revisit that awaits its original. The revisit may have been removed since it began to
// wait.
type Waiter struct {
	Location rows.Location
	key      string // of its row
}

// Wait records that the revisit at a location cannot be indexed until its original is added.
func (b Batch) Wait(location rows.Location, what Awaited) {
	key := codec.Encoder(what).Uint(uint64(location.Source)).Uint(uint64(location.Copy)).Int(location.Offset)
	b.Set(waitTable, string(key), nil)
}

// StopWaiting removes the row that Wait stored.
func (b Batch) StopWaiting(w Waiter) { b.Delete(waitTable, w.key) }

// Waiters yields the revisits that await a given digest or key. With an empty Awaited it yields all that
// wait.
func (t Table) Waiters(what Awaited) iter.Seq2[Waiter, error] {
	return captures.Values(t.Store.Entries(waitTable, string(what)), func(key string, _ []byte) (Waiter, error) {
		_, location, _ := strings.Cut(key, "\x00")
		d := codec.Decode([]byte(location))
		w := Waiter{rows.Location{Source: uint32(d.Uint()), Copy: uint32(d.Uint()), Offset: d.Int()}, key}
		return w, d.Err()
	})
}
