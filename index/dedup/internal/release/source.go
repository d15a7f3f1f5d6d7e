package release

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"revenant/index/dedup/internal/catalog"
	"revenant/index/dedup/internal/input"
	"revenant/index/internal/storage"
	"revenant/index/warc"
)

// A source is a registered file, and where it is read from.
type source struct {
	catalog.File
	path  string // or URL
	stamp storage.Stamp
	sum   string // of the whole file, as the survey found it
	fault error

	superseded bool // by an inflated copy
}

// locate finds every file, and lists those that it cannot.
func (r *run) locate(ctx context.Context) error {
	files, err := r.Catalog.Files(ctx)
	if err != nil {
		return err
	}
	if len(files) == 0 {
		return fmt.Errorf("no file is registered in %s: scan some first", r.Catalog)
	}
	paths, err := r.Catalog.Paths(ctx)
	if err != nil {
		return err
	}
	copies, err := filesByName(r.From, r.Out)
	if err != nil {
		return err
	}
	var lookers errgroup.Group
	lookers.SetLimit(16)
	for _, file := range files {
		s := &source{File: file}
		r.sources = append(r.sources, s)
		if strings.TrimSpace(file.Digest) != "" && file.Hash().Sum == "" {
			r.Note(fmt.Sprintf("%s (id:%d): its digest %.100q cannot be read, and is not checked.", storage.Redact(file.Name), file.ID, file.Digest))
		}
		lookers.Go(func() error {
			s.fault = s.choose(ctx, r.placesOf(file, paths[file.ID], copies[path.Base(file.Name)]))
			return ctx.Err()
		})
	}
	if err := lookers.Wait(); err != nil {
		return err
	}
	return r.listFaults()
}

func (r *run) listFaults() error {
	faults := 0
	for _, s := range r.sources {
		if s.fault != nil {
			r.Note(fmt.Sprintf("%s (id:%d): %v", storage.Redact(s.Name), s.ID, s.fault))
			faults++
		}
	}
	if faults > 0 {
		return fmt.Errorf("%d of the registered files cannot be read, so nothing was written: bring them here, scan them with a location that works, or forget them", faults)
	}
	return nil
}

// filesByName lists the files beneath some folders, except those of the release.
func filesByName(dirs []string, out string) (map[string][]string, error) {
	files := map[string][]string{}
	for _, dir := range dirs {
		dir, err := filepath.Abs(dir)
		if err != nil {
			return nil, err
		}
		// The final separator makes the walk follow a link that is the folder itself.
		err = filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			switch {
			case entry == nil:
				return fmt.Errorf("%s is not a folder in which to look for files", dir)
			case err != nil, path == out:
				return fs.SkipDir // A file that is needed from there is listed as absent.
			case !entry.IsDir():
				files[entry.Name()] = append(files[entry.Name()], path)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// placesOf lists where a file may be: first on this machine, then on others.
func (r *run) placesOf(file catalog.File, scanned, namesakes []string) []string {
	candidates := slices.Clone(scanned)
	for _, dir := range append(slices.Clone(r.From), ".") {
		if filepath.IsLocal(file.Name) {
			candidates = append(candidates, filepath.Join(dir, file.Name))
		}
		candidates = append(candidates, filepath.Join(dir, path.Base(file.Name)))
	}
	if filepath.IsAbs(file.Name) {
		candidates = append(candidates, file.Name)
	}
	// Crawlers name their files alike, so choosing among them takes a digest or a size.
	if len(namesakes) == 1 || file.Hash().Sum != "" || file.Size > 0 {
		candidates = append(candidates, namesakes...)
	}
	var local, remote []string
	for _, place := range append(candidates, file.Location) {
		if parsed, err := url.Parse(place); err == nil && parsed.Scheme == "file" {
			place = filepath.FromSlash(parsed.Path)
		}
		if strings.Contains(place, "://") {
			remote = append(remote, place)
		} else if whole, err := filepath.Abs(place); err == nil && place != "" && !slices.Contains(local, whole) && filepath.Dir(whole) != r.Out {
			local = append(local, whole)
		}
	}
	slices.Reverse(remote) // The location comes first.
	return append(local, slices.Compact(remote)...)
}

// choose takes the first place that has the file. The digest of the last is left for the survey.
func (s *source) choose(ctx context.Context, places []string) error {
	places = slices.DeleteFunc(places, func(place string) bool {
		if strings.Contains(place, "://") {
			return false
		}
		_, err := storage.Stat(ctx, place)
		return errors.Is(err, fs.ErrNotExist)
	})
	var faults []string
	for i, place := range places {
		err := s.try(ctx, place, i < len(places)-1)
		if err == nil {
			return nil
		}
		faults = append(faults, describe(place, err))
	}
	if s.Location == "" {
		faults = append(faults, "it is not here, and has no location")
	} else if len(faults) == 0 {
		faults = append(faults, "it is not here, nor at "+s.Location)
	}
	return errors.New(strings.Join(faults, "; "))
}

func describe(place string, err error) string {
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == place {
		err = failure.Err
	}
	return storage.Redact(place) + ": " + err.Error()
}

func (s *source) try(ctx context.Context, place string, hash bool) (err error) {
	if storage.Redact(place) != place {
		return errors.New("a location cannot hold a user name or password")
	}
	if strings.Contains(place, "://") && !storage.IsRemote(place) {
		return errors.New("only http, https and s3 locations can be read")
	}
	if s.stamp, err = storage.Stat(ctx, place); err != nil {
		return err
	}
	if s.path = place; s.Size > 0 && s.stamp.Size != s.Size {
		return fmt.Errorf("it has changed: its size is %d bytes, and %d were registered", s.stamp.Size, s.Size)
	}
	if !hash || s.Hash().Sum == "" {
		return nil
	}
	file, err := s.openHashed(ctx, func(int64) {})
	if err != nil {
		return err
	}
	defer file.Close()
	return s.checkDigest(file)
}

func (s *source) openHashed(ctx context.Context, advance func(int64)) (*input.Hashed, error) {
	file, err := s.checked(storage.OpenSweep(ctx, s.path, 0))
	if err != nil {
		return nil, err
	}
	algorithm := s.Hash().Algorithm
	if algorithm == "" {
		algorithm = "sha256"
	}
	return input.NewHashed(ctx, file, warc.NewHash(algorithm), advance), nil
}

func (s *source) checkDigest(file *input.Hashed) error {
	sum, err := file.Sum()
	if s.sum = string(sum); err == nil && s.Hash().Sum != "" && s.sum != s.Hash().Sum {
		return errors.New("it has changed: its digest is not the one that was registered")
	}
	return err
}

// checked refuses a file that is no longer the one that was located.
func (s *source) checked(file storage.File, stamp storage.Stamp, err error) (storage.File, error) {
	if err == nil && stamp != s.stamp {
		_ = file.Close() // It was not read.
		return nil, fmt.Errorf("%s: %w", s.path, input.ErrChanged)
	}
	return file, err
}
