package index

import (
	"context"
	"io"
	"iter"

	"revenant/index/internal/fulltext"
	"revenant/index/internal/messages"
	"revenant/index/internal/payload"
	"revenant/index/internal/report"
	"revenant/index/internal/resolve"
	"revenant/index/internal/search"
	"revenant/index/internal/view"
	"revenant/index/warc"
)

// A View is an archive as one audience may see it. Each call goes by the rules that are in force
// then, so a View can be kept for as long as its archive is open. It is safe for concurrent use.
type View struct {
	public   *View // the view itself, if it is the public one
	state    state
	tasks    *background
	view     *view.View
	payloads *payload.Reader
	text     *fulltext.Reader
	mail     *messages.Reader
	searcher *search.Searcher
	reporter *report.Reporter
}

// newView needs the public view to have been made before any other.
func (a *Archive) newView(audience view.Audience) *View {
	seen := a.gate.View(audience)
	v := &View{
		public: a.public, state: a.state(), tasks: a.tasks, view: seen, payloads: a.files.For(seen), text: a.text.For(seen),
		mail: messages.NewReader(seen, a.files), reporter: report.New(seen, a.text, a.dir.ScratchDir()),
	}
	if audience == view.Public {
		v.public = v
	}
	v.searcher = search.New(seen, v.text, v.payloads, v.mail)
	return v
}

// IsPublic reports whether the view is for anyone, and not for the archive's owner.
func (v *View) IsPublic() bool {
	return v.view.Audience() == view.Public
}

// ForPublic returns the view of the same archive that anyone may have.
func (v *View) ForPublic() *View {
	return v.public
}

// Lookup yields captures by key and then by time. For a single URL it seeks straight to the
// Period, and does not read the captures outside it.
func (v *View) Lookup(ctx context.Context, q Query) iter.Seq2[Capture, error] {
	return v.view.Lookup(ctx, q)
}

// Alias returns the real URL of the recovered file that has url as another name, such as the name
// that a tool saved it under. An empty collection is all of them.
func (v *View) Alias(url, collection string) (target string, found bool, err error) {
	return v.view.Alias(url, collection)
}

// Blocked reports whether a URL is withheld by a block.
func (v *View) Blocked(url string) bool {
	return v.view.Blocked(url)
}

// HasCollection reports whether the audience may know of a collection with that name.
func (v *View) HasCollection(name string) bool {
	return v.view.HasCollection(name)
}

// Original returns the capture that holds c's payload, which is c itself unless it is a revisit.
// A revisit never borrows a blocked payload or mail, and a public one never a private payload.
func (v *View) Original(ctx context.Context, c Capture) (Capture, error) {
	return v.view.Original(ctx, c)
}

// Complete returns a capture with its true status and the target of its redirect. It differs from c only
// for a revisit or a redirect that came from a CDX file, whose record it then fetches.
func (v *View) Complete(ctx context.Context, c Capture) (Capture, error) {
	if !view.AnswerNeedsRecord(&c) {
		return c, nil
	}
	return v.view.Inspect(ctx, c)
}

// Inspect is like Complete, but fetches the record of any capture that came from a CDX file. That may show it to
// answer a POST. The error is ErrWithheld if it proves to be something that the view does not show.
func (v *View) Inspect(ctx context.Context, c Capture) (Capture, error) {
	return v.view.Inspect(ctx, c)
}

// Read opens a capture. A revisit keeps its own header and borrows its original's payload. If a
// source is offline or changed, another copy of the payload is used; with none, the error is a
// SourceError.
func (v *View) Read(ctx context.Context, c Capture) (*Response, error) {
	return v.payloads.Read(ctx, c)
}

// RecordHeader returns the header of the WARC or ARC record that a capture came from. A file has none.
func (v *View) RecordHeader(ctx context.Context, c Capture) ([]warc.Field, error) {
	return v.payloads.RecordHeader(ctx, c)
}

// Text returns the title and the readable text of a capture, with a line for each block. Both are
// empty for content that has none, such as an image. That of a PDF comes from the index, once it is there.
func (v *View) Text(ctx context.Context, c Capture) (title, text string, err error) {
	title, text, err = v.text.DocumentText(ctx, &c)
	if text != "" || err != nil {
		return title, text, err
	}
	return v.payloads.Text(ctx, c)
}

// Search finds the successful captures whose text or URL matches a query, one for each URL. No
// query is an error: what cannot be understood is named in the hint.
func (v *View) Search(ctx context.Context, q SearchQuery) (SearchResults, error) {
	return v.searcher.Search(ctx, q)
}

// Sites yields the sites by key, starting past the key after. An empty collection is all of them.
// Sites and their counts include only public captures, even in the owner's view.
func (v *View) Sites(ctx context.Context, collection, after string) iter.Seq2[Site, error] {
	return v.view.Sites(ctx, collection, after)
}

// SitesFrom is like Sites, for the sites that have captures in the sources at or beneath a path. The public is given none.
func (v *View) SitesFrom(ctx context.Context, path, after string) iter.Seq2[Site, error] {
	return v.view.SitesFrom(ctx, path, after)
}

// LargestSites returns up to 200 sites, those with the most pages first, and how many sites there
// are. In a large archive, both may lag a little behind what is being added.
func (v *View) LargestSites(ctx context.Context, collection string) (largest []Site, total int, err error) {
	return v.view.LargestSites(ctx, collection)
}

// Resolve returns the capture that answers a request, or else ErrNotArchived or ErrBlocked. It
// gives one that is not Complete only when there is nothing else.
func (v *View) Resolve(ctx context.Context, request Request) (Resolved, error) {
	return resolve.ToRead(ctx, v.view, request, v.payloads.RecordedRequest)
}

// A Callback is the name of a JSONP function, as a capture calls it and as a request wants it.
type Callback = resolve.Callback

// History yields by time the captures of the page that Resolve finds for a query's URL. Unlike Lookup,
// it takes a directory and its index file for one page, and names that differ in letter case for two.
// It heeds the query's Period, Collection and Reverse.
func (v *View) History(ctx context.Context, q Query) iter.Seq2[Capture, error] {
	return resolve.History(ctx, v.view, q)
}

// A Page is the one or two URLs whose captures make up one history.
type Page = resolve.Page

// PageOf returns the page that a capture belongs to, in a collection or, for "", in all. Its History
// is cheaper than the view's, which must first resolve a URL.
func (v *View) PageOf(ctx context.Context, c *Capture, collection string) (Page, error) {
	return resolve.PageOf(ctx, v.view, c, collection)
}

// Open returns a capture's response, and its payload as its author wrote it: without content
// coding, and without what a web archive added to a recovered file. Closing the payload closes the
// response's Body.
func (v *View) Open(ctx context.Context, c Capture) (*Response, io.ReadCloser, error) {
	return v.payloads.Open(ctx, c)
}
