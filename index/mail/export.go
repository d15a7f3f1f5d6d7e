package mail

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"revenant/index/internal/letter"
	"revenant/index/warc"
)

// Options say what Export does besides converting.
type Options struct {
	Fetch bool // capture the images and styles that a body loads from the web
	Links bool // and the pages that it links to, with theirs; implies Fetch
	// AllowPrivate lets fetching reach this machine and its network, and use the environment's proxy.
	AllowPrivate bool
	MaxSize      int64         // of one URL; 0 means 32 MiB
	Timeout      time.Duration // for one URL; 0 means 30 seconds

	// These may be nil. They are called one at a time.
	Warn     func(Warning)
	Progress func(messages int)
}

// A Warning is something that was guessed, could not be fetched, or could not be read.
type Warning struct {
	Path string // of the input
	WARC string // under the output folder; empty if the warning is about a whole file
	URL  string // that could not be fetched
	Text string
	Lost bool // some mail was not converted
}

// A Summary says what Export did.
type Summary struct {
	Messages     int
	Skipped      int      // files in a folder that are not mail
	FirstSkipped []string // a few of those
	Warnings     int
	Lost         int    // of the warnings
	Report       string // the path of the CSV file that lists them; empty if there are none
}

const (
	reportName = "warnings.csv"
	namedSkips = 3
	// fetchingWorkers is how many messages wait for the network at a time.
	fetchingWorkers = 8
)

// Export writes one WARC for each message at or beneath paths, as dir/FOLDER/N.warc.gz. N counts
// in the order of reading, from past the highest that dir has, so nothing is ever overwritten.
// Input that cannot be read is a warning, and no error.
func Export(ctx context.Context, paths []string, dir string, o Options) (Summary, error) {
	e := &export{options: o, dir: dir}
	if err := e.prepare(); err != nil {
		return Summary{}, fmt.Errorf("cannot write to %s: %w", dir, err)
	}
	e.workers, e.ctx = errgroup.WithContext(ctx)
	e.workers.SetLimit(runtime.GOMAXPROCS(0) + 1)
	if o.Fetch || o.Links {
		e.web = newFetcher(&o)
		e.workers.SetLimit(fetchingWorkers)
		defer e.web.transport.CloseIdleConnections()
	}
	var err error
	for _, root := range paths {
		if err = e.readPath(root); err != nil {
			break
		}
	}
	err = cmp.Or(e.workers.Wait(), err, ctx.Err())
	return e.summary, errors.Join(err, e.closeReport())
}

// An export is one call of Export.
type export struct {
	options Options
	dir     string
	outInfo fs.FileInfo
	web     *fetcher
	order   numbering
	ctx     context.Context
	workers *errgroup.Group

	lock       sync.Mutex // guards what follows, and the callbacks
	summary    Summary
	reportFile *os.File
	report     *csv.Writer
	reportErr  error
}

func (e *export) prepare() (err error) {
	if err := os.MkdirAll(e.dir, 0o700); err != nil {
		return err
	}
	if e.outInfo, err = os.Stat(e.dir); err != nil {
		return err
	}
	return filepath.WalkDir(e.dir+string(filepath.Separator), func(name string, _ fs.DirEntry, _ error) error {
		if number, err := strconv.ParseInt(strings.TrimSuffix(filepath.Base(name), ".warc.gz"), 10, 32); err == nil && strings.HasSuffix(name, ".warc.gz") {
			e.order.count = max(e.order.count, int(number))
		}
		return nil
	})
}

// convertFile hands a file's messages to the workers, the last of whom closes it.
func (e *export) convertFile(file *os.File, info fs.FileInfo, folder string) error {
	var users sync.WaitGroup
	defer e.workers.Go(func() error {
		users.Wait()
		return file.Close()
	})
	for raw, err := range letter.Split(io.NewSectionReader(file, 0, info.Size())) {
		var header letter.Header
		if err == nil {
			header, err = raw.Header()
		}
		if err != nil {
			e.lose(file.Name(), "cannot be read to its end: "+err.Error())
			break
		}
		if e.ctx.Err() != nil {
			break
		}
		d := e.order.next(raw, header, info.ModTime())
		users.Add(1)
		e.workers.Go(func() error {
			defer users.Done()
			return e.convert(d, file.Name(), path.Join(folder, header.Subfolder(), strconv.Itoa(d.number)+".warc.gz"))
		})
	}
	return e.ctx.Err()
}

func (e *export) convert(d *draft, input, name string) error {
	var failures []failure
	err := publish(filepath.Join(e.dir, filepath.FromSlash(name)), func(w io.Writer) (err error) {
		out := outlets.Get().(*outlet)
		out.Writer = w
		if failures, err = d.write(e.ctx, out.records, e.web); err == nil {
			outlets.Put(out)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("converting %s to %s: %w", input, name, err)
	}
	for _, text := range d.Warnings {
		e.warn(Warning{Path: input, WARC: name, Text: text})
	}
	for _, f := range failures {
		e.warn(Warning{Path: input, WARC: name, URL: f.url, Text: "not captured: " + f.reason})
	}
	e.lock.Lock()
	defer e.lock.Unlock()
	if e.summary.Messages++; e.options.Progress != nil {
		e.options.Progress(e.summary.Messages)
	}
	return nil
}

// An outlet is a WARC writer that can be led to one file after another, since setting up its
// compressor costs as much as a small message does.
type outlet struct {
	io.Writer
	records *warc.Writer
}

var outlets = sync.Pool{New: func() any {
	out := new(outlet)
	out.records = warc.NewWriter(out)
	return out
}}

// publish gives a file its name only when it is whole and on the disk.
func publish(name string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	file, err := os.Create(name + ".part")
	if err != nil {
		return err
	}
	if err := errors.Join(write(file), file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return os.Rename(file.Name(), name)
}

func (e *export) lose(name, text string) { e.warn(Warning{Path: name, Text: text, Lost: true}) }

func (e *export) lost() int {
	e.lock.Lock()
	defer e.lock.Unlock()
	return e.summary.Lost
}

func (e *export) warn(w Warning) {
	e.lock.Lock()
	defer e.lock.Unlock()
	if e.summary.Warnings++; w.Lost {
		e.summary.Lost++
	}
	if e.options.Warn != nil {
		e.options.Warn(w)
	}
	if e.summary.Report == "" {
		e.openReport()
	}
	if e.report != nil {
		_ = e.report.Write([]string{asCell(w.WARC), asCell(w.Path), w.URL, w.Text}) // closeReport gives the error
	}
}

// asCell keeps a spreadsheet from running a name as a formula.
func asCell(name string) string {
	if strings.IndexAny(name, "=+-@") == 0 {
		return "./" + name
	}
	return name
}

func (e *export) openReport() {
	e.summary.Report = filepath.Join(e.dir, reportName)
	if e.reportFile, e.reportErr = os.OpenFile(e.summary.Report, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666); e.reportErr != nil {
		return
	}
	e.report = csv.NewWriter(e.reportFile)
	if info, err := e.reportFile.Stat(); err == nil && info.Size() == 0 {
		_ = e.report.Write([]string{"WARC", "Original-File", "URL", "Warning"}) // closeReport gives the error
	}
}

func (e *export) closeReport() error {
	if e.report == nil {
		return e.reportErr
	}
	e.report.Flush()
	return errors.Join(e.report.Error(), e.reportFile.Close())
}
