package captures

import (
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

const (
	maxIdleIterators = 8
	// iteratorLife bounds how long idle iterators keep files that Pebble has replaced.
	iteratorLife = time.Second
)

// An iteratorPool lends Pebble iterators. Opening and closing one costs nearly as much as its seek, so
// they are used again while what they see is still the whole database.
type iteratorPool struct {
	db *pebble.DB

	lock    sync.Mutex
	era     uint64 // an iterator from an earlier one is not kept
	writers int
	idle    []*pebble.Iterator
	expiry  *time.Timer // nil unless the era has lent one
}

// take returns an iterator over [from, to), and the era to give it back with.
func (p *iteratorPool) take(from, to []byte) (it *pebble.Iterator, era uint64, err error) {
	p.lock.Lock()
	if era = p.era; len(p.idle) > 0 {
		it, p.idle = p.idle[len(p.idle)-1], p.idle[:len(p.idle)-1]
	} else if p.expiry == nil {
		p.expiry = time.AfterFunc(iteratorLife, func() { p.endEra(0) })
	}
	p.lock.Unlock()
	if it != nil {
		it.SetBounds(from, to)
		return it, era, nil
	}
	it, err = p.db.NewIter(&pebble.IterOptions{LowerBound: from, UpperBound: to})
	return it, era, err
}

func (p *iteratorPool) giveBack(it *pebble.Iterator, era uint64) {
	p.lock.Lock()
	keep := era == p.era && p.writers == 0 && len(p.idle) < maxIdleIterators && it.Error() == nil
	if keep {
		p.idle = append(p.idle, it)
	}
	p.lock.Unlock()
	if !keep {
		_ = it.Close() // It repeats only what Error has told the walk.
	}
}

// without runs a function that changes or closes the database. No iterator is kept meanwhile, or a
// reader that has seen the change could be lent one that has not.
func (p *iteratorPool) without(change func() error) error {
	p.endEra(1)
	defer p.endEra(-1)
	return change()
}

func (p *iteratorPool) endEra(moreWriters int) {
	p.lock.Lock()
	defer p.lock.Unlock()
	for _, it := range p.idle {
		_ = it.Close() // None has an error.
	}
	if p.expiry != nil {
		p.expiry.Stop()
	}
	p.era, p.writers, p.idle, p.expiry = p.era+1, p.writers+moreWriters, nil, nil
}
