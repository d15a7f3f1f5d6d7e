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
	"revenant/index/dedup/internal/catalog"
	"revenant/index/dedup/internal/input"
	"revenant/index/internal/bundle"
	"revenant/index/internal/records"
	"revenant/index/internal/storage"
)

// Scanned counts what a scan did. Each fault was also given to Options.Note.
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
	location string
	advance  func(bytes int64)

	lock   sync.Mutex
	result Scanned
}

// A fatal error ends a scan, where any other costs only one file.
type fatal struct{ error }

// maxReaders bounds the memory of remote files, each of which has a window of its own.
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
			err := s.take(ctx, file)
			if stop, isFatal := errors.AsType[fatal](err); isFatal {
				return stop.error
			}
			if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == file.path {
				err = failure.Err
			}
			if err != nil && ctx.Err() == nil {
				s.fail(fmt.Errorf("%s was not registered: %w", file.path, err))
			}
			return ctx.Err()
		})
	}
	err = readers.Wait()
	return s.result, err
}

var errOneLocation = errors.New("the location is that of one file, and there are several: give the URL of their folder")

func (s *scan) findAll(ctx context.Context, inputs []string) (files []found, err error) {
	for _, given := range inputs {
		root, err := absolute(given)
		if err != nil {
			return nil, err
		}
		failed := s.result.Failed
		more := s.find(ctx, root)
		if len(more) == 0 && s.result.Failed == failed {
			s.fail(fmt.Errorf("%s holds no WARC or ARC", root))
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
	s.note(err.Error())
}

func (s *scan) take(ctx context.Context, f found) error {
	known, err := s.catalog.Seen(ctx, f.path, f.stamp.Size, f.stamp.ModTime)
	if err != nil {
		return fatal{err}
	}
	if known != nil {
		return s.takeKnown(ctx, f, known)
	}
	file, stamp, err := storage.OpenSweep(ctx, f.path, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	f.stamp = stamp
	switch {
	case records.Sniff(file, file.Size()):
		return s.takeWARC(ctx, f, file)
	case bundle.Sniff(file, file.Size()) != bundle.None:
		return fmt.Errorf("it %w", errBundle)
	case f.named:
		defer s.advance(file.Size())
		return s.takeManifest(ctx, f, file)
	}
	// A failure to read also leaves a file unrecognised.
	if _, err := file.ReadAt(make([]byte, 1), 0); err != nil {
		return err
	}
	s.advance(file.Size())
	s.note(f.path + " is not a WARC or ARC, and was skipped")
	return nil
}

func (s *scan) takeKnown(ctx context.Context, f found, known *catalog.File) error {
	location, err := s.locationOf(f)
	if err != nil {
		return err
	}
	if location != "" && location != known.Location && (s.location != "" || known.Location == "") {
		if err := s.catalog.Relocate(ctx, known.ID, location); err != nil {
			return fatal{err}
		}
	}
	s.advance(f.stamp.Size)
	s.count(func(n *Scanned) { n.Known++ })
	return nil
}

// register enters a file whose records are in a spool.
func (s *scan) register(ctx context.Context, f found, digest string, rows *spool) error {
	r := catalog.Registration{File: catalog.File{Size: f.stamp.Size, Digest: digest}, Path: f.path, Stamp: f.stamp.ModTime}
	var fits bool
	if r.Name, fits = catalog.Text(nameOf(f.path), catalog.MaxName); !fits {
		return fmt.Errorf("its name is over %d characters", catalog.MaxName)
	}
	var err error
	if r.Location, err = s.locationOf(f); err != nil {
		return err
	}
	r.Records = func(yield func(catalog.Record, error) bool) {
		var done int64
		for record, err := range rows.records {
			if done++; done%progressStep == 0 {
				s.progress(index.Progress{Phase: index.Registering, Done: done, Total: rows.count})
			}
			if !yield(record, err) {
				return
			}
		}
	}
	added, err := s.catalog.Register(ctx, r)
	if err != nil {
		return fatal{err}
	}
	s.count(func(n *Scanned) {
		if n.TooLong += rows.tooLong; added {
			n.Files, n.Records = n.Files+1, n.Records+rows.count
		} else {
			n.Known++
		}
	})
	return nil
}

// progressStep is how many records go by between two reports.
const progressStep = 200
