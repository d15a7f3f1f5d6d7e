package replay

import (
	"encoding/json"
	"maps"
	"net/http"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	// storagePath, under a key, is the storage of a visitor whose pages are sandboxed.
	storagePath = "/storage"

	storageAreas  = 128       // how many are kept; the one that was used least recently goes first
	storageQuota  = 512 << 10 // the bytes in one area
	entryOverhead = 64        // what an entry counts for, besides its name and value
)

// storage holds in memory what a browser will not hold for a replayed page: all that a sandboxed
// page stores, and the cookies that site origins share. It is safe for concurrent use.
type storage struct {
	lock  sync.Mutex
	areas *lru.Cache[string, map[string]string] // A map is never changed once it is in here.
}

func newStorage() *storage {
	areas, _ := lru.New[string, map[string]string](storageAreas) // fails only for a size below one
	return &storage{areas: areas}
}

// read returns the entries of an area, which the caller must not change.
func (s *storage) read(area string) map[string]string {
	entries, _ := s.areas.Get(area)
	return entries
}

// change sets entries, and deletes those whose value is nil. If the area would then be over its
// quota, change does nothing and returns false.
func (s *storage) change(area string, changes map[string]*string) bool {
	s.lock.Lock()
	defer s.lock.Unlock()
	entries := map[string]string{}
	maps.Copy(entries, s.read(area))
	for name, value := range changes {
		if value == nil {
			delete(entries, name)
		} else {
			entries[name] = *value
		}
	}
	size := 0
	for name, value := range entries {
		size += len(name) + len(value) + entryOverhead
	}
	if size > storageQuota {
		return false
	}
	s.areas.Add(area, entries)
	return true
}

// serveStorage gives a sandboxed page its visitor's entries, or takes a POST of changes to them.
func (h *Handler) serveStorage(w http.ResponseWriter, r *http.Request, visitor string) {
	header := w.Header()
	header.Set("Access-Control-Allow-Origin", "null")
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	if isRead(r) {
		header.Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(h.storage.read(visitor)) // It fails only if the client has gone.
		return
	}
	var changes map[string]*string
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, bodyLimit)).Decode(&changes); err != nil {
		http.Error(w, "The changes cannot be read.", http.StatusBadRequest)
	} else if !h.storage.change(visitor, changes) {
		http.Error(w, "The storage is full.", http.StatusInsufficientStorage)
	}
}
