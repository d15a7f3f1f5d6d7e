package index

import (
	"cmp"
	"sync"

	"revenant/index/internal/mailbox"
)

// supersededCache keeps the result of supersededMail while the captures stay the same.
type supersededCache struct {
	lock    sync.Mutex
	version uint64
	ids     map[string]bool
}

// supersededMail returns the ids of the messages in EML or mbox whose collection also has a WARC
// made from the same bytes. The WARC stands for both, since it may hold what was fetched. The map
// is not nil, and must not be changed.
func (a *Archive) supersededMail() (map[string]bool, error) {
	kept := &a.superseded
	kept.lock.Lock()
	defer kept.lock.Unlock()
	if version := a.store.Version(); kept.ids == nil || version != kept.version {
		ids, err := a.findSuperseded()
		if err != nil {
			return nil, err
		}
		kept.version, kept.ids = version, ids
	}
	return kept.ids, nil
}

// A mailOriginal is the bytes of a message, in one collection.
type mailOriginal struct{ content, collection string }

func (a *Archive) findSuperseded() (map[string]bool, error) {
	ids, exported := map[string]bool{}, map[mailOriginal]bool{}
	for _, conversion := range []mailbox.Conversion{mailbox.OnAdding, mailbox.Exported} {
		if found, err := yieldsAny(a.mailbox().Converted(conversion)); !found {
			return ids, err
		}
	}
	return ids, cmp.Or(
		a.eachOriginal(mailbox.Exported, func(_ string, o mailOriginal) { exported[o] = true }),
		a.eachOriginal(mailbox.OnAdding, func(id string, o mailOriginal) {
			if exported[o] {
				ids[id] = true
			}
		}))
}

func (a *Archive) eachOriginal(conversion mailbox.Conversion, visit func(id string, o mailOriginal)) error {
	for ref, err := range a.mailbox().Converted(conversion) {
		if err != nil {
			return err
		}
		if source, found := a.store.Source(ref.Source); found && source.Visible() {
			visit(ref.ID, mailOriginal{ref.ID[:mailbox.ContentLength], source.Collection})
		}
	}
	return nil
}
