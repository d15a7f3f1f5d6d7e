// Package export writes part of an archive out: as a folder or a zip that needs no server, as a WARC or
// a WACZ, as plain files, or as mail. Its tables of URLs and file names are kept on disk, so an export of any size needs
// little memory.
package export

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"revenant/index"
	"revenant/internal/period"
	"revenant/internal/scratch"
)

// Exporting is the phase that is reported to Options.Progress. It counts captures.
const Exporting index.Phase = "exporting"

// A Format is a form that an export can take.
type Format string

// These are the formats: a folder that works without a server, the same in a zip, a gzipped WARC, a WACZ, a
// folder of unchanged files with a manifest, an mbox, and a folder with a file for each message.
const (
	Site  Format = "site"
	Zip   Format = "zip"
	WARC  Format = "warc"
	WACZ  Format = "wacz"
	Files Format = "files"
	Mbox  Format = "mbox"
	EML   Format = "eml"
)

// IsSite reports whether the format holds a site's files, as opposed to records.
func (f Format) IsSite() bool { return f == Site || f == Zip }

// IsFolder reports whether the format is a folder, as opposed to one file.
func (f Format) IsFolder() bool { return f == Site || f == Files || f == EML }

// IsMail reports whether the format holds only messages.
func (f Format) IsMail() bool { return f == Mbox || f == EML }

var (
	// ErrExists is returned when something is in the way and Force is not set.
	ErrExists = errors.New("is already there")
	// ErrNothing is returned when there was nothing to write, or none of it could be read.
	ErrNothing = errors.New("there is nothing to export")
)

// Options say what is exported, and how.
type Options struct {
	URL   string // exported with everything beneath it, and with what its pages embed
	Query string // a search, in place of URL; its matches include mail
	// Date chooses one capture of each URL, as it does in replay. Without it a site and plain files get
	// the latest, and the other formats get every capture.
	Date       period.Period
	Collection string // empty for all

	Out         string
	Format      Format
	KeepNames   bool   // name a site's files as its URLs do, as far as the disk allows
	KeepCharset bool   // leave a site's text in its own charset, instead of converting it to UTF-8
	Clean       bool   // remove hosts' advertising from a site's pages
	Force       bool   // replace what is at Out
	Software    string // the name and version to record

	// Problem, if set, is called for each thing that is left out or is not whole.
	Problem func(index.Problem)
	// Progress, if set, is called several times a second.
	Progress func(index.Progress)
}

// Validate says what is wrong with the options, if anything.
func (o *Options) Validate() error {
	if o.Out == "" {
		return errors.New("an export needs a path to write to")
	}
	return o.validateContent()
}

func (o *Options) validateContent() error {
	hasURL := strings.TrimSpace(o.URL) != ""
	hasQuery := strings.TrimSpace(o.Query) != ""
	switch {
	case hasURL == hasQuery:
		return errors.New("an export takes either a URL or a query")
	case !o.Format.IsSite() && !o.Format.IsMail() && o.Format != WARC && o.Format != WACZ && o.Format != Files:
		return fmt.Errorf("%q is not a format: choose site, zip, warc, wacz, files, mbox or eml", o.Format)
	case hasURL && o.Format.IsMail():
		return errors.New("mail is chosen by a search, and not by a URL: give --query, such as type:mail for all of it")
	case hasQuery && o.Format.IsSite():
		return errors.New("what a query matches is not a site: choose the format warc, wacz, files, mbox or eml")
	case o.KeepNames && !o.Format.IsSite():
		return errors.New("only the formats site and zip have file names to keep")
	case o.Clean && !o.Format.IsSite():
		return errors.New("only the formats site and zip can be cleaned, since the others hold pages as they were captured")
	}
	return nil
}

// A Report says what an export did.
type Report struct {
	Written  int64  // files of a site or a folder, or else captures
	Messages int64  // mail messages, whose captures are counted in Written
	Bytes    int64  // on disk
	Start    string // the file to open first in a site, relative to its folder and with slashes

	Rebuilt int64 // messages in an mbox or a folder of EML whose original bytes could not be had
	NotMail int64 // matches left out of those for not being messages

	Converted   int64 // files of a site that were converted to UTF-8 from another charset
	Detected    int64 // those of them whose charset was detected, since nothing declared it rightly
	Undecodable int64 // places where bytes that the charset does not define became U+FFFD

	// PrivateFiles counts the private files under the URL, or that a query matched, which are left out. A
	// message in a WARC is known to be private by its URIs, but nothing would mark such a file.
	PrivateFiles int64
	Later        int64 // URLs left out since they were first captured after the date, and nothing links to them
	NoContent    int64 // URLs left out of a site since they gave only errors, or answered a form
	DeadLinks    int64 // places where a site links to its own missing pages, or embeds what is missing

	Incomplete bool // something that belongs in the export could not be read
}

