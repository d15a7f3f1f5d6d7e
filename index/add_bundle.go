package index

import (
	"context"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"

	"revenant/index/internal/bundle"
	"revenant/index/internal/captures"
	"revenant/index/internal/folder"
)

// maxBundleNesting is how many bundles may lie one inside another.
const maxBundleNesting = 3

// A bundleReader reads what one zip or tar holds.
type bundleReader struct {
	*fileReader
	in      region
	members *bundle.Bundle
	depth   int
	seen    map[int64]bool // offsets of the members read, since links share one
	guesses folder.Guesses
}

func (r *fileReader) readBundle(ctx context.Context, in region, depth int) error {
	lose := func(message string) {
		r.note(captures.Problem{Name: in.name, Offset: -1, Message: message, Lost: true})
	}
	if depth >= maxBundleNesting {
		lose(fmt.Sprintf("lies inside %d other bundles, which is the limit: unpack it, and add what it holds", depth))
		return nil
	}
	if bundle.Sniff(in, in.Size()) == bundle.TarGzip {
		plain, err := gzip.NewReader(io.NewSectionReader(in, 0, in.Size()))
		if err != nil {
			lose("cannot be decompressed: " + err.Error())
			return nil
		}
		if in, err = r.seekableCopy(ctx, plain, in.name); err != nil {
			return err
		}
	}
	members, err := bundle.Open(in, in.Size())
	if err != nil {
		lose(err.Error())
		return nil
	}
	for _, problem := range members.Problems() {
		lose(problem.Error())
	}
	b := &bundleReader{fileReader: r, in: in, members: members, depth: depth, seen: map[int64]bool{}, guesses: folder.Guesses{}}
	name := path.Base(path.Join(baseName(r.source.Path), in.name))
	found := false
	for find, err := range folder.SurveyTree(ctx, members, name, folder.Options{BaseURL: r.source.BaseURL, Captured: r.source.Captured}) {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			find = folder.Find{Kind: folder.Skipped, Path: ".", Message: err.Error(), Lost: true}
		}
		found = found || find.Kind != folder.Skipped || find.Lost
		if err := b.take(ctx, find); err != nil {
			return err
		}
	}
	if !found {
		// Most zips that lie about on a disk were never meant to hold a site.
		meant := !r.job.incidental && depth == 0 || strings.EqualFold(path.Ext(name), ".wacz")
		r.note(captures.Problem{Name: in.name, Offset: -1, Lost: meant, Message: "holds no WARC, ARC, mail or site: if it is a site, give its address with --base-url"})
	}
	return nil
}

func (b *bundleReader) take(ctx context.Context, find folder.Find) error {
	if find.Collection != "" && b.source.Collection == "" {
		b.noteOf(".", "holds pywb collections, whose names are kept only if it is unpacked first", false)
	}
	switch find.Kind {
	case folder.Container, folder.Bundle, folder.Mail:
		return b.readMember(ctx, find)
	case folder.SiteFolder:
		b.guesses.Check(find.Site)
		return b.readSite(ctx, find.Site, b)
	case folder.Rule:
		if find.Message != "" {
			b.noteOf(find.Path, find.Message, find.Lost)
		}
		if find.Block == "" {
			return nil
		}
		return b.archive.putBlock(blockOf(&find))
	default:
		b.noteOf(find.Path, find.Message, find.Lost)
		return nil
	}
}

func (b *bundleReader) noteOf(member, message string, lost bool) {
	b.note(captures.Problem{Name: b.nameOf(member), Offset: -1, Message: message, Lost: lost})
}

func (b *bundleReader) nameOf(member string) string {
	if member == "." {
		return b.in.name
	}
	return path.Join(b.in.name, member)
}

func (b *bundleReader) readMember(ctx context.Context, find folder.Find) error {
	extent, err := b.members.Locate(find.Path)
	if err != nil {
		b.noteOf(find.Path, err.Error(), true)
		return nil
	}
	if b.seen[extent.Offset] {
		return nil
	}
	b.seen[extent.Offset] = true
	defer b.closeCopies(len(b.copies))
	member := region{
		SectionReader: io.NewSectionReader(b.in, extent.Offset, extent.Length),
		copy:          b.in.copy, base: b.in.base + extent.Offset, name: b.nameOf(find.Path),
	}
	if extent.Deflated {
		if member, err = b.seekableCopy(ctx, flate.NewReader(member), member.name); err != nil {
			return err
		}
	}
	if find.Kind == folder.Bundle {
		return b.readBundle(ctx, member, b.depth+1)
	}
	if find.Kind == folder.Mail {
		return b.readMailMember(ctx, member, find.Path, find.Info.ModTime(), find.InBag)
	}
	return b.readContainer(ctx, member)
}

// place and open make a bundle the holder of a site's files.
func (b *bundleReader) place(file *folder.File) (captures.Place, error) {
	extent, err := b.members.Locate(file.Name)
	place := captures.Place{Form: captures.StoredFile, Name: b.nameOf(file.Name), Base: b.in.base + extent.Offset, Length: extent.Length}
	place.Copy = b.in.copy
	if extent.Deflated {
		place.Form = captures.DeflatedFile
	}
	return place, err
}

func (b *bundleReader) open(file *folder.File) (io.ReadCloser, error) {
	return b.members.Open(file.Name)
}

func (b *bundleReader) unreadable(name string, err error) error {
	b.noteOf(name, "cannot be read: "+err.Error(), true)
	return b.input.failure()
}
