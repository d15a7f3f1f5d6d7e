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

	"revenant/internal/source/bundle"
	"revenant/internal/source/screen"
)

// A walker reads a site's folder once. Its methods return false when the reading must end.
type walker struct {
	ctx   context.Context
	site  *Site
	log   *folderLog
	yield func(File, error) bool

	mirror bool                     // Only a downloader can have made the folder.
	rules  map[string]*screen.Rules // rules has the .htaccess files that were already read.
	seen   map[*logRow]bool         // seen has the rows of the log whose files were found.

	queries        queryTable // queries is nil until a name with a hashed query is met.
	linksAreHashed bool

	settings map[string][]string // settings has the results of serverSettingsIn.

	// The rest is gathered for the site's notes.
	debris, obeyed, converted, failed, links, other, doubtful, unhashed nameList
	logProblems                                                         []Problem
	keptDates                                                           int // keptDates counts the files that the layout dated.
}

func (s *Site) newWalker(ctx context.Context, yield func(File, error) bool) *walker {
	return &walker{
		ctx: ctx, site: s, log: s.log(), yield: yield, seen: map[*logRow]bool{},
		mirror: s.isProvenMirror(),
		rules:  map[string]*screen.Rules{},

		settings: map[string][]string{},
	}
}

// A descent is what a folder inherits from those above it.
type descent struct {
	depth  int
	linked bool // The folder was reached through a symbolic link.
	habits wgetHabits
	routes []route // The first is the one that the walk took.
}

func (w *walker) folder(dir string, d descent) bool {
	t := w.site.tree
	if d.depth > maxDepth {
		return w.yield(File{}, fmt.Errorf("%s: %w", t.show(dir), errTooDeep))
	}
	var namer *urlNamer
	for b, err := range t.batches(dir) {
		if err != nil {
			return w.yield(File{}, err)
		}
		if namer == nil {
			namer = w.newURLNamer(dir, b, d.habits)
			d.habits = namer.habits
			d.routes = w.withRules(namer, d.routes)
		}
		namer.startBatch(b)
		for _, entry := range b.entries {
			if err := w.ctx.Err(); err != nil {
				w.yield(File{}, err)
				return false
			}
			if !w.entry(namer, entry, d) {
				return false
			}
		}
	}
	return true
}

func (w *walker) entry(namer *urlNamer, entry fs.DirEntry, d descent) bool {
	own := entry.Name()
	name := path.Join(namer.dir, own)
	switch {
	case w.site.excluded[name]:
	case !entry.IsDir() && !w.mirror && strings.EqualFold(own, screen.RulesName):
		w.obeyed.add(under(w.site.dir, name))
	case entry.IsDir() && isDebrisFolder(own), !entry.IsDir() && namer.isDebris(own):
		w.debris.add(under(w.site.dir, name))
	case entry.IsDir():
		d.depth++
		d.routes = enterAll(d.routes, own)
		return w.folder(name, d)
	case entry.Type()&fs.ModeSymlink != 0:
		return w.link(namer, name, d)
	case !entry.Type().IsRegular():
		w.other.add(under(w.site.dir, name))
	case namer.hasBackup(own):
		w.converted.add(under(w.site.dir, name))
	default:
		info, err := entry.Info()
		if err != nil {
			return errors.Is(err, fs.ErrNotExist) || w.yield(File{}, err)
		}
		return w.file(namer, name, info, routedFiles(d.routes, own))
	}
	return true
}

// link follows a symbolic link that stays inside the site. Links to folders are followed one
// deep and never upwards, so that no folder is read over and over.
func (w *walker) link(namer *urlNamer, name string, d descent) bool {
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
		seen := routedFiles(d.routes, path.Base(name))
		return w.file(namer, name, info, append(seen, w.routeToTarget(target)))
	case strings.EqualFold(target, name):
		return true // Lookups ignore case, so the folder needs no second reading.
	case info.IsDir() && !d.linked && target != site.dir && !strings.HasPrefix(name, target+"/"):
		d.depth++
		d.linked = true
		d.routes = append(enterAll(d.routes, path.Base(name)), w.routeTo(target))
		return w.folder(name, d)
	}
	w.links.add(under(site.dir, name))
	return true
}

// isWithheld reports whether a link's target lies in something that is no part of the site.
func (w *walker) isWithheld(target string) bool {
	for name := range selfAndParents(target) {
		if name == w.site.dir {
			break
		}
		own := path.Base(name)
		if w.site.excluded[name] || isDebris(own) || isDebrisFolder(own) || w.site.tree.skips(name) {
			return true
		}
	}
	return false
}

