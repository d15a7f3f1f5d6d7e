package segments

import (
	"bytes"
	"slices"
	"sync"
)

// An entry is what a segment has under a key.
type entry struct {
	count   uint64 // 0 if the key is not there
	encoded []byte
}

var blockBuffers = sync.Pool{New: func() any { return new([largeBlock]byte) }}

// lookUp returns the entry of one key, and must be called under Guard. It keeps nothing else of the key's block,
// since a search would otherwise leave a block of garbage for each term in each segment.
func (c *contents) lookUp(key []byte) (entry, error) {
	if found, isRecent := c.recent.get(key); isRecent {
		return found, nil
	}
	buffer := blockBuffers.Get().(*[largeBlock]byte)
	defer blockBuffers.Put(buffer)
	at := cursor{contents: c, buffer: buffer[:]}
	var found entry
	if at.seek(key) && bytes.Equal(at.key, key) {
		found = entry{count: at.count, encoded: at.encoded}
	}
	if at.err != nil {
		return entry{}, at.err
	}
	if len(found.encoded) < largeBlock {
		found.encoded = slices.Clone(found.encoded)
	}
	if len(found.encoded) <= maxRecentSize {
		c.recent.put(key, found)
	}
	return found, nil
}

// maxRecentSize is the most bytes of postings that are remembered for a key. A larger term has few others
// in its block, so it is quick to find again.
const maxRecentSize = 256

// recentLookUps remembers the last few keys that were rare or absent. A search looks each term up to weigh it, to
// match it and to score it, and for a rare term that is nearly all its work.
type recentLookUps struct {
	lock    sync.Mutex
	keys    [16]string
	entries [16]entry
	oldest  int
}

func (r *recentLookUps) get(key []byte) (found entry, isRecent bool) {
	r.lock.Lock()
	defer r.lock.Unlock()
	for i := range r.keys {
		if r.keys[i] == string(key) {
			return r.entries[i], true
		}
	}
	return entry{}, false
}

func (r *recentLookUps) put(key []byte, found entry) {
	r.lock.Lock()
	defer r.lock.Unlock()
	r.keys[r.oldest] = string(key)
	r.entries[r.oldest] = found
	r.oldest = (r.oldest + 1) % len(r.keys)
}