// An export's scratch space holds these tables. Every key starts with the letter of its table.
// Each comment gives the rest of the key, and then the value.
const (
	laterTable        = "l" // URL key first captured after the date: empty, or 1 once it has been written
	candidateTable    = "p" // place: the best siteFile for it so far
	fileTable         = "f" // place: the name of its file
	nameTable         = "n" // folded name: the exact name and the digest of what has taken it
	loaderTable       = "c" // name of a style sheet or script: the charsets of the documents that load it
	queueTable        = "q" // number: a file to write, or a link to follow
	writtenTable      = "w" // identity of a capture: its record's ID and payload digest
	walkedTable       = "k" // identity of a capture whose links are queued: empty
	placeTable        = "t" // time and URL of a written capture: empty
	spellingTable     = "s" // time and URL of a redirect to write: its target, and the reason if it is an alias
	aliasedTable      = "a" // URL key that an alias puts in the scope: empty
	visitTable        = "v" // number: a written page whose loads are to be looked for
	pageIDTable       = "i" // WARC-Page-ID of a written page: empty
	selectedTable     = "m" // pageKey of a written hit: its time and URL
	selectedSiteTable = "h" // site of a written hit: empty
	indexTable        = "x" // CDXJ line: the same line
	pageTable         = "g" // offset of a record: its line of pages.jsonl
)

// An exporter holds the state of one call of Write.
type exporter struct {
	Options
	ctx        context.Context
	archive    *index.View // what may be exported
	owner      *index.View // also has what is private, to explain an empty export
	archiveDir string
	scope      scope
	hasAliases bool // the user has given any
	tables     *scratch.Sorter
	report     Report

	unreadable map[string]*unreadableSource // by the source's path
	progressAt time.Time                    // when Progress was last called
}

// Write exports what the options select. Nothing appears under Out until the export is whole.
// Blocked captures are never written. The only private captures that are written are the messages
// that a query matches. A capture that cannot be read gives a Problem, not an error.
func Write(ctx context.Context, a *index.Archive, o Options) (_ Report, err error) {
	if err := o.Validate(); err != nil {
		return Report{}, err
	}
	e, err := newExporter(ctx, a, o)
	if err != nil {
		return Report{}, err
	}
	defer func() { err = errors.Join(err, e.tables.Close()) }()
	to, err := newDestination(a, &o)
	if err != nil {
		return Report{}, err
	}
	defer func() { err = errors.Join(err, to.discard()) }()
	switch o.Format {
	case Site:
		err = e.writeSite(to)
	case Zip:
		err = e.writeZipFile(to)
	case Files:
		err = e.writePlainFiles(to)
	case Mbox:
		err = e.writeMbox(a, to)
	case EML:
		err = e.writeEMLFolder(to)
	default:
		err = e.writeContainer(to)
	}
	return e.report, err
}

// newExporter prepares an export. The caller must close its tables.
func newExporter(ctx context.Context, a *index.Archive, o Options) (e *exporter, err error) {
	o.Query = strings.TrimSpace(o.Query)
	e = &exporter{
		Options: o, ctx: index.KeepingRecords(ctx), archive: a.Owner(), owner: a.Owner(), archiveDir: a.Dir(), hasAliases: len(a.Aliases()) > 0,
		unreadable: map[string]*unreadableSource{},
	}
	if e.Query == "" {
		e.archive = a.Public()
		if e.scope, err = newScope(ctx, e.archive, o.URL); err != nil {
			return nil, err
		}
	}
	e.tables, err = scratch.New(filepath.Join(e.archiveDir, scratch.Folder))
	return e, err
}

func (e *exporter) progress(done, total int64) {
	now := time.Now()
	isDue := done == total || now.Sub(e.progressAt) >= 100*time.Millisecond
	if e.Progress != nil && isDue {
		e.progressAt = now
		e.Progress(index.Progress{Phase: Exporting, Done: done, Total: total})
	}
}

// numbered returns a key that sorts by its number.
func numbered(table string, n int64) string { return table + scratch.Ordered(n) }
