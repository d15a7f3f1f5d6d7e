package view

import (
	"sync"
	"time"

	"revenant/index/internal/captures"
	"revenant/internal/codec"
)

// A value that took longer than slowToMake is used again for reuseFactor times as long, even while
// captures are being added. That bounds the share of the time that goes into making it.
const (
	slowToMake  = 50 * time.Millisecond
	reuseFactor = 30
)

// Cached keeps a value that is derived from what a view shows. Every cache has this one rule: the
// value is made again when the rules or the captures have changed. Its zero value is ready.
type Cached[T any] struct {
	// MayLag lets a value that is slow to make outlive a change of the captures by some seconds.
	// It never outlives a change of the rules, or of which sources are withheld.
	MayLag bool

	lock      sync.Mutex // held while the value is made
	value     T
	key       string
	policy    *policy
	withheld  bool
	version   uint64
	goodUntil time.Time
}

// Get returns the value for a key, and calls compute unless that is the one it has. The caller
// must not change the value.
func (c *Cached[T]) Get(v *View, key string, compute func() (T, error)) (T, error) {
	c.lock.Lock()
	defer c.lock.Unlock()
	policy, withheld, version := v.gate.policy.Load(), v.store.AnyWithheld(), v.store.Version()
	sameRules := c.policy == policy && c.withheld == withheld
	if sameRules && c.key == key && (c.version == version || time.Now().Before(c.goodUntil)) {
		return c.value, nil
	}

	began := time.Now()
	value, err := compute()
	if err != nil {
		return value, err
	}
	c.value = value
	c.key = key
	c.policy = policy
	c.withheld = withheld
	c.version = version
	c.goodUntil = began
	if took := time.Since(began); c.MayLag && took > slowToMake {
		c.goodUntil = time.Now().Add(reuseFactor * took)
	}
	return value, nil
}

// Recall returns what Remember stored under a name for this audience, if the rules are still the same.
func (v *View) Recall(name string) (value codec.Decoder, found bool, err error) {
	stored, found, err := v.store.Get(captures.Work, name)
	value = codec.Decode(stored)
	sameRules := value.Uint() == v.policy().fingerprint
	sameAudience := Audience(value.Uint()) == v.audience
	return value, found && sameRules && sameAudience, err
}

// Remember stores what compute gives, so that the first visitor after a start need not wait for it.
// Recall checks only the rules, so the value itself must show whether the captures have changed since.
func (v *View) Remember(name string, compute func() (codec.Encoder, error)) error {
	head := codec.Encoder{}.Uint(v.policy().fingerprint).Uint(uint64(v.audience))
	value, err := compute()
	if err != nil {
		return err
	}
	batch := v.store.NewBatch()
	batch.Set(captures.Work, name, append(head, value...))
	return batch.Commit()
}
