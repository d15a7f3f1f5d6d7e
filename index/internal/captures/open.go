package captures

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"syscall"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/vfs"

	"revenant/internal/codec"
	"revenant/internal/damage"
	"revenant/internal/diskguard"
)

// Options say what Open expects, and where it writes.
type Options struct {
	Disk vfs.FS // nil for the real one
	// Commits is how many the index is known to have made safe.
	Commits uint64
	// IsNew allows the index to be missing or half made. Its commits are then counted on from Commits.
	IsNew bool
	// OnDamage, if set, is called whenever a read or a compaction meets damage.
	OnDamage func(*damage.Error)
}

// Open opens the index in dir. If that is damaged, it returns a *damage.Error and has changed nothing.
func Open(dir string, o Options) (*Store, error) {
	if !o.IsNew {
		// Pebble takes a log or a manifest that is cut short for one that a crash left, and then
		// deletes the files that it no longer knows of. So the index is first opened read-only.
		if err := openReadOnly(dir, false, func(s *Store) error { return s.loadCommits(o.Commits) }); err != nil {
			return nil, err
		}
	}
	options := pebbleOptions()
	options.FS = o.Disk
	s := &Store{dir: dir, guard: diskguard.Attach(options), scheduler: newCompactionScheduler(options), onDamage: o.OnDamage}
	db, err := pebble.Open(dir, options)
	if err != nil {
		return nil, s.describe(err)
	}
	s.db = db
	if err := errors.Join(s.loadCommits(0), s.loadSources()); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if s.Commits() < o.Commits {
		s.commits.Store(o.Commits)
	}
	s.scheduler.opened()
	return s, nil
}

func pebbleOptions() *pebble.Options {
	options := &pebble.Options{
		// Pinned, so that a newer Pebble does not silently change what is on disk.
		FormatMajorVersion: pebble.FormatTableFormatV6,
		CacheSize:          64 << 20, // on Go's heap, where the collector doubles it
		MemTableSize:       16 << 20,
		MaxOpenFiles:       400,
		Merger:             siteMerger,
		Cleaner:            logDeleter{},
		LBaseMaxBytes:      16 << 20, // small, since each small add is merged into it
	}
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(8)
	options.Levels[0].BlockSize = 8 << 10
	options.Levels[0].IndexBlockSize = 256 << 10 // one level of index for most files, and so one seek less
	return options
}

// openReadOnly opens the index for reading only, without loading its sources, and hands it to use. If tolerant
// is set, tables that are missing or cut short cost only the reads that need them.
func openReadOnly(dir string, tolerant bool, use func(*Store) error) (err error) {
	defer func() {
		// Pebble panics on some manifests that make no sense.
		if cause := recover(); cause != nil {
			err = damage.At(dir, fmt.Sprint(cause))
		}
	}()
	options := pebbleOptions()
	options.ReadOnly = true
	options.CacheSize = 1 << 20
	options.DisableConsistencyCheck = tolerant
	options.DisableTableStats = true
	s := &Store{dir: dir, guard: diskguard.Attach(options)}
	db, err := pebble.Open(dir, options)
	if err != nil && isPassing(err) {
		return s.describe(err)
	}
	if err != nil {
		return damageIn(dir, err)
	}
	s.db = db
	return errors.Join(use(s), s.Close())
}

func commitKey(number uint64) []byte {
	return codec.AppendOrdered(commitTable.key(), number)
}

// loadCommits reads how many commits there have been, and checks that none of them is lost. Each
// commit deletes the number of the one before it, so a gap leaves two numbers.
func (s *Store) loadCommits(atLeast uint64) error {
	for entry, err := range s.Entries(commitTable, "") {
		if err != nil {
			return err
		}
		key := codec.Decode(entry.Key)
		if earlier := s.commits.Swap(key.Ordered()); earlier != 0 {
			return damage.At(s.dir, "some of its changes are lost")
		}
	}
	if s.Commits() < atLeast {
		return damage.At(s.dir, "its latest changes are lost")
	}
	return nil
}

// isDamage reports whether one of Pebble's errors comes from files that are missing or changed.
func isDamage(err error) bool {
	return pebble.IsCorruptionError(err) || errors.Is(err, fs.ErrNotExist) || errors.Is(err, io.ErrUnexpectedEOF)
}

// isPassing reports whether an error has a cause outside the files, such as a lack of permission or of
// memory. Such an error must not be taken for damage, or a repair would throw sound files away.
func isPassing(err error) bool {
	code, fromSystem := errors.AsType[syscall.Errno](err)
	isAboutTheFile := errors.Is(err, fs.ErrNotExist) || code == syscall.EIO || code == syscall.EISDIR || code == syscall.ENOTDIR
	return fromSystem && !isAboutTheFile
}

// damageIn says what is wrong in the user's words, since Pebble's own run to many lines.
func damageIn(dir string, err error) *damage.Error {
	if found := pebble.ExtractDataCorruptionInfo(err); found != nil {
		return damage.At(found.Path, "it is missing, or is not as it was written")
	}
	return damage.At(dir, "one of its files is missing, or is not as it was written")
}

// logDeleter makes Pebble delete its old logs. It would otherwise keep them for reuse, which nearly
// doubles an index of 100,000 captures and leaves the text of removed mail on disk.
//
// Pebble has no option for that. It stops reusing logs if the cleaner has a marker method that only its
// ArchiveCleaner can supply. That cleaner is embedded one level deeper than DeleteCleaner, so it gives
// the marker, while Clean comes from DeleteCleaner.
type logDeleter struct {
	pebble.DeleteCleaner
	noRecycling
}

type noRecycling struct{ pebble.ArchiveCleaner }
