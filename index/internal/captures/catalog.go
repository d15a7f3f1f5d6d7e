package captures

import (
	"maps"
	"slices"
	"sync"
)

// A catalog keeps every source and tally in memory, with running totals, so that no request has
// to go through them all.
type catalog struct {
	lock    sync.RWMutex
	entries []*catalogEntry     // by id
	byPath  map[string][]uint32 // the ids at each path, oldest first
	totals  Totals
}

// A catalogEntry may have a tally and no source, as NoSource has.
type catalogEntry struct {
	source Source
	listed bool
	tally  Tally
}

// Totals sums up the visible sources.
type Totals struct {
	Tally
	Sources, Unfinished int
	Collections         map[string]CollectionTotal // the named ones
}

// A CollectionTotal counts a collection's visible sources, and their captures that are not private.
type CollectionTotal struct {
	Sources  int
	Captures int64
}

// Source returns the source with an id, in any state.
func (c *catalog) Source(id uint32) (Source, bool) {
	c.lock.RLock()
	defer c.lock.RUnlock()
	if e := c.find(id); e != nil {
		return e.source, e.listed
	}
	return Source{}, false
}

// Tally returns the counts of one source. The caller must not change its Years.
func (c *catalog) Tally(source uint32) Tally {
	c.lock.RLock()
	defer c.lock.RUnlock()
	if e := c.find(source); e != nil {
		return e.tally
	}
	return Tally{}
}

// Sources returns every source, in any state, oldest first.
func (c *catalog) Sources() []Source {
	return c.SourcesWhere(func(*Source, *Tally) bool { return true })
}

// SourcesWhere is Sources for those that keep accepts. It must not use the store.
func (c *catalog) SourcesWhere(keep func(*Source, *Tally) bool) (sources []Source) {
	c.lock.RLock()
	defer c.lock.RUnlock()
	var kept []*Source // A slice of whole sources would be costly to grow.
	for _, e := range c.entries {
		if e != nil && e.listed && keep(&e.source, &e.tally) {
			kept = append(kept, &e.source)
		}
	}
	sources = slices.Grow(sources, len(kept))
	for _, source := range kept {
		sources = append(sources, *source)
	}
	return sources
}

// EachVisible calls visit for every visible source, oldest first. It must not use the store.
func (c *catalog) EachVisible(visit func(*Source, Tally)) {
	c.lock.RLock()
	defer c.lock.RUnlock()
	for _, e := range c.entries {
		if e != nil && e.listed && e.source.Visible() {
			visit(&e.source, e.tally)
		}
	}
}

// SourcesAt returns the sources with a path that are not retired, oldest first: one, or one and
// the source that is to replace it.
func (c *catalog) SourcesAt(path string) (sources []Source) {
	c.lock.RLock()
	defer c.lock.RUnlock()
	for _, id := range c.byPath[path] {
		if source := &c.entries[id].source; source.State != Retired {
			sources = append(sources, *source)
		}
	}
	return sources
}

// HasCollection reports whether a visible source is in the named collection.
func (c *catalog) HasCollection(name string) bool {
	c.lock.RLock()
	defer c.lock.RUnlock()
	return c.totals.Collections[name].Sources > 0
}

// Totals returns a copy of the totals.
func (c *catalog) Totals() Totals {
	c.lock.RLock()
	defer c.lock.RUnlock()
	totals := c.totals
	totals.Years, totals.Collections = slices.Clone(totals.Years), maps.Clone(totals.Collections)
	return totals
}

func (s *Store) loadCatalog() error {
	lastID, _, err := s.get(lastIDTable.key())
	if err != nil {
		return err
	}
	d := Decode(lastID)
	s.lastID.Store(uint32(d.Uint()))
	s.byPath, s.totals.Collections = make(map[string][]uint32, min(s.lastID.Load(), 1<<17)), map[string]CollectionTotal{}
	for entry, err := range s.Entries(tallyTable, "") {
		if err != nil {
			return err
		}
		key := Decode(entry.Key)
		if s.entry(uint32(key.ordered())).tally, err = decodeTally(entry.Value); err != nil {
			return err
		}
	}
	for source, err := range decoded(s.Entries(sourceTable, ""), decodeSource) {
		if err != nil {
			return err
		}
		s.list(source)
	}
	return nil
}

func (c *catalog) update(sources []Source, tallies map[uint32]Tally, dropped []uint32) {
	c.lock.Lock()
	defer c.lock.Unlock()
	for _, source := range sources {
		c.unlist(source.ID)
		c.list(source)
	}
	for id, tally := range tallies {
		e := c.entry(id)
		c.count(e, -1)
		e.tally = tally
		c.count(e, 1)
	}
	for _, id := range dropped {
		c.unlist(id)
		c.entries[id] = nil
	}
}

func (c *catalog) find(id uint32) *catalogEntry {
	if int(id) < len(c.entries) {
		return c.entries[id]
	}
	return nil
}

// entry is find that makes what is missing.
func (c *catalog) entry(id uint32) *catalogEntry {
	if missing := int(id) + 1 - len(c.entries); missing > 0 {
		c.entries = append(c.entries, make([]*catalogEntry, missing)...)
	}
	if c.entries[id] == nil {
		c.entries[id] = &catalogEntry{}
	}
	return c.entries[id]
}

func (c *catalog) list(source Source) {
	e := c.entry(source.ID)
	e.source, e.listed = source, true
	ids := c.byPath[source.Path]
	place, _ := slices.BinarySearch(ids, source.ID)
	c.byPath[source.Path] = slices.Insert(ids, place, source.ID)
	c.count(e, 1)
}

func (c *catalog) unlist(id uint32) {
	e := c.entry(id)
	if !e.listed {
		return
	}
	c.count(e, -1)
	e.listed = false
	path := e.source.Path
	if c.byPath[path] = slices.DeleteFunc(c.byPath[path], func(other uint32) bool { return other == id }); len(c.byPath[path]) == 0 {
		delete(c.byPath, path)
	}
}

// count adds an entry to the totals, or with a sign of -1 takes it out.
func (c *catalog) count(e *catalogEntry, sign int) {
	if !e.listed || !e.source.Visible() {
		return
	}
	t := &c.totals
	t.addTimes(e.tally, int64(sign))
	if t.Sources += sign; e.source.State == Unfinished {
		t.Unfinished += sign
	}
	name := e.source.Collection
	if name == "" {
		return
	}
	total := t.Collections[name]
	total.Sources += sign
	total.Captures += int64(sign) * (e.tally.Captures - e.tally.Private)
	if t.Collections[name] = total; total.Sources == 0 {
		delete(t.Collections, name)
	}
}
