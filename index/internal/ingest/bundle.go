package ingest

import (
	"cmp"
	"compress/flate"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"revenant/index/internal/captures"
	"revenant/index/internal/rules"
	"revenant/index/internal/sources"
	"revenant/internal/mail/mailformat"
	"revenant/internal/privacy"
	"revenant/internal/rows"
	"revenant/internal/source/bundle"
	"revenant/internal/source/folder"
	"revenant/internal/watched"
)

// maxBundleNesting is how many bundles may lie one inside another.
const maxBundleNesting = 3

// A bundleReader surveys a zip or a tar as if it were a disk, and hands what it finds to the other readers.
type bundleReader struct {
	writer     *sourceWriter
	input      *watched.ReaderAt // the source's file
	copies     *copyMaker
	containers *containerReader
	mail       *mailConverter
	addBlocks  func(...rules.Block) error
}

// read reads a bundle that lies inside depth others. One that cannot be opened is damage, and no error.
func (r *bundleReader) read(ctx context.Context, in region, depth int) error {
	b, err := r.open(ctx, in, depth)
	if b == nil {
		return err
	}
	defer b.close()
	name := path.Base(path.Join(sources.BaseName(r.writer.source.Path), in.name))
	finds, err := r.survey(ctx, b, name)
	if err != nil {
		return err
	}
	if err := r.readFinds(ctx, b, finds); err != nil {
		return err
	}
	if slices.ContainsFunc(finds, isWorthTelling) {
		return nil
	}

	// Most zips that lie about on a disk were never meant to hold a site, so nothing is lost in them.
	wasNamed := !r.writer.job.incidental && depth == 0
	r.writer.addProblem(captures.Problem{
		Name:    in.name,
		Offset:  noOffset,
		Message: "holds no WARC, ARC, mail or site: if it is a site, give its address with --base-url",
		Lost:    wasNamed || strings.EqualFold(path.Ext(name), ".wacz"),
	})
	return nil
}

// open returns nil, and records the damage, if the bundle cannot be opened.
func (r *bundleReader) open(ctx context.Context, in region, depth int) (*openBundle, error) {
	w := r.writer
	if depth >= maxBundleNesting {
		w.addDamage(in.name, fmt.Sprintf("lies inside %d other bundles, which is the limit: unpack it, and add what it holds", depth))
		return nil, nil
	}
	if bundle.Sniff(in, in.Size()) == bundle.TarGzip {
		plain, err := gzip.NewReader(io.NewSectionReader(in, 0, in.Size()))
		if err != nil {
			w.addDamage(in.name, "cannot be decompressed: "+err.Error())
			return nil, nil
		}
		in, err = r.copies.store(ctx, plain, in.name)
		if err != nil {
			return nil, err
		}
	}
	members, err := bundle.Open(in, in.Size())
	if err != nil {
		w.addDamage(in.name, err.Error())
		return nil, nil
	}
	for _, problem := range members.Problems() {
		w.addDamage(in.name, problem.Error())
	}
	return &openBundle{
		writer: w, input: r.input, in: in, members: members, depth: depth,
		readOffsets: map[int64]bool{}, withheld: map[string]bool{}, formerURLs: map[string]string{},
		inflated: map[string]*mailformat.File{},
	}, nil
}

// survey lists what a bundle holds, and puts its access rules in force before any of that is stored.
func (r *bundleReader) survey(ctx context.Context, b *openBundle, name string) ([]folder.Find, error) {
	var finds []folder.Find
	var blocks []rules.Block
	for find, err := range folder.SurveyTree(ctx, b.members, name, r.writer.job.surveyOptions()) {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			find = folder.Find{Kind: folder.Skipped, Path: ".", Message: err.Error(), Lost: true}
		}
		if find.Block != "" {
			blocks = append(blocks, blockOf(&find))
		}
		for _, root := range find.Withholds {
			b.withheld[root] = true
		}
		finds = append(finds, find)
	}
	if len(blocks) == 0 {
		return finds, nil
	}
	return finds, r.addBlocks(blocks...)
}

// readFinds reads a bundle's crawls first, then the bundles in it and last its sites, so that addresses can keep
// clear of crawls.
func (r *bundleReader) readFinds(ctx context.Context, b *openBundle, finds []folder.Find) error {
	var first, inner, sites []*folder.Find
	for i := range finds {
		switch find := &finds[i]; {
		case find.Kind == folder.SiteFolder:
			sites = append(sites, find)
		case find.Kind == folder.Bundle && chanceByName(find.Path) != holdsCrawl:
			inner = append(inner, find)
		default:
			first = append(first, find)
		}
	}
	for _, find := range slices.Concat(first, inner) {
		if err := r.readFind(ctx, b, find); err != nil {
			return err
		}
	}
	if err := r.settleSites(ctx, b, sites); err != nil {
		return err
	}
	for _, site := range sites {
		if err := r.readFind(ctx, b, site); err != nil {
			return err
		}
	}
	return nil
}

