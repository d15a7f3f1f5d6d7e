package index

import (
	"cmp"
	"context"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"revenant/index/internal/bundle"
	"revenant/index/internal/folder"
	"revenant/index/internal/records"
	"revenant/index/internal/storage"
)

// IsURL reports whether a source's path is an http, https or s3 URL.
func IsURL(path string) bool {
	return storage.IsRemote(path)
}

// sniffLength is enough of a file's start to tell nearly any container or bundle by.
const sniffLength = 128 << 10

// surveyRemote plans the containers and bundles at a URL, and reports whether it found any, or
// has said why not.
func (p *planner) surveyRemote(ctx context.Context, root string) (found bool, err error) {
	for object, err := range storage.List(ctx, root) {
		if ctx.Err() != nil {
			return false, ctx.Err()
		}
		p.work.advance(1)
		find := folder.Find{Path: object.Location}
		if err == nil {
			find.Kind, err = p.remoteKind(ctx, object)
		}
		switch {
		case err != nil:
			find = unreadable(object.Location, err)
		case find.Kind != folder.Skipped:
		case object.Location != root && folder.IsPaperwork(baseName(object.Location)):
			continue
		default:
			fault := folder.FalseArchive(baseName(object.Location), object.Stamp.Size)
			find.Message, find.Lost = cmp.Or(fault, "is not a WARC, ARC, WACZ, zip or tar"), fault != "" || object.Location == root
		}
		found = found || find.Kind != folder.Skipped || find.Lost
		if err := p.take(ctx, root, find, &object.Stamp); err != nil {
			return false, err
		}
	}
	return found, nil
}

func (p *planner) remoteKind(ctx context.Context, object storage.Object) (folder.Kind, error) {
	if kind, known := p.known(object.Location, object.Stamp); known {
		return kind, nil
	}
	file, _, err := storage.OpenRange(ctx, object.Location, 0, sniffLength)
	if err != nil {
		return folder.Skipped, err
	}
	defer file.Close()
	input := &sourceInput{file: file, read: func(int64) {}}
	whole := io.NewSectionReader(input, 0, file.Size())
	if records.Sniff(whole, whole.Size()) {
		return folder.Container, nil
	}
	if kind := bundle.Sniff(whole, whole.Size()); kind != bundle.None && kind != bundle.Other {
		return folder.Bundle, nil
	}
	return folder.Skipped, input.failure()
}

// exists reports whether there is anything at a path. A URL is not asked, and is taken to be there.
func exists(path string) bool {
	if storage.IsRemote(path) {
		return true
	}
	_, err := os.Stat(path)
	return err == nil
}

// baseName returns the last part of a path or URL, without any query.
func baseName(location string) string {
	if !storage.IsRemote(location) {
		return filepath.Base(location)
	}
	location, _, _ = strings.Cut(location, "?")
	return path.Base(location)
}

// joinPath appends a name with slashes to a path or URL.
func joinPath(location, name string) string {
	name = strings.TrimPrefix(filepath.ToSlash(name), "/")
	switch {
	case name == "" || name == ".":
		return location
	case storage.IsRemote(location):
		return strings.TrimSuffix(location, "/") + "/" + name
	}
	return filepath.Join(location, filepath.FromSlash(name))
}
