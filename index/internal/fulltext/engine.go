package fulltext

import (
	"revenant/index/internal/text/engine"
	"revenant/index/internal/text/shards"
)

// An openEngine lets an engine be stored atomically.
type openEngine struct{ engine.Engine }

// engine returns the text engine, which it opens on first use.
func (t *Index) engine() (engine.Engine, error) {
	t.opening.Lock()
	defer t.opening.Unlock()
	if opened := t.opened.Load(); opened != nil {
		return opened.Engine, nil
	}
	set, err := shards.Open(t.dir, shards.Capacity, t.state.Load().Shards)
	if err != nil {
		return nil, err
	}
	t.opened.Store(&openEngine{set})
	return set, nil
}

// Close closes the engine. It returns its Failure, if it has one.
func (t *Index) Close() error {
	t.opening.Lock()
	defer t.opening.Unlock()
	if opened := t.opened.Load(); opened != nil {
		return opened.Close()
	}
	return nil
}

// Failure returns the error of the first merge or flush that failed, or damage that a search has met, or
// nil.
func (t *Index) Failure() error {
	if opened := t.opened.Load(); opened != nil {
		return opened.Failure()
	}
	return nil
}