// settleSites gives addresses to a bundle's sites, when its turn has come, and first to those whose
// address is fixed.
func (r *bundleReader) settleSites(ctx context.Context, b *openBundle, sites []*folder.Find) error {
	w := r.writer
	if len(sites) == 0 {
		return nil
	}
	if w.uncommitted > 0 {
		if err := commitFile(ctx, w, r.input); err != nil {
			return err
		}
	}
	if err := w.job.turn.wait(ctx); err != nil {
		return err
	}
	for _, needsEvidence := range []bool{false, true} {
		for _, find := range sites {
			if find.Site.NeedsEvidence() != needsEvidence {
				continue
			}
			member := cmp.Or(b.nameOf(find.Path), ".")
			b.formerURLs[find.Path] = w.formerURL(member, path.Base(member))
			entry, err := w.job.addresses.settle(ctx, &w.source, member, find.Site)
			if err != nil {
				return err
			}
			w.source.Sites = w.source.Sites.With(entry)
		}
	}
	if b.depth == 0 {
		w.job.turn.end()
	}
	return nil
}

func (r *bundleReader) readFind(ctx context.Context, b *openBundle, find *folder.Find) error {
	w := r.writer
	outerPrivacy := w.memberPrivacy
	defer func() { w.memberPrivacy = outerPrivacy }()
	w.memberPrivacy = cmp.Or(outerPrivacy, find.Private)
	if b.withheld["."] || isUnderAny(find.Path, b.withheld) {
		w.memberPrivacy = privacy.ForeignRule
	}
	if find.Collection != "" && w.source.Collection == "" {
		w.addNote(b.in.name, "holds pywb collections, whose names are kept only if it is unpacked first")
	}

	switch find.Kind {
	case folder.Container, folder.Bundle, folder.Mail, folder.SavedPage:
		return r.readMember(ctx, b, find)
	case folder.SiteFolder:
		files := siteReader{writer: w, holder: b, member: b.nameOf(find.Path), formerURL: b.formerURLs[find.Path]}
		return files.read(ctx, find.Site)
	}
	if find.Kind != folder.Rule || find.Message != "" {
		w.addProblem(captures.Problem{Name: b.nameOf(find.Path), Offset: noOffset, Message: find.Message, Lost: find.Lost})
	}
	return nil
}

// readMember reads a container, a bundle or a file of mail in a bundle. A deflated one needs a copy.
func (r *bundleReader) readMember(ctx context.Context, b *openBundle, find *folder.Find) error {
	extent, err := b.members.Locate(find.Path)
	if err != nil {
		r.writer.addDamage(b.nameOf(find.Path), err.Error())
		return nil
	}
	if b.readOffsets[extent.Offset] {
		return nil
	}
	b.readOffsets[extent.Offset] = true

	defer r.copies.closeAllBut(len(r.copies.open))
	member := region{
		SectionReader: io.NewSectionReader(b.in, extent.Offset, extent.Length),
		copy:          b.in.copy,
		base:          b.in.base + extent.Offset,
		name:          b.nameOf(find.Path),
	}
	if extent.Deflated {
		member, err = r.copies.store(ctx, flate.NewReader(member), member.name)
		if err != nil {
			return err
		}
	}

	switch find.Kind {
	case folder.Bundle:
		return r.read(ctx, member, b.depth+1)
	case folder.Mail:
		return r.mail.readMember(ctx, member, b, find)
	case folder.SavedPage:
		return r.mail.readSavedPage(ctx, member, find.Info.ModTime())
	default:
		member.originals = b.originalsFor(find.Path)
		return r.containers.read(ctx, member)
	}
}

// An openBundle is one bundle while it is being read. It is the fileHolder of the sites in it.
type openBundle struct {
	writer  *sourceWriter
	input   *watched.ReaderAt
	in      region
	members *bundle.Bundle
	depth   int

	readOffsets map[int64]bool    // of the members that have been read; hard links share an offset
	withheld    map[string]bool   // folders in which another tool's rules make everything private
	formerURLs  map[string]string // the addresses that the user's rules may know its sites by

	bags     bagShelf
	inflated map[string]*mailformat.File // as in bagFiles
}

func (b *openBundle) close() {
	for _, file := range b.inflated {
		_ = file.Close() // It was only read.
	}
}

// nameOf returns a member's path inside the source. The member "." is the bundle itself.
func (b *openBundle) nameOf(member string) string {
	if member == "." {
		return b.in.name
	}
	return path.Join(b.in.name, member)
}

func (b *openBundle) place(file *folder.File) (rows.Place, error) {
	extent, err := b.members.Locate(file.Name)
	place := rows.Place{Form: rows.StoredFile, Name: b.nameOf(file.Name), Base: b.in.base + extent.Offset, Length: extent.Length}
	place.Copy = b.in.copy
	if extent.Deflated {
		place.Form = rows.DeflatedFile
	}
	return place, err
}

func (b *openBundle) open(file *folder.File) (io.ReadCloser, error) {
	return b.members.Open(file.Name)
}

func (b *openBundle) unreadable(name string, err error) error {
	b.writer.addDamage(b.nameOf(name), "cannot be read: "+err.Error())
	return b.input.Err()
}

func (b *openBundle) commitIfDue(ctx context.Context) error {
	return commitFileIfDue(ctx, b.writer, b.input)
}
