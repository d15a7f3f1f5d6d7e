package index

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"revenant/index/internal/text/extract"
	"revenant/index/internal/text/ledger"
	"revenant/index/internal/text/shards"
)

// An outcome is what the text phase found of a capture.
type outcome int

const (
	notAPage   outcome = iota // a redirect, an error, a script
	known                     // the index has its text and its date already
	fresh                     // it has been read
	noOriginal                // it is a revisit, and must wait
	unreached                 // it stays pending
)

// A textItem is a capture on its way into the index.
type textItem struct {
	capture Capture
	outcome outcome
	err     error // why it was unreached

	payload ledger.Payload
	reason  string // for the payload's fault
	links   []byte
	kind    extract.Kind
	title   string
	lender  string           // the key of a revisit's original, if that is another
	body    string           // only where the ledger keeps it
	terms   *shards.Document // nil if the payload has no document
}

// weight is the memory that the item takes, in postings.
func (i *textItem) weight() int {
	weight := 70 + (len(i.links)+len(i.body))/30
	if i.terms != nil {
		weight += i.terms.Postings()
	}
	return weight
}

// prepare does all the work for a capture that needs no lock.
func (t *textIndex) prepare(ctx context.Context, c Capture) *textItem {
	if c.Message != "" {
		return t.prepareMessage(ctx, c)
	}
	item := &textItem{capture: c}
	if !mayBeHit(&c.row) || extract.Classify(c.MIME, c.URL) == extract.Unsearched {
		return item
	}
	item.payload = ledger.Payload{ID: payloadID(&c.row, c.Collection), Generation: t.state.Load().Generation}
	if item.outcome, item.err = t.analyse(ctx, item); item.err != nil {
		item.outcome = unreached
	}
	return item
}

func (t *textIndex) analyse(ctx context.Context, item *textItem) (outcome, error) {
	c := &item.capture
	if isKnown, err := t.knows(item); isKnown || err != nil {
		return known, err
	}
	original, err := t.archive.original(ctx, *c, &blockList{})
	if errors.Is(err, ErrNoOriginal) {
		return noOriginal, nil
	}
	if err != nil || c.Status/100 != 2 && !mayBeHit(&original.row) {
		return notAPage, err
	}
	found, err := t.archive.readContent(ctx, c, &original, !c.Private)
	if err != nil || found.kind == extract.Unsearched {
		return notAPage, err
	}
	if original.Key != c.Key {
		item.lender = original.Key
	}
	item.kind, item.links = found.kind, ledger.EncodeLinks(found.links)
	if found.kind == extract.Style {
		return fresh, nil
	}

	if found.fault != nil {
		item.payload.Fault, item.reason = ledger.Unreadable, fmt.Sprintf("not all of its text could be read: %v", found.fault)
	} else if found.Cut {
		item.payload.Fault, item.reason = ledger.Cut, "it is so long that only its beginning is searched"
	}
	if item.title = titleOf(&found, c.URL); found.kind.IsDocument() {
		item.body = found.Body
	}
	item.payload.Document = ledger.PageOf(c.Key, c.Collection).ID(item.title, found.Body, string(found.kind), strconv.FormatBool(c.Private))
	item.terms = shards.NewDocument(item.title, found.Body, extract.URLWords(c.URL))
	item.terms.Tags = tagsOf(c, found.kind, mediaType(c, &original))
	return fresh, nil
}

// knows reports whether the index already has all that an item's capture would give it.
func (t *textIndex) knows(item *textItem) (bool, error) {
	payload, found, err := t.ledger.Payload(item.payload.ID)
	if !found || err != nil || payload.Generation < item.payload.Generation {
		return false, err
	}
	if payload.Document == "" {
		return true, nil
	}
	document, _, err := t.ledger.Document(payload.Document)
	return document.Generation >= payload.Generation && document.Dates.Covers(item.capture.Time), err
}

// titleOf lets a file's name stand in for a title, except for a page, whose name says little.
func titleOf(found *content, url string) string {
	if found.Title == "" && found.kind != extract.HTML {
		return extract.FileName(url)
	}
	return found.Title
}

// The tags of a document. They are stored.
const (
	typeTag       = "type:"
	collectionTag = "collection:"
	yearTag       = "year:"
	hasTag        = "has:"
	privateTag    = "private"
)

// tagsOf lets type: take a kind, a media type, its second half, or a file's extension.
func tagsOf(c *Capture, kind extract.Kind, mediaType string) []string {
	const longestExtension = 5
	tags := []string{typeTag + string(kind)}
	_, subtype, _ := strings.Cut(mediaType, "/")
	extension := extract.Extension(c.URL)
	if len(extension) > longestExtension {
		extension = ""
	}
	for _, name := range []string{mediaType, strings.TrimPrefix(subtype, "x-"), extension} {
		if name != "" && !slices.Contains(extract.Kinds, extract.Kind(name)) {
			tags = append(tags, typeTag+name)
		}
	}
	if c.Collection != "" {
		tags = append(tags, collectionTag+c.Collection)
	}
	if c.Private {
		tags = append(tags, privateTag)
	}
	return tags
}
