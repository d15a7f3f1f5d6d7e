package recovery

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"revenant/index/warc"
	"revenant/internal/recovery/internal/statedb"
	"revenant/internal/watched"
)

// An output is a site's files in the output folder: the WARC of this run, those of earlier runs,
// and the summary. Only the WARCs say what has been recovered, so no second record of that can
// disagree with them after a kill.
type output struct {
	options *Options
	state   *statedb.DB
	name    string // what the files are named after; see siteName
	summary summary
	stored  statedb.Table[storedRecord] // what the WARCs held when the run began, by Options.identity

	current string // the name of this run's WARC, once it has one
	file    *os.File
	disk    *watched.Writer // writes to file, and tells a full disk from a record that writer refuses
	writer  *warc.Writer    // writes to disk
	used    map[string]bool // the names of the WARCs that hold the site
	changed bool            // they have changed since the last addToArchive
}

// A storedRecord says where the response for a URL lies.
type storedRecord struct {
	File    string
	Extent  warc.Extent
	Earlier bool // in the WARC of another run
}

// An unfinishedWARC names the WARC of a run that has not finished.
type unfinishedWARC struct {
	File   string
	Choice string // the options that chose its copies; see output.choice
}

// unfinishedWARCs returns a table that has at most one entry, under the empty key.
func unfinishedWARCs(state *statedb.DB) statedb.Table[unfinishedWARC] {
	return statedb.TableOf[unfinishedWARC](state, 'p')
}

func newOutput(options *Options, state *statedb.DB, name string) *output {
	return &output{
		options: options,
		state:   state,
		name:    name,
		summary: summary{path: filepath.Join(options.Out, name+"_reconstruct_log.txt")},
		stored:  statedb.TableOf[storedRecord](state, 'h'),
		used:    map[string]bool{},
	}
}

// markUsed records that a WARC holds part of the site, and has to be added to the archive.
func (o *output) markUsed(file string) {
	o.used[file] = true
	o.changed = true
}

func (o *output) path(file string) string { return filepath.Join(o.options.Out, file) }

// choice spells out the options that decide which copy wins. A WARC is resumed only if they are the same.
func (o *output) choice() string {
	return fmt.Sprint(o.options.Dates.Start.Unix(), o.options.Dates.End.Unix(), o.options.PreferNewest)
}

// read opens a stored response, and passes it to use.
func (o *output) read(h storedRecord, use func(document) error) error {
	if !o.used[h.File] {
		o.markUsed(h.File)
	}
	file, err := os.Open(o.path(h.File))
	if err != nil {
		return err
	}
	defer file.Close()
	record, err := warc.Open(file, 0, h.Extent)
	if err != nil {
		return err
	}
	defer record.Close()
	m, err := record.Message()
	if err != nil {
		return err
	}
	coding, err := m.Coding()
	if err != nil {
		return err
	}
	return use(document{record.URL, record.Time("WARC-Date"), m.Status, m.Fields, coding, m})
}

// addToArchive passes the WARCs to Options.Add, if there is anything new in them. It does nothing
// for a nil output.
func (o *output) addToArchive(ctx context.Context) error {
	if o == nil || !o.changed {
		return nil
	}
	if o.file != nil {
		if err := o.file.Sync(); err != nil {
			return err
		}
	}
	o.changed = false
	if o.options.Add == nil {
		return nil
	}
	var paths []string
	for _, name := range slices.Sorted(maps.Keys(o.used)) {
		paths = append(paths, o.path(name))
	}
	return o.options.Add(ctx, paths)
}

// written returns the paths of the files that this run has written to.
func (o *output) written() (warcPath, summaryPath string) {
	if o.used[o.current] {
		warcPath = o.path(o.current)
	}
	if o.summary.file != nil {
		summaryPath = o.summary.path
	}
	return warcPath, summaryPath
}

func (o *output) close() (err error) {
	if o.file != nil {
		err = o.file.Close()
	}
	return errors.Join(err, o.summary.close())
}
