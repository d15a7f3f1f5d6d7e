package folder

import (
	"cmp"
	"io"
	"path"

	"revenant/internal/privacy"
	"revenant/internal/source/screen"
	"revenant/internal/watched"
)

// A screening is what Inspect needs in order to judge a file by its content.
type screening struct {
	site *Site
	// names are the file's path from the site's folder and, for a symbolic link, its target's.
	names []string
	// served is true if a log or the layout proves that a server sent the file. It is then never private.
	served bool
}

// screenByPlace judges a file by each path that leads to it, and readies it for Inspect.
func (w *walker) screenByPlace(f *File, paths []routedFile, served bool) {
	f.screening = screening{site: w.site, served: served}
	for _, p := range paths {
		f.screening.names = append(f.screening.names, path.Join(p.dir, p.name))
		if !served {
			f.Private = cmp.Or(f.Private, p.place.File(p.name))
		}
	}
}

// screenedNames returns the names by which the file's content is judged.
func (f *File) screenedNames() []string {
	if len(f.screening.names) == 0 {
		return []string{f.Name}
	}
	return f.screening.names
}

// mayTurnPrivate reports whether the file's content can still make it private.
func (f *File) mayTurnPrivate() bool {
	return f.Private == privacy.None && !f.screening.served
}

// keepPrivate applies a reason that the file's content gave, unless the file is known to have been served.
func (f *File) keepPrivate(reason privacy.Reason) {
	if f.mayTurnPrivate() {
		f.Private = reason
	}
}

func (f *File) apply(verdict screen.Verdict) {
	f.keepPrivate(verdict.Private)
	switch {
	case verdict.Records:
		f.Holds = HoldsRecords
	case verdict.Packed:
		f.Holds = max(f.Holds, HoldsFiles)
	}
}

// screenHead judges a file by its start, and returns the checks for the rest of it.
func (f *File) screenHead(head []byte) []screen.Searcher {
	var searchers []screen.Searcher
	for _, name := range f.screenedNames() {
		f.apply(screen.Head(name, head))
		if !f.mayTurnPrivate() || len(head) < screen.HeadSize {
			continue
		}
		if search := screen.Search(name, head); search != nil {
			searchers = append(searchers, search)
		}
	}
	return searchers
}

// screenPacked judges a bundle or a compressed file, of which head has been read from r. A failure
// to read the file is returned as an error, because the unpacker would take it for damage.
func (f *File) screenPacked(head []byte, r io.Reader) error {
	names := f.screenedNames()
	rest := &watched.Reader{From: r, Count: int64(len(head))}
	atRandom := &watched.ReaderAt{}
	packed := screen.Packed{Name: names[len(names)-1], Size: f.Size, Head: head, Rest: rest}
	if site := f.screening.site; site != nil {
		file, err := site.tree.Open(path.Join(site.dir, names[0]))
		if err != nil {
			return err
		}
		defer file.Close()
		if at, ok := file.(io.ReaderAt); ok {
			atRandom.From = at
			packed.At = atRandom
		}
	}
	f.apply(screen.Unpack(packed))
	if rest.Err != nil && !isEndOfFile(rest.Err, rest.Count, f.Size) {
		return rest.Err
	}
	return atRandom.Err()
}
