package folder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"revenant/index/internal/bundle"
)

// A walker reads a site's folder once. Its methods return false when the reading must end.
type walker struct {
	ctx   context.Context
	site  *Site
	log   *ledger
	yield func(File, error) bool

	seen                                    map[*logRow]bool
	debris, converted, failed, links, other tally
	keptDates                               int
}

// A descent is what a folder inherits from those above it.
type descent struct {
	depth  int
	linked bool // reached through a symbolic link
	habits habits
}

func (w *walker) folder(dir string, d descent) bool {
	t := w.site.tree
	if d.depth > maxDepth {
		return w.yield(File{}, fmt.Errorf("%s: %w", t.show(dir), errTooDeep))
	}
	var names *shelf
	for b, err := range t.batches(dir) {
		if err != nil {
			return w.yield(File{}, err)
		}
		if names == nil {
			names = w.newShelf(dir, b, d.habits)
			d.habits = names.habits
		}
		names.turnTo(b)
		for _, entry := range b.entries {
			if err := w.ctx.Err(); err != nil {
				w.yield(File{}, err)
				return false
			}
			if !w.entry(names, entry, d) {
				return false
			}
		}
	}
	return true
}

func (w *walker) entry(names *shelf, entry fs.DirEntry, d descent) bool {
	own := entry.Name()
	name := path.Join(names.dir, own)
	switch {
	case w.site.carved[name]:
	case entry.IsDir() && isDebrisFolder(own), !entry.IsDir() && names.isDebris(own):
		w.debris.add(under(w.site.dir, name))
	case entry.IsDir():
		d.depth++
		return w.site.tree.skips(name) || w.folder(name, d)
	case entry.Type()&fs.ModeSymlink != 0:
		return w.link(names, name, d)
	case !entry.Type().IsRegular():
		w.other.add(under(w.site.dir, name))
	case names.hasBackup(own):
		w.converted.add(under(w.site.dir, name))
	default:
		info, err := entry.Info()
		if err != nil {
			return errors.Is(err, fs.ErrNotExist) || w.yield(File{}, err)
		}
		return w.file(names, name, info)
	}
	return true
}

// link follows a symbolic link that stays inside the site. Links to folders are followed one
// deep and never upwards, so that no folder is read over and over.
func (w *walker) link(names *shelf, name string, d descent) bool {
	site := w.site
	target, err := bundle.Resolve(site.tree.FS, site.dir, under(site.dir, name))
	var info fs.FileInfo
	if err == nil {
		target = path.Join(site.dir, target)
		info, err = fs.Lstat(site.tree.FS, target)
	}
	switch {
	case err != nil || w.isWithheld(target):
	case info.Mode().IsRegular():
		return w.file(names, name, info)
	case strings.EqualFold(target, name):
		return true // lookups ignore case, so the folder needs no second reading
	case info.IsDir() && !d.linked && target != site.dir && !strings.HasPrefix(name, target+"/"):
		d.depth++
		d.linked = true
		return w.folder(name, d)
	}
	w.links.add(under(site.dir, name))
	return true
}

// isWithheld reports whether a link's target lies in something that is no part of the site.
func (w *walker) isWithheld(target string) bool {
	for name := range lineage(target) {
		if name == w.site.dir {
			break
		}
		if own := path.Base(name); w.site.carved[name] || isDebris(own) || isDebrisFolder(own) || w.site.tree.skips(name) {
			return true
		}
	}
	return false
}

func (w *walker) file(names *shelf, name string, info fs.FileInfo) bool {
	site := w.site
	own := names.savedAs(path.Base(name))
	f := File{Name: name, Size: info.Size(), ModTime: info.ModTime(), Status: http.StatusOK, Time: names.place.time}
	if site.tree.volume != "" {
		f.Name = under(site.dir, name)
	}
	f.URL, f.Aliases, f.MIME = names.address(own, own != path.Base(name))
	if row := w.log.rowFor(under(site.top, path.Join(names.dir, own)), names); row != nil {
		w.seen[row] = true
		if row.failed {
			w.failed.add(under(site.dir, name))
			return true
		}
		row.applyTo(&f, names.literal(own))
	} else if site.moved == "" {
		f.byName = true
	}
	w.date(&f)
	f.URL = site.move(f.URL)
	aliases := f.Aliases[:0]
	for _, alias := range f.Aliases {
		if alias = site.move(alias); alias != f.URL && !slices.Contains(aliases, alias) {
			aliases = append(aliases, alias)
		}
	}
	f.Aliases = aliases
	return w.yield(f, nil)
}

func (w *walker) date(f *File) {
	switch f.dated = !f.Time.IsZero(); {
	case f.dated:
		w.keptDates++
	case !w.site.captured.IsZero():
		f.Time = w.site.captured
	default:
		f.Time, f.GuessedTime = f.ModTime, true
	}
	f.Time = f.Time.UTC().Truncate(time.Second)
}

func (w *walker) notes() []Note {
	var absent tally
	for _, name := range w.log.order {
		row := w.log.rows[name]
		if !w.seen[row] && row.isGood() && w.site.dir == w.site.top {
			absent.add(name)
		}
	}
	var notes []Note
	for _, sort := range []struct {
		*tally
		noun, what string
	}{
		{&w.debris, "file", "left out as a tool's debris"},
		{&w.converted, "file", "that wget converted, read from the .orig backup instead"},
		{&w.failed, "file", "left out, since the log says that fetching failed"},
		{&w.links, "symbolic link", "left out for leading nowhere, out of the site or in a circle"},
		{&w.other, "special file", "left out (pipes, sockets and devices have no content)"},
		{&absent, "file", "in the log but not in the folder"},
	} {
		if sort.count > 0 {
			notes = append(notes, Note{Message: sort.describe(sort.noun, sort.what)})
		}
	}
	if w.keptDates > 0 && !w.site.captured.IsZero() {
		notes = append(notes, Note{Message: fmt.Sprintf(
			"--captured dates only files whose date is unknown: %d kept the date that the %s layout gives", w.keptDates, w.site.layout)})
	}
	return notes
}
