package storage

import (
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// idleLimit is the longest that an unused file stays open. An open file keeps its disk from being
// ejected.
const idleLimit = 20 * time.Second

// A Pool keeps recently used files open. A file that leaves the pool while in use is closed
// by its last user.
type Pool struct {
	mu        sync.Mutex
	files     *simplelru.LRU[poolKey, *sharedFile]
	idleTimer *time.Timer // set while there are files
	closed    bool
}

type poolKey struct {
	path string
	copy bool
}

// A sharedFile is an open file with a count of its users. The last to release it closes it.
type sharedFile struct {
	file  File
	info  fs.FileInfo
	users atomic.Int32 // the pool counts as one
	idle  bool         // nobody has asked for it since dropIdle last ran
}

func (s *sharedFile) release() {
	if s.users.Add(-1) == 0 {
		_ = s.file.Close() // it was only read
	}
}

// NewPool returns a pool that keeps up to limit files open, besides those in use.
func NewPool(limit int) *Pool {
	files, _ := simplelru.NewLRU(max(limit, 1), func(_ poolKey, s *sharedFile) { s.release() })
	return &Pool{files: files}
}

// Open returns the file that is at path now. If that file is already in the pool, this costs only
// one stat. The caller must close the result.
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
	return &pooledFile{File: s.file, shared: s}, StampOf(s.info), nil
}

// find returns the pooled file and adds a user to it. It returns nil if there is none, or if the
// file on disk has changed.
func (p *Pool) find(key poolKey, now fs.FileInfo) *sharedFile {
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

func (p *Pool) add(key poolKey) (*sharedFile, error) {
	file, info, err := openLocal(key.path)
	if err != nil {
		return nil, err
	}
	if key.copy {
		if file, err = readCopy(file, key.path); err != nil {
			return nil, err
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		_ = file.Close()
		return nil, fs.ErrClosed
	}
	s := &sharedFile{file: file, info: info}
	s.users.Store(2)    // the pool and the caller
	p.files.Remove(key) // replacing a value would not release it
	p.files.Add(key, s)
	if p.idleTimer == nil {
		p.idleTimer = time.AfterFunc(idleLimit/2, p.dropIdle)
	}
	return s, nil
}

// dropIdle removes the files that nobody has asked for since its previous run.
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
	p.idleTimer = nil
	if p.files.Len() > 0 {
		p.idleTimer = time.AfterFunc(idleLimit/2, p.dropIdle)
	}
}

// Forget removes a file from the pool, so that it can be deleted or its disk ejected.
func (p *Pool) Forget(path string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.files.Remove(poolKey{path: path})
	p.files.Remove(poolKey{path: path, copy: true})
}

// Close removes every file from the pool. After it, Open fails.
func (p *Pool) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	if p.idleTimer != nil {
		p.idleTimer.Stop()
	}
	p.files.Purge()
	return nil
}

// A pooledFile is one user's handle on a sharedFile.
type pooledFile struct {
	File
	shared *sharedFile
	closed atomic.Bool
}

func (l *pooledFile) Close() error {
	if !l.closed.Swap(true) {
		l.shared.release()
	}
	return nil
}
