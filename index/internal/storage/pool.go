package storage

import (
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// idleLimit is how long a file that nobody reads stays open, at most, and keeps its disk from being ejected.
const idleLimit = 20 * time.Second

// A Pool keeps recently used files open. A file that leaves the pool while in use is closed
// by its last user.
type Pool struct {
	mu     sync.Mutex
	files  *simplelru.LRU[poolKey, *shared]
	sweep  *time.Timer // set while there are files
	closed bool
}

type poolKey struct {
	path string
	copy bool
}

type shared struct {
	file  File
	info  fs.FileInfo
	users atomic.Int32 // the pool counts as one
	idle  bool         // nobody has asked for it since the last sweep
}

func (s *shared) release() {
	if s.users.Add(-1) == 0 {
		_ = s.file.Close() // it was only read
	}
}

// NewPool returns a pool that keeps up to limit files open, besides those in use.
func NewPool(limit int) *Pool {
	files, _ := simplelru.NewLRU(max(limit, 1), func(_ poolKey, s *shared) { s.release() })
	return &Pool{files: files}
}

// Open returns the file that is at path now, which costs one stat if it is in the pool.
// The caller closes it.
func (p *Pool) Open(path string) (File, Stamp, error) {
	return p.open(poolKey{path: path})
}

// OpenCopy is Open for a file that WriteCopy wrote. It gives the original bytes.
func (p *Pool) OpenCopy(path string) (File, error) {
	file, _, err := p.open(poolKey{path: path, copy: true})
	return file, err
}

func (p *Pool) open(key poolKey) (File, Stamp, error) {
	info, err := statRegular(key.path)
	if err != nil {
		p.Forget(key.path)
		return nil, Stamp{}, err
	}
	s := p.find(key, info)
	if s == nil {
		if s, err = p.add(key); err != nil {
			return nil, Stamp{}, err
		}
	}
	return &lease{File: s.file, shared: s}, StampOf(s.info), nil
}

func (p *Pool) find(key poolKey, now fs.FileInfo) *shared {
	p.mu.Lock()
	defer p.mu.Unlock()
	s, ok := p.files.Get(key)
	if !ok || StampOf(s.info) != StampOf(now) || !os.SameFile(s.info, now) {
		return nil
	}
	s.idle = false
	s.users.Add(1)
	return s
}

func (p *Pool) add(key poolKey) (*shared, error) {
	file, info, err := openLocal(key.path)
	if err == nil && key.copy {
		file, err = readCopy(file, key.path)
	}
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		_ = file.Close()
		return nil, fs.ErrClosed
	}
	s := &shared{file: file, info: info}
	s.users.Store(2)
	p.files.Remove(key) // replacing a value would not release it
	p.files.Add(key, s)
	if p.sweep == nil {
		p.sweep = time.AfterFunc(idleLimit/2, p.dropIdle)
	}
	return s, nil
}

func (p *Pool) dropIdle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, key := range p.files.Keys() {
		if s, _ := p.files.Peek(key); s.idle {
			p.files.Remove(key)
		} else {
			s.idle = true
		}
	}
	if p.sweep = nil; p.files.Len() > 0 {
		p.sweep = time.AfterFunc(idleLimit/2, p.dropIdle)
	}
}

// Forget lets go of a file, so that it can be deleted or its disk removed.
func (p *Pool) Forget(path string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.files.Remove(poolKey{path: path})
	p.files.Remove(poolKey{path: path, copy: true})
}

// Close lets go of every file. The pool opens no more.
func (p *Pool) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed = true; p.sweep != nil {
		p.sweep.Stop()
	}
	p.files.Purge()
	return nil
}

// A lease is one user's hold on a shared file.
type lease struct {
	File
	shared *shared
	closed atomic.Bool
}

func (l *lease) Close() error {
	if !l.closed.Swap(true) {
		l.shared.release()
	}
	return nil
}
