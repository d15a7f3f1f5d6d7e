package export

import (
	"archive/zip"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"revenant/index"
	"revenant/internal/scratch"
	"revenant/internal/watched"
)

// WriteZip exports a site as a zip to out. It ignores the options Format, Out and Force. Nothing is written
// to out until every file is ready, so any error but that of out or ctx comes before the first byte.
func WriteZip(ctx context.Context, a *index.Archive, o Options, out io.Writer) (_ Report, err error) {
	o.Format = Zip
	if err := o.validateContent(); err != nil {
		return Report{}, err
	}
	e, err := newExporter(ctx, a, o)
	if err != nil {
		return Report{}, err
	}
	defer func() { err = errors.Join(err, e.tables.Close()) }()
	err = e.writeZip(out)
	return e.report, err
}

func (e *exporter) writeZipFile(to *destination) error {
	file, err := to.stageFile()
	if err != nil {
		return err
	}
	defer file.Close()
	if err := e.writeZip(file); err != nil {
		return err
	}
	return to.publishFile(file)
}

// writeZip writes the site into the archive's scratch space and packs it from there, because a zip cannot
// take back a file that turns out to be unreadable halfway.
func (e *exporter) writeZip(out io.Writer) (err error) {
	stage, err := os.MkdirTemp(filepath.Join(e.archiveDir, scratch.Folder), "site-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(stage)) }()
	folder, err := os.OpenRoot(stage)
	if err != nil {
		return err
	}
	defer folder.Close()
	// The disk on which the zip will be unpacked is unknown, so its names must suit them all.
	if _, err := e.fillFolder(folder, rules{keep: e.KeepNames}); err != nil {
		return err
	}
	counted := &watched.Writer{To: interruptedWriter{e.ctx, out}}
	packer := zip.NewWriter(counted)
	if err := packer.AddFS(folder.FS()); err != nil {
		return err
	}
	err = packer.Close()
	e.report.Bytes = counted.Count
	return err
}

// An interruptedWriter fails once its context has ended.
type interruptedWriter struct {
	ctx context.Context
	to  io.Writer
}

func (w interruptedWriter) Write(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.to.Write(p)
}
