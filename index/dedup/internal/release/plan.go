package release

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"

	"revenant/index/dedup/internal/catalog"
	"revenant/index/internal/captures"
	"revenant/internal/scratch"
)

// groupKey sorts a capture with its original's other duplicates: the original, then the earliest.
func groupKey(row *catalog.Record, c *capture) string {
	group := scratch.Ordered(row.ID) + "0"
	if row.Ref.ID.Valid {
		group = scratch.Ordered(row.Ref.ID.Int64) + "1"
	}
	return groupFacts + group + scratch.Ordered(c.time.Unix()) + c.place.key("")
}

const groupLength = len(groupFacts) + 8

// maxPayloads bounds the memory for a group whose rows claim one digest for many payloads.
const maxPayloads = 1024

// plan gives each duplicate its fate. Where the original is blocked or cannot lend its payload, the
// next capture takes its place.
func (r *run) plan(ctx context.Context) error {
	identity := sha256.New()
	fmt.Fprintln(identity, r.MaxSize, r.Blocks)
	for _, s := range r.sources {
		fmt.Fprintf(identity, "%x\n", s.sum)
	}
	var group string
	var lenders map[payload]*lender
	for row, err := range r.facts.Under(groupFacts) {
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		c := decodeCapture(row.Value)
		if r.sources[c.source].superseded {
			continue
		}
		if row.Key[:groupLength] != group {
			group, lenders = row.Key[:groupLength], map[payload]*lender{c.payload: {capture: c}}
			continue
		}
		if err := r.decide(c, lenders); err != nil {
			return err
		}
		value := c.encode()
		_, _ = identity.Write(value) // A hash takes everything.
		if err := r.places.Put(c.place.key(capturePlace), value); err != nil {
			return err
		}
	}
	r.summary.Plan = hex.EncodeToString(identity.Sum(nil))
	return nil
}

// A lender is the capture that stays whole for those with its payload.
type lender struct {
	*capture
	approved bool
}

func (r *run) decide(c *capture, lenders map[payload]*lender) (err error) {
	original := lenders[c.payload]
	if original == nil {
		if c.fate = different; len(lenders) < maxPayloads {
			lenders[c.payload] = &lender{capture: c}
		}
		return nil
	}
	if c.payload.size == 0 {
		c.fate = tooSmall
		return nil
	}
	if !original.approved {
		if original.approved, err = r.canLend(original.capture); !original.approved {
			c.fate, original.capture = unsuitable, c
			return err
		}
	}
	if c.flags.Has(captures.Fragment|captures.Private|captures.GuessedTime) || c.status == http.StatusNotModified {
		c.fate = unsuitable
		return nil
	}
	pinned, err := r.isPinned(c, original.capture)
	if pinned {
		c.fate = referenced
	} else {
		c.fate, c.original = duplicate, original.place
	}
	return err
}

// canLend reports whether a revisit that names a capture by URL, date and digest will find its
// payload. A URL key can have several captures in one second, which only their digests tell apart.
func (r *run) canLend(c *capture) (bool, error) {
	if c.flags.Has(captures.Fragment|captures.Private|captures.GuessedTime|captures.NotGET) || c.status == http.StatusNotModified {
		return false, nil
	}
	for row, err := range r.facts.Under(momentKey(c)) {
		if err != nil {
			return false, err
		}
		d := captures.Decode(row.Value)
		digest, other := captures.Digest{Algorithm: d.Text(), Sum: d.Text()}, payload{d.Int(), uint32(d.Uint())}
		if other != c.payload && (digest == c.digest || digest.Algorithm != c.digest.Algorithm) {
			return false, nil
		}
	}
	return true, nil
}

func momentKey(c *capture) string {
	return momentFacts + c.key + " " + scratch.Ordered(c.time.Unix())
}

func (c *capture) encodeMoment() []byte {
	return captures.Encoder{}.Text(c.digest.Algorithm).Text(c.digest.Sum).Int(c.payload.size).Uint(uint64(c.payload.crc))
}

// The ways in which a revisit finds its original. Each ends so that none is the prefix of another.
func pinByID(id string) string             { return pinFacts + "i" + id + "\n" }
func pinByURL(key string) string           { return pinFacts + "u" + key + "\n" }
func pinByDigest(d captures.Digest) string { return pinFacts + "d" + d.String() + "\n" }
func pinByDate(key string, unix int64) string {
	return pinFacts + "t" + key + " " + scratch.Ordered(unix)
}

// pin records what a revisit of the input may be resolved to. That must stay whole, since the
// revisit passes through unchanged and few programs follow a chain.
func (r *run) pin(revisit *captures.Row) error {
	r.hasRevisits = true
	refers, key := revisit.Refers, revisit.OriginalKey()
	pins := []string{pinByDigest(revisit.Digest)}
	if refers.RecordID != "" {
		pins = append(pins, pinByID(refers.RecordID))
	}
	if !refers.Time.IsZero() {
		pins = append(pins, pinByDate(key, refers.Time.Unix()))
	}
	// One that names no capture, or that borrows a header too, goes by the URL's own captures.
	if len(pins) == 1 || revisit.Digest.Sum == "" || revisit.Flags.Has(captures.NotModified) || revisit.MIME == "" || revisit.Status == http.StatusNotModified {
		pins = append(pins, pinByURL(key))
	}
	for _, pin := range pins {
		if err := r.facts.Put(pin, nil); err != nil {
			return err
		}
	}
	return nil
}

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
