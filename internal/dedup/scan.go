package dedup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"revenant/index"
	"revenant/internal/dedup/internal/database"
	"revenant/internal/dedup/internal/input"
	"revenant/internal/source/bundle"
	"revenant/internal/source/records"
	"revenant/internal/source/storage"
)

// Scanned counts what a scan did. Each problem and failure was also described to Options.Notify.
type Scanned struct {
	Files   int64 // newly registered
	Known   int64 // files that were registered already
	Records int64 // responses in the new files
	TooLong int64 // responses without a row, as a value does not fit its column; they are still released
	Damage  int64 // stretches of registered files that cannot be read
	Failed  int64 // inputs that were not registered
}

// A scan is one call of Scan.
type scan struct {
	*DB
	location string            // as given to Scan
	advance  func(bytes int64) // reports progress

	lock   sync.Mutex // guards result
	result Scanned
}

// A fatalError ends a scan. Any other error costs only one file.
type fatalError struct{ error }

// maxReaders is how many files are read at once. It bounds memory, since each remote file has a buffer of its own.
const maxReaders = 4

// Scan registers WARCs and ARCs, given as files, folders or URLs, and those that warcsum manifests
// list. Each is registered whole or not at all, and only once. A location, if given, is the URL of
// the folder from which they can be downloaded, or that of the only file.
func (db *DB) Scan(ctx context.Context, inputs []string, location string) (Scanned, error) {
	if err := CheckInputs(inputs, location); err != nil {
		return Scanned{}, err
	}
	s := &scan{DB: db, location: location}
	files, err := s.findAll(ctx, inputs)
	if err != nil {
		return s.result, err
	}
	if len(files) > 1 && namesFile(location) {
		return s.result, errOneLocation
	}
	var size int64
	for _, file := range files {
		size += file.stamp.Size
	}
	s.advance = input.Meter(db.progress, index.Reading, size)

	readers, ctx := errgroup.WithContext(ctx)
	readers.SetLimit(min(runtime.GOMAXPROCS(0)+1, maxReaders))
	turn := make(chan struct{})
	close(turn)
	for _, file := range files {
		next := make(chan struct{})
		file.turn, turn = turn, next
		readers.Go(func() error {
			defer func() {
				<-file.turn
				close(next)
			}()
			return s.scanOrReport(ctx, file)
		})
	}
	err = readers.Wait()
	return s.result, err
}

// scanOrReport scans a file, and reports it if that fails. It returns only an error that ends the scan.
func (s *scan) scanOrReport(ctx context.Context, file foundFile) error {
	err := s.scanFile(ctx, file)
	if fatal, ok := errors.AsType[fatalError](err); ok {
		return fatal.error
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == file.String() {
		err = failure.Err // The message names the file already.
	}
	if err != nil && ctx.Err() == nil {
		s.fail(fmt.Errorf("%s was not registered: %w", file, err))
	}
	return ctx.Err()
}

var errOneLocation = errors.New("the location is that of one file, and there are several: give the URL of their folder")

func (s *scan) findAll(ctx context.Context, inputs []string) (files []foundFile, err error) {
	for _, given := range inputs {
		root, err := absolute(given)
		if err != nil {
			return nil, err
		}
		failed := s.result.Failed
		more := s.find(ctx, root)
		if len(more) == 0 && s.result.Failed == failed {
			s.fail(fmt.Errorf("%s holds no WARC or ARC", storage.Redact(root)))
		}
		files = append(files, more...)
	}
	return files, ctx.Err()
}

func (s *scan) count(change func(*Scanned)) {
	s.lock.Lock()
	defer s.lock.Unlock()
	change(&s.result)
}

func (s *scan) fail(err error) {
	s.count(func(n *Scanned) { n.Failed++ })
	s.notify(err.Error())
}

// scanFile registers a WARC or an ARC, or the files that a manifest lists. A file that has not changed
// since it was scanned at the same path is not read again.
func (s *scan) scanFile(ctx context.Context, f foundFile) error {
	known, err := s.tables.Seen(ctx, f.path, f.stamp.Size, f.stamp.ModTime)
	if err != nil {
		return fatalError{err}
	}
	if known != nil {
		return s.scanKnown(ctx, f, known)
	}
	file, stamp, err := storage.OpenSequential(ctx, f.path, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	f.stamp = stamp
	switch {
	case records.Sniff(file, file.Size()):
		return s.scanWARC(ctx, f, file)
	case bundle.Sniff(file, file.Size()) != bundle.None:
		return fmt.Errorf("it %w", errBundle)
	case f.named:
		defer s.advance(file.Size())
		return s.scanManifest(ctx, f, file)
	}
	// A failure to read also leaves a file unrecognised.
	if _, err := file.ReadAt(make([]byte, 1), 0); err != nil {
		return err
	}
	s.advance(file.Size())
	s.notify(f.String() + " is not a WARC or ARC, and was skipped")
	return nil
}

// scanKnown counts a file that is registered already, and updates its location. Only a location that
// the user gave replaces an earlier one.
func (s *scan) scanKnown(ctx context.Context, f foundFile, known *database.File) error {
	location, err := s.locationOf(f)
	if err != nil {
		return err
	}
	isNew := location != "" && location != known.Location
	mayReplace := s.location != "" || known.Location == ""
	if isNew && mayReplace {
		if err := s.tables.Relocate(ctx, known.ID, location); err != nil {
			return fatalError{err}
		}
	}
	s.advance(f.stamp.Size)
	s.count(func(n *Scanned) { n.Known++ })
	return nil
}

// register enters a file whose records are in a spool.
func (s *scan) register(ctx context.Context, f foundFile, digest string, rows *spool) error {
	r := database.Registration{File: database.File{Size: f.stamp.Size, Digest: digest}, Path: f.path, Stamp: f.stamp.ModTime}
	var fits bool
	if r.Name, fits = database.FitText(nameOf(f.path), database.MaxName); !fits {
		return fmt.Errorf("its name is over %d characters", database.MaxName)
	}
	var err error
	if r.Location, err = s.locationOf(f); err != nil {
		return err
	}
	r.Records = func(yield func(database.Record, error) bool) {
		var done int64
		for record, err := range rows.records {
			done++
			if done%progressStep == 0 {
				s.progress(index.Progress{Phase: input.Registering, Done: done, Total: rows.count})
			}
			if !yield(record, err) {
				return
			}
		}
	}
	added, err := s.tables.Register(ctx, r)
	if err != nil {
		return fatalError{err}
	}
	s.count(func(n *Scanned) {
		n.TooLong += rows.tooLong
		if added {
			n.Files++
			n.Records += rows.count
		} else {
			n.Known++
		}
	})
	return nil
}

// progressStep is how many records go by between two reports.
const progressStep = 200
