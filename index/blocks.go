package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sort"
	"strings"

	"revenant/index/internal/captures"
	"revenant/index/internal/mailbox"
	"revenant/index/urlkey"
)

// ErrNotBlocked is returned by Unblock for a URL that has no block of its own.
var ErrNotBlocked = errors.New("there is no block")

// A Block withholds a URL, under every alias of its host, from replay, search and listings.
type Block struct {
	URL   string // or the ID of a Message, which is withheld along with its identical copies
	Exact bool   // the URL alone, and not what lies beneath it
	// KeyPrefix, if set, also withholds every URL key that starts with it, as pywb's rules do.
	KeyPrefix string
}

func (b Block) spans() []urlkey.Span {
	if mailbox.IsID(b.URL) {
		return []urlkey.Span{messageSpan(b.URL)}
	}
	if b.Exact {
		return []urlkey.Span{spanOfKey(urlkey.Key(b.URL))}
	}
	spans := urlkey.Beneath(b.URL)
	if b.KeyPrefix != "" {
		spans = append(spans, urlkey.Span{From: b.KeyPrefix, To: b.KeyPrefix + everyKey.To})
	}
	return disjoint(spans)
}

// disjoint sorts spans and joins those that touch.
func disjoint(spans []urlkey.Span) (joined []urlkey.Span) {
	slices.SortFunc(spans, func(x, y urlkey.Span) int { return strings.Compare(x.From, y.From) })
	for _, span := range spans {
		if last := len(joined) - 1; last >= 0 && span.From <= joined[last].To {
			joined[last].To = max(joined[last].To, span.To)
		} else {
			joined = append(joined, span)
		}
	}
	return joined
}

// Block stores a block, which takes effect at once, and returns how many captures it covers.
func (a *Archive) Block(ctx context.Context, b Block) (covered int64, err error) {
	if err := a.putBlock(b); err != nil {
		return 0, err
	}
	if mailbox.IsID(b.URL) {
		if covered, err = a.countOwnCaptures(b.URL); err != nil {
			return 0, err
		}
	}
	for _, span := range b.spans() {
		for row, err := range a.store.Rows(captures.Range{From: span.From, To: span.To}) {
			if err := errors.Join(err, ctx.Err()); err != nil {
				return covered, err
			}
			if _, visible := a.capture(&row); visible {
				covered++
			}
		}
	}
	return covered, nil
}

// Unblock removes the blocks on a URL. A block on a URL above it stays.
func (a *Archive) Unblock(url string) error {
	a.blocksLock.Lock()
	defer a.blocksLock.Unlock()
	batch, spans, found := a.store.NewBatch(), Block{URL: url}.spans(), false
	for _, b := range a.Blocks() {
		if slices.Equal(Block{URL: b.URL}.spans(), spans) {
			batch.Delete(captures.Blocks, b.URL)
			found = true
		}
	}
	if !found {
		return fmt.Errorf("%w on %s", ErrNotBlocked, url)
	}
	return errors.Join(batch.CommitSynced(), a.loadBlocks())
}

// Blocks returns the blocks, in order of URL.
func (a *Archive) Blocks() []Block {
	return slices.Clone(a.blocked.Load().blocks)
}

// Blocked reports whether a block covers a URL.
func (a *Archive) Blocked(url string) bool {
	list := a.blocked.Load()
	return len(list.spans) > 0 && (list.covers(urlkey.Key(url)) || a.isWithheldMail(url))
}

// BlockedBy returns Archive.Blocked for a list of blocks, for use after the archive is closed.
func BlockedBy(blocks []Block) func(url string) bool {
	var spans []urlkey.Span
	for _, b := range blocks {
		spans = append(spans, b.spans()...)
	}
	list := &blockList{spans: disjoint(spans)}
	return func(url string) bool { return len(spans) > 0 && list.covers(urlkey.Key(url)) }
}

// putBlock stores blocks. Of two on one URL, the wider holds.
func (a *Archive) putBlock(blocks ...Block) error {
	a.blocksLock.Lock()
	defer a.blocksLock.Unlock()
	byURL := map[string]Block{}
	for _, b := range a.Blocks() {
		byURL[b.URL] = b
	}
	batch := a.store.NewBatch()
	for _, b := range blocks {
		if earlier, found := byURL[b.URL]; found {
			b.Exact, b.KeyPrefix = b.Exact && earlier.Exact, cmp.Or(b.KeyPrefix, earlier.KeyPrefix)
		}
		byURL[b.URL] = b
		batch.Set(captures.Blocks, b.URL, captures.Encoder{}.Bool(b.Exact).Text(b.KeyPrefix))
	}
	return errors.Join(batch.CommitSynced(), a.loadBlocks())
}

func (a *Archive) loadBlocks() error {
	list := &blockList{}
	for entry, err := range a.store.Entries(captures.Blocks, "") {
		if err != nil {
			return err
		}
		value := captures.Decode(entry.Value)
		b := Block{URL: string(entry.Key), Exact: value.Bool(), KeyPrefix: value.Text()}
		list.blocks = append(list.blocks, b)
		list.spans = append(list.spans, b.spans()...)
	}
	list.spans = disjoint(list.spans)
	a.blocked.Store(list)
	return nil
}

// A blockList is never changed once it is published.
type blockList struct {
	blocks []Block
	spans  []urlkey.Span // sorted and disjoint
}

// from returns the spans that end after key.
func (l *blockList) from(key string) []urlkey.Span {
	return l.spans[sort.Search(len(l.spans), func(i int) bool { return l.spans[i].To > key }):]
}

func (l *blockList) covers(key string) bool {
	rest := l.from(key)
	return len(rest) > 0 && rest[0].From <= key
}

// allowed yields the parts of a span that no block covers.
func (l *blockList) allowed(asked urlkey.Span) iter.Seq[urlkey.Span] {
	return func(yield func(urlkey.Span) bool) {
		rest := asked
		for _, block := range l.from(asked.From) {
			if block.From >= rest.To {
				break
			}
			if rest.From < block.From && !yield(urlkey.Span{From: rest.From, To: block.From}) {
				return
			}
			rest.From = block.To
		}
		if rest.From < rest.To {
			yield(rest)
		}
	}
}
