package ingest

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"revenant/index/internal/captures"
	"revenant/index/internal/payload"
	"revenant/internal/privacy"
	"revenant/internal/rows"
	"revenant/internal/source/folder"
	"revenant/internal/source/storage"
)

// A stage says when in an add a job runs. A site that goes by its own evidence comes after the crawls, whose
// captures it must not displace.
type stage int

const (
	firstStage       stage = iota
	crawlBundleStage       // These bundles may hold both crawls and sites.
	bundleStage            // These seem to hold no crawl that is new.
	folderStage            // These folders are also settled only then.
)

// A job brings the source at one path up to date.
type job struct {
	path       string
	kind       captures.Kind
	collection string
	baseURL    string
	captured   time.Time
	precision  rows.Precision // of captured
	private    privacy.Reason // makes all of the source private
	incidental bool           // the user named a folder above the source, and not the source itself
	depth      uint32         // how many folders lie between the path that the user named and this one
	stage      stage

	// These are for a source that is or holds sites.
	addresses *addressBook
	sites     captures.SiteFolders
	byName    bool // its sites keep the addresses that an archive of format 1 gave them

	// These are for a file.
	stamp  *storage.Stamp // as the survey saw it; nil if the file could not be reached
	layout string         // mailtable.BagLayout for mail in a mailbag
	bags   *bagShelf      // shared by the jobs of a plan
	turn   *turn          // set for a bundle while its add is read

	// These are for a file whose captures may come from an index.
	index      string   // as in captures.Source
	origin     string   // as in captures.Source
	isResumed  bool     // the user did not name it now, so it keeps the index that it has
	seeksIndex bool     // one is to be looked for beside it
	listing    *listing // set for a container with an index
	start      containerStart
	startErr   error
	refusal    string // why it proved to be no source

	// These are for a site's folder.
	site       *folder.Site      // nil if the folder has to be surveyed again
	inner      []captures.Source // the site sources inside the folder
	isSettled  bool              // sites has the address of the folder
	screenOnly bool              // its stored files are checked for privacy, and no new ones are read

	// These are for the estimate and the progress bar.
	size   int64 // bytes to look at
	unread int64 // of those, the ones that are known to be new
	files  int64 // in a site that is new
}

// inherit takes from a stored source the options that the job leaves open.
func (j *job) inherit(source *captures.Source) {
	j.collection = cmp.Or(j.collection, source.Collection)
	j.depth = source.Depth
	j.sites = source.Sites
	j.byName = !source.ByEvidence
	// A source that was private stays so wherever it is found later. Only a share or its removal ends that.
	j.private = cmp.Or(source.Private, j.private)
	if source.Kind == captures.Mailbox {
		j.layout = source.Layout
	}
	// The survey that found the site did not know these two, so it has to be done again.
	if j.baseURL == "" && source.BaseURL != "" {
		j.baseURL = source.BaseURL
		j.site = nil
	}
	if j.captured.IsZero() && !source.Captured.IsZero() {
		j.captured = source.Captured
		j.precision = source.Precision
		j.site = nil
	}
}

// describes reports whether a source was read with the options that the job has.
func (j *job) describes(source *captures.Source) bool {
	sameBaseURL := strings.TrimSuffix(j.baseURL, "/") == strings.TrimSuffix(source.BaseURL, "/")
	sameDate := j.captured.Equal(source.Captured) && j.precision == source.Precision
	isCorrected := slices.ContainsFunc(j.sites, func(site captures.SiteFolder) bool {
		stored, _ := source.Sites.At(site.Member)
		wanted := site.Correction
		return !wanted.Equal(stored.Correction)
	})
	return sameBaseURL && sameDate && !isCorrected && j.kind == source.Kind && j.collection == source.Collection && j.index == source.Index
}

// correct gives one site of a bundle the address and the date of the options, and reports whether there is such a site.
func (j *job) correct(o *AddOptions) bool {
	site, found := j.sites.At(o.Member)
	if !found {
		return false
	}
	site.BaseURL = cmp.Or(o.BaseURL, site.BaseURL)
	if !o.Captured.IsZero() {
		site.Captured = o.Captured
		site.Precision = o.Precision
	}
	j.sites = j.sites.With(site)
	return true
}

// surveyOptions returns the options with which the job's folder or bundle is surveyed.
func (j *job) surveyOptions() folder.Options {
	return folder.Options{BaseURL: j.baseURL, Captured: j.captured, Precision: j.precision}
}

// hasStampOf reports whether the job's file has the size and the date that a source was read with.
func (j *job) hasStampOf(source *captures.Source) bool {
	return j.stamp != nil && *j.stamp == payload.StampOf(source)
}

// needsScreening reports whether a source may have public rows that the job would make private.
func (j *job) needsScreening(source *captures.Source) bool {
	return source.Unscreened || j.private != source.Private
}

func (j *job) newSource(id, generation uint32) captures.Source {
	return captures.Source{
		ID:         id,
		Path:       j.path,
		Kind:       j.kind,
		Collection: j.collection,
		BaseURL:    j.baseURL,
		Captured:   j.captured,
		Precision:  j.precision,
		Sites:      j.sites,
		ByEvidence: !j.byName,
		Generation: generation,
		Depth:      j.depth,
		Layout:     j.layout,
		Private:    j.private,
		Index:      j.index,
	}
}
