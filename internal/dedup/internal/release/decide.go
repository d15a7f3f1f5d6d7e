package release

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"

	"revenant/internal/codec"
	"revenant/internal/dedup/internal/database"
	"revenant/internal/rows"
	"revenant/internal/scratch"
)

// groupKey returns the key of a capture in its group, which is a record and all that the database calls
// its duplicates. The original sorts first, and then the duplicates by time.
func groupKey(row *database.Record, c *capture) string {
	group := scratch.Ordered(row.ID) + "0"
	if row.Ref.ID.Valid {
		group = scratch.Ordered(row.Ref.ID.Int64) + "1"
	}
	return groupFacts + group + scratch.Ordered(c.time.Unix()) + c.place.key("")
}

// groupLength is the length of the prefix that the keys of one group share.
const groupLength = len(groupFacts) + 8

// maxPayloads bounds the memory for a group whose rows claim one digest for many payloads.
const maxPayloads = 1024

// decideAll gives each duplicate its outcome, and computes the release's fingerprint. Where the original
// is blocked or cannot be referred to, the next capture with its payload becomes the original.
func (r *run) decideAll(ctx context.Context) error {
	identity := sha256.New()
	fmt.Fprintln(identity, r.MaxSize, r.Blocks)
	for _, s := range r.sources {
		fmt.Fprintf(identity, "%x\n", s.sum)
	}
	var group string
	var originals map[payload]*originalChoice
	for row, err := range r.facts.Under(groupFacts) {
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		c := decodeCapture(row.Value)
		if r.sources[c.source].superseded {
			continue
		}
		if row.Key[:groupLength] != group {
			group = row.Key[:groupLength]
			originals = map[payload]*originalChoice{c.payload: {capture: c}}
			continue
		}
		if err := r.decide(c, originals); err != nil {
			return err
		}
		value := c.encode()
		_, _ = identity.Write(value) // Writing to a hash cannot fail.
		if err := r.places.Put(c.place.key(capturePlace), value); err != nil {
			return err
		}
	}
	r.summary.Fingerprint = hex.EncodeToString(identity.Sum(nil))
	return nil
}

// An originalChoice is the capture that stays whole, so that the others with its payload can refer to it.
type originalChoice struct {
	*capture
	checked bool // canBeOriginal has accepted it
}

// decide sets the outcome of one duplicate. originals holds its group's original for each payload, and
// c may become one of them.
func (r *run) decide(c *capture, originals map[payload]*originalChoice) error {
	original := originals[c.payload]
	if original == nil {
		c.outcome = different
		if len(originals) < maxPayloads {
			originals[c.payload] = &originalChoice{capture: c}
		}
		return nil
	}
	if c.payload.size == 0 {
		c.outcome = tooSmall
		return nil
	}
	if !original.checked {
		usable, err := r.canBeOriginal(original.capture)
		if err != nil {
			return err
		}
		if !usable {
			c.outcome = unsuitable
			original.capture = c
			return nil
		}
		original.checked = true
	}
	if c.flags.Has(rows.Fragment|rows.Private|rows.GuessedTime) || c.status == http.StatusNotModified {
		c.outcome = unsuitable
		return nil
	}
	pinned, err := r.isPinned(c, original.capture)
	if err != nil {
		return err
	}
	if pinned {
		c.outcome = referenced
		return nil
	}
	c.outcome = duplicate
	c.original = original.place
	return nil
}

// canBeOriginal reports whether a revisit that names a capture by URL, date and digest will find its
// payload. A URL key can have several captures in one second, which only their digests tell apart.
func (r *run) canBeOriginal(c *capture) (bool, error) {
	if c.flags.Has(rows.Fragment|rows.Private|rows.GuessedTime|rows.NotGET) || c.status == http.StatusNotModified {
		return false, nil
	}
	for row, err := range r.facts.Under(secondKey(c)) {
		if err != nil {
			return false, err
		}
		d := codec.Decode(row.Value)
		digest := rows.Digest{Algorithm: d.Text(), Sum: d.Text()}
		other := payload{d.Int(), uint32(d.Uint())}
		digestTellsApart := digest.Algorithm == c.digest.Algorithm && digest != c.digest
		if other != c.payload && !digestTellsApart {
			return false, nil
		}
	}
	return true, nil
}

// secondKey returns the prefix of the facts about all captures of c's URL key in the same second.
func secondKey(c *capture) string {
	return secondFacts + c.key + " " + scratch.Ordered(c.time.Unix())
}

func (c *capture) encodePayload() []byte {
	return codec.Encoder{}.Text(c.digest.Algorithm).Text(c.digest.Sum).Int(c.payload.size).Uint(uint64(c.payload.crc))
}

// A pin is a fact which says that a revisit in the input may be resolved to the captures with some id,
// URL key, digest or date. These functions return the keys of pins, none of which is a prefix of another.

func pinByID(id string) string         { return pinFacts + "i" + id + "\n" }
func pinByURL(key string) string       { return pinFacts + "u" + key + "\n" }
func pinByDigest(d rows.Digest) string { return pinFacts + "d" + d.String() + "\n" }
func pinByDate(key string, unix int64) string {
	return pinFacts + "t" + key + " " + scratch.Ordered(unix)
}

// pin records which captures a revisit of the input may be resolved to. Those must stay whole, since the
// revisit is released unchanged, and few programs follow one revisit to another.
func (r *run) pin(revisit *rows.Row) error {
	r.hasRevisits = true
	refers := revisit.Refers
	key := revisit.OriginalKey()
	pins := []string{pinByDigest(revisit.Digest)}
	if refers.RecordID != "" {
		pins = append(pins, pinByID(refers.RecordID))
	}
	if !refers.Time.IsZero() {
		pins = append(pins, pinByDate(key, refers.Time.Unix()))
	}
	// A revisit that names no exact capture, or that needs its original's header too, may be resolved
	// to any capture of its URL.
	isVague := len(pins) == 1 || revisit.Digest.Sum == ""
	needsHeader := revisit.Flags.Has(rows.NotModified) || revisit.MIME == "" || revisit.Status == http.StatusNotModified
	if isVague || needsHeader {
		pins = append(pins, pinByURL(key))
	}
	for _, pin := range pins {
		if err := r.facts.Put(pin, nil); err != nil {
			return err
		}
	}
	return nil
}

// isPinned reports whether a revisit of the input may need c. An id or a digest that c shares with its
// original does not count, since the original stays whole.
func (r *run) isPinned(c, original *capture) (bool, error) {
	if !r.hasRevisits {
		return false, nil
	}
	pins := []string{pinByURL(c.key), pinByDate(c.key, c.time.Unix())}
	if c.id != original.id {
		pins = append(pins, pinByID(c.id))
	}
	if c.digest != original.digest {
		pins = append(pins, pinByDigest(c.digest))
	}
	for _, pin := range pins {
		for _, err := range r.facts.Under(pin) {
			return true, err
		}
	}
	return false, nil
}
