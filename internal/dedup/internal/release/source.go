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

	"revenant/index/warc"
	"revenant/internal/dedup/internal/database"
	"revenant/internal/dedup/internal/input"
	"revenant/internal/source/storage"
)

// A source is a registered file, and where it is read from.
type source struct {
	database.File
	path  string // or URL
	stamp storage.Stamp
	sum   string // the hash of the whole file, as the survey computed it
	err   error  // why it cannot be read

	superseded bool // an uncompressed copy, which is another source, is used in its place
}

// String names the file in a message. Other tools may register a whole URL as its name.
func (s *source) String() string { return storage.Redact(s.Name) }

// locate finds every registered file. If any cannot be found, it reports them all and fails.
func (r *run) locate(ctx context.Context) error {
	files, err := r.DB.Files(ctx)
	if err != nil {
		return err
	}
	if len(files) == 0 {
		return fmt.Errorf("no file is registered in %s: scan some first", r.DB)
	}
	paths, err := r.DB.Paths(ctx)
	if err != nil {
		return err
	}
	copies, err := filesByName(r.From, r.Out)
	if err != nil {
		return err
	}
	var searches errgroup.Group
	searches.SetLimit(16)
	for _, file := range files {
		s := &source{File: file}
		r.sources = append(r.sources, s)
		if strings.TrimSpace(file.Digest) != "" && file.Hash().Sum == "" {
			r.Notify(fmt.Sprintf("%s (id:%d): its digest %.100q cannot be read, and is not checked.", s, file.ID, file.Digest))
		}
		searches.Go(func() error {
			s.err = s.choose(ctx, r.candidatePaths(file, paths[file.ID], copies[path.Base(file.Name)]))
			return ctx.Err()
		})
	}
	if err := searches.Wait(); err != nil {
		return err
	}
	return r.reportUnreadable()
}

// reportUnreadable reports each source that cannot be read, and returns an error if there is any.
func (r *run) reportUnreadable() error {
	failures := 0
	for _, s := range r.sources {
		if s.err != nil {
			r.Notify(fmt.Sprintf("%s (id:%d): %v", s, s.ID, s.err))
			failures++
		}
	}
	if failures > 0 {
		return fmt.Errorf("%d of the registered files cannot be read, so nothing was written: "+
			"bring them here, scan them with a location that works, or forget them", failures)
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
				return fs.SkipDir // If a file in there is needed, it is reported as absent later.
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

// candidatePaths lists where a file may be: local paths first, and then URLs. scanned are the paths at
// which it was scanned, and sameName the files with its name beneath Job.From.
func (r *run) candidatePaths(file database.File, scanned, sameName []string) []string {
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
	// Different crawlers use the same names, so choosing among several files takes a digest or a size.
	if len(sameName) == 1 || file.Hash().Sum != "" || file.Size > 0 {
		candidates = append(candidates, sameName...)
	}
	var local, remote []string
	for _, candidate := range append(candidates, file.Location) {
		if parsed, err := url.Parse(candidate); err == nil && parsed.Scheme == "file" {
			candidate = filepath.FromSlash(parsed.Path)
		}
		if strings.Contains(candidate, "://") {
			remote = append(remote, candidate)
			continue
		}
		whole, err := filepath.Abs(candidate)
		if err != nil || candidate == "" {
			continue
		}
		if !slices.Contains(local, whole) && filepath.Dir(whole) != r.Out {
			local = append(local, whole)
		}
	}
	slices.Reverse(remote) // The location comes first.
	return append(local, slices.Compact(remote)...)
}

// choose sets s.path to the first candidate that is the registered file. The digest of the last candidate
// is not checked here: there is no other to fall back on, and the survey checks it anyway.
func (s *source) choose(ctx context.Context, candidates []string) error {
	candidates = slices.DeleteFunc(candidates, func(candidate string) bool {
		if strings.Contains(candidate, "://") {
			return false
		}
		_, err := storage.Stat(ctx, candidate)
		return errors.Is(err, fs.ErrNotExist)
	})
	var failures []string
	for i, candidate := range candidates {
		err := s.try(ctx, candidate, i < len(candidates)-1)
		if err == nil {
			return nil
		}
		failures = append(failures, describe(candidate, err))
	}
	if s.Location == "" {
		failures = append(failures, "it is not here, and has no location")
	} else if len(failures) == 0 {
		failures = append(failures, "it is not here, nor at "+storage.Redact(s.Location))
	}
	return errors.New(strings.Join(failures, "; "))
}

// describe words an error about a path or URL, naming that once and without its secrets.
func describe(candidate string, err error) string {
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == storage.Redact(candidate) {
		err = failure.Err
	}
	return storage.Redact(candidate) + ": " + err.Error()
}

// try points s at a candidate, and checks its size. If hash is set it also checks the digest.
func (s *source) try(ctx context.Context, candidate string, hash bool) (err error) {
	if storage.HasCredentials(candidate) {
		return errors.New("a location cannot hold a user name or password")
	}
	if strings.Contains(candidate, "://") && !storage.IsRemote(candidate) {
		return errors.New("only http, https and s3 locations can be read")
	}
	if s.stamp, err = storage.Stat(ctx, candidate); err != nil {
		return err
	}
	s.path = candidate
	if s.Size > 0 && s.stamp.Size != s.Size {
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
	file, err := s.ifUnchanged(storage.OpenSequential(ctx, s.path, 0))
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
	if err != nil {
		return err
	}
	s.sum = string(sum)
	if registered := s.Hash().Sum; registered != "" && s.sum != registered {
		return errors.New("it has changed: its digest is not the one that was registered")
	}
	return nil
}

// ifUnchanged takes the results of opening the source, and fails if the file has changed since it was located.
func (s *source) ifUnchanged(file storage.File, stamp storage.Stamp, err error) (storage.File, error) {
	if err == nil && stamp != s.stamp {
		_ = file.Close() // It was not read.
		return nil, fmt.Errorf("%s: %w", storage.Redact(s.path), input.ErrChanged)
	}
	return file, err
}
