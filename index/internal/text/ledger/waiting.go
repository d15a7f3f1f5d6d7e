package ledger

import (
	"encoding/hex"
	"iter"
	"strings"

	"revenant/index/internal/captures"
)

// Awaited is something by which a revisit would know its original. The zero value is anything.
type Awaited string

// ByDigest awaits a capture with a payload.
func ByDigest(d captures.Digest) Awaited {
	return Awaited("d" + hex.EncodeToString([]byte(d.Sum[:min(len(d.Sum), hashLength)])) + "\x00")
}

// ByKey awaits a capture of a URL.
func ByKey(key string) Awaited { return Awaited("k" + key + "\x00") }

// A Waiter is a revisit that awaits its original. It may have been removed since.
type Waiter struct {
	Spot captures.Spot
	key  string
}

// Wait notes that the revisit at a spot awaits something.
func (b Batch) Wait(spot captures.Spot, what Awaited) {
	b.Set(waitTable, string(captures.Encoder(what).Uint(uint64(spot.Source)).Uint(uint64(spot.Copy)).Int(spot.Offset)), nil)
}

// StopWaiting removes what Wait noted.
func (b Batch) StopWaiting(w Waiter) { b.Delete(waitTable, w.key) }

// Waiters yields the revisits that await something.
func (l Ledger) Waiters(what Awaited) iter.Seq2[Waiter, error] {
	return captures.Values(l.Store.Entries(waitTable, string(what)), func(key string, _ []byte) (Waiter, error) {
		_, spot, _ := strings.Cut(key, "\x00")
		d := captures.Decode([]byte(spot))
		w := Waiter{captures.Spot{Source: uint32(d.Uint()), Copy: uint32(d.Uint()), Offset: d.Int()}, key}
		return w, d.Err()
	})
}
