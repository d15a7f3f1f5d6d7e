package index

import (
	"crypto/sha1"
	"hash/crc32"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"revenant/index/internal/captures"
	"revenant/index/internal/checked"
	"revenant/index/internal/folder"
	"revenant/index/urlkey"
)

// A folder's new files are read in groups, several at once, since one small file after another
// would spend most of the time waiting for the disk.
const (
	fileReaders    = 8
	fileGroupCount = 256
	fileGroupBytes = 8 << 20
)

// A fileGroup is the files of a site that are new or changed, and not read yet.
type fileGroup struct {
	*sourceWriter
	holder  fileHolder
	files   []changedFile
	bytes   int64
	buffers [fileReaders][]byte
}

type changedFile struct {
	folder.File
	place    captures.Place
	replaces bool // the file has a row already

	row captures.Row
	err error
}

// offer takes a file unless it is unchanged, and stores the group if that fills it.
func (g *fileGroup) offer(file *folder.File) error {
	place, err := g.holder.place(file)
	if err != nil {
		return g.holder.unreadable(file.Name, err)
	}
	place.Source, place.Offset, place.Fingerprint = g.source.ID, nameOffset(place.Name), g.fingerprint(file)
	stored, found, err := g.archive.store.Fingerprint(place.Spot)
	if err != nil || found && stored == place.Fingerprint {
		return err
	}
	g.files, g.bytes = append(g.files, changedFile{File: *file, place: place, replaces: found}), g.bytes+file.Size
	if place.Form == captures.LooseFile && len(g.files) < fileGroupCount && g.bytes < fileGroupBytes {
		return nil
	}
	return g.store()
}

// store reads the group's files, and puts their rows in the batch in the order of the walk.
func (g *fileGroup) store() error {
	g.read()
	files := g.files
	g.files, g.bytes = g.files[:0], 0
	for i := range files {
		if err := g.storeFile(&files[i]); err != nil {
			return err
		}
	}
	return nil
}

func (g *fileGroup) read() {
	var taken atomic.Int64
	work := func(reader int) {
		if g.buffers[reader] == nil {
			g.buffers[reader] = make([]byte, 64<<10)
		}
		for i := taken.Add(1); i <= int64(len(g.files)); i = taken.Add(1) {
			file := &g.files[i-1]
			file.row, file.err = inspect(&file.File, file.place, g.holder, g.buffers[reader])
		}
	}
	var others sync.WaitGroup
	for reader := 1; reader < min(fileReaders, len(g.files)); reader++ {
		others.Go(func() { work(reader) })
	}
	work(0)
	others.Wait()
}

func (g *fileGroup) storeFile(file *changedFile) error {
	if file.err != nil {
		return g.holder.unreadable(file.Name, file.err)
	}
	if file.replaces {
		old, _, err := g.archive.store.At(file.place.Spot)
		if err != nil {
			return err
		}
		g.batch.Remove(&old)
	}
	g.put(&file.row)
	return nil
}

// inspect reads a file once, for its type and its digests.
func inspect(file *folder.File, place captures.Place, holder fileHolder, buffer []byte) (captures.Row, error) {
	content, err := holder.open(file)
	if err != nil {
		return captures.Row{}, err
	}
	defer content.Close()
	digest, crc := sha1.New(), crc32.New(checked.Table)
	var size byteCount
	hashed := io.TeeReader(content, io.MultiWriter(digest, crc, &size))
	if err := file.Inspect(hashed); err != nil {
		return captures.Row{}, err
	}
	if _, err := io.CopyBuffer(new(byteCount), hashed, buffer); err != nil {
		return captures.Row{}, err
	}
	if place.Size, place.CRC = int64(size), crc.Sum32(); place.Form == captures.LooseFile {
		place.Length = place.Size
	}
	row := captures.Row{
		Key: urlkey.Key(file.URL), Time: file.Time.UTC().Truncate(time.Second), URL: file.URL,
		Status: file.Status, MIME: file.MIME, Redirect: file.Redirect, Flags: captures.Recovered, Place: place,
		Digest: captures.Digest{Algorithm: "sha1", Sum: string(digest.Sum(nil))},
	}
	if file.GuessedTime {
		row.Flags |= captures.GuessedTime
	}
	for _, alias := range file.Aliases {
		if key := urlkey.Key(alias); key != row.Key && !slices.Contains(row.Aliases, key) {
			row.Aliases = append(row.Aliases, key)
		}
	}
	return row, nil
}

type byteCount int64

func (c *byteCount) Write(p []byte) (int, error) {
	*c += byteCount(len(p))
	return len(p), nil
}
