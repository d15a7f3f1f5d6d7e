package segments

import (
	"context"
	"errors"
	"path/filepath"
	"sync"
	"sync/atomic"

	segment "github.com/blevesearch/scorch_segment_api/v2"
)

const ownerSetting = "owner"

// An Owner links the segments of one bleve index to that index's Failure. bleve flattens errors into text,
// so the segments report each failed write, and all damage, to the Failure directly.
type Owner struct {
	failure   *Failure
	openFiles atomic.Int32

	lock  sync.Mutex
	ready map[string]*File // the files given to NewOwner, by base name, until bleve asks for them
}

// NewOwner takes over files that are already open and checked, and hands them to bleve when it opens their
// paths. Opening them therefore cannot fail, which would make bleve fall back to an older snapshot.
func NewOwner(failure *Failure, files []*File) *Owner {
	o := &Owner{failure: failure, ready: map[string]*File{}}
	for _, f := range files {
		o.adopt(f)
		o.ready[filepath.Base(f.name)] = f
	}
	return o
}

// Settings returns the value for bleve's "segmentConfig".
func (o *Owner) Settings() map[string]any {
	return map[string]any{ownerSetting: o}
}

func ownerIn(settings map[string]any) *Owner {
	owner, ok := settings[ownerSetting].(*Owner)
	if !ok {
		return NewOwner(NewFailure(), nil)
	}
	return owner
}

// OpenFiles returns the number of segment files that a snapshot or a merge still uses.
func (o *Owner) OpenFiles() int { return int(o.openFiles.Load()) }

// CloseUnused closes the files given to NewOwner that bleve has not asked for.
func (o *Owner) CloseUnused() {
	o.lock.Lock()
	defer o.lock.Unlock()
	for _, f := range o.ready {
		_ = f.Close() // Nothing was written.
	}
	clear(o.ready)
}

func (o *Owner) adopt(f *File) {
	f.owner = o
	o.openFiles.Add(1)
}

func (o *Owner) open(path string) (*File, error) {
	name := filepath.Base(path)
	o.lock.Lock()
	f := o.ready[name]
	delete(o.ready, name)
	o.lock.Unlock()
	if f != nil {
		return f, nil
	}
	f, err := Open(context.Background(), path, Documents)
	if err != nil {
		o.failure.Set(err)
		return nil, err
	}
	o.adopt(f)
	return f, nil
}

// write calls a function that writes the segment at path, unless something has failed before.
func (o *Owner) write(path string, write func() error) error {
	err := o.failure.Err()
	if err != nil {
		return err
	}
	err = write()
	if err == nil || errors.Is(err, segment.ErrClosed) {
		return err
	}
	err = Explain(path, err)
	o.failure.Set(err)
	return err
}

// reportDamage makes an error the owner's Failure if it is damage, and returns it. The owner may be nil.
func (o *Owner) reportDamage(err error) error {
	if o == nil {
		return err
	}
	return o.failure.SetIfDamage(err)
}