// file yields one file, with the URL, time and privacy that its name, its place and the log give it.
func (w *walker) file(namer *urlNamer, name string, info fs.FileInfo, seen []routedFile) bool {
	site := w.site
	own := namer.savedAs(path.Base(name))
	f := File{Name: name, Size: info.Size(), ModTime: info.ModTime(), Status: http.StatusOK, Time: namer.folder.time}
	if site.tree.volume != "" {
		f.Name = under(site.dir, name)
	}
	f.URL, f.Aliases, f.MIME = namer.address(own, own != path.Base(name))
	row := w.log.rowFor(under(site.top, path.Join(namer.dir, own)), namer)
	isListed := row != nil
	if row != nil {
		w.seen[row] = true
		if row.failed {
			w.failed.add(under(site.dir, name))
			return true
		}
		row.applyTo(&f, namer.literal(own))
	} else {
		isListed = w.placeUnlogged(&f, namer, own)
	}
	isStamped := !namer.folder.time.IsZero()
	w.screenByPlace(&f, seen, w.mirror || isStamped || isListed)
	w.date(&f)
	f.URL = site.move(f.URL)
	for i, alias := range f.Aliases {
		f.Aliases[i] = site.move(alias)
	}
	if len(site.address.Others) > 0 {
		f.Aliases = append(f.Aliases, site.onOtherHosts(append(f.Aliases, f.URL))...)
	}
	aliases := f.Aliases[:0]
	for _, alias := range f.Aliases {
		if alias != f.URL && !slices.Contains(aliases, alias) {
			aliases = append(aliases, alias)
		}
	}
	f.Aliases = aliases
	return w.yield(f, nil)
}

// placeUnlogged corrects, from what else the folder says, the URL and time of a file that no tool's log has.
// It reports whether a downloader's list has the file.
func (w *walker) placeUnlogged(f *File, namer *urlNamer, own string) (isListed bool) {
	site := w.site
	f.byName = site.moved == ""
	w.restoreQuery(f)
	if site.address.SavedPages {
		site.savedPages().place(f, under(site.dir, path.Join(namer.dir, own)), namer.literal(own))
	}
	if f.Time.IsZero() {
		isListed = site.captureList().applyTo(f, site.base)
	}
	if f.Time.IsZero() && namer.uploads != nil {
		f.Time = namer.uploads[strings.ToLower(own)]
	}
	return isListed
}

// date gives a file that the layout did not date the time of Options.Captured, or else its modification time.
func (w *walker) date(f *File) {
	f.dated = !f.Time.IsZero()
	switch {
	case f.dated:
		w.keptDates++
	case !w.site.captured.IsZero():
		f.Time = w.site.captured
		f.Precision = w.site.precision
	default:
		f.Time = f.ModTime
		f.GuessedTime = true
	}
	f.Time = f.Time.UTC().Truncate(time.Second)
}

// notes describes what the walk left out or guessed.
func (w *walker) notes() []Problem {
	var absent nameList
	for _, name := range w.log.order {
		row := w.log.rows[name]
		if !w.seen[row] && row.isGood() && w.site.dir == w.site.top {
			absent.add(name)
		}
	}
	notes := w.logProblems
	if w.mirror {
		w.doubtful = nameList{} // No rules apply to a mirror.
	}
	for _, group := range []struct {
		*nameList
		noun, what string
	}{
		{&w.debris, "file", "left out as a tool's debris"},
		{&w.obeyed, "file", "of access rules applied, and not served"},
		{&w.converted, "file", "that wget converted, read from the .orig backup instead"},
		{&w.failed, "file", "left out, since the log says that fetching failed"},
		{&w.links, "symbolic link", "left out for leading nowhere, out of the site or in a circle"},
		{&w.other, "special file", "left out (pipes, sockets and devices have no content)"},
		{&w.doubtful, "file", "of access rules could not be read in full, so all that may have been guarded is kept private"},
		{&w.unhashed, "file", "named for a query that neither a link nor .cdx.json gives, and so kept under that name"},
		{&absent, "file", "in the log but not in the folder"},
	} {
		if group.count > 0 {
			notes = append(notes, Problem{Message: group.describe(group.noun, group.what)})
		}
	}
	if w.keptDates > 0 && !w.site.captured.IsZero() {
		const format = "--captured dates only files whose date is unknown: %d kept the date that the folder gives"
		notes = append(notes, Problem{Message: fmt.Sprintf(format, w.keptDates)})
	}
	return notes
}
