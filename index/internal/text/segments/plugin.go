// Package segments is the format in which bleve keeps the text index's segments. bleve decides when
// segments are written, merged and removed, and which of their documents are deleted.
//
// bleve's own format spends a bitmap and several allocations on every term of every segment, and
// Japanese has millions of rare terms. This format holds only what a search here reads: which
// documents have a term and how often, which documents may have a pair hash, the lengths of their
// fields, and each document's attributes.
//
// A segment is one file. Numbers are varints unless their size is given. "Counted" bytes are
// preceded by their length. A step is the difference between a document's number and the previous one.
//
//	blocks     terms in order, each as: the number of bytes shared with the previous key, the rest of
//	           its key (counted), its number of documents, and its postings (counted). A key is the
//	           field's number and the term. A posting is twice the step, plus 1 if a byte with
//	           the frequency follows.
//	           The lists of pair hashes come last, each under its number in 2 bytes. In place of
//	           postings a list has the low byte of each entry's hash, a byte k, and the entries' steps
//	           in a Rice code. That is, from the lowest bit up: step>>k zeros, a one, and the step's
//	           low k bits.
//	records    for each document, its id (counted) and its attributes
//	ends       8 bytes for each document: 5 for where its record ends, and 3 for its Values
//	lengths    for each document, a byte for each field
//	table      number of documents, size of the records, and for each block its first key
//	           (counted), size and CRC-32C
//	footer     8 bytes: where the table starts; 4 bytes: its CRC-32C
//	trailer    4 bytes: "RVS2"; 4 bytes: the CRC-32C of records, ends and lengths together;
//	           4 bytes: the CRC-32C of the footer and of the trailer up to here
//
// So every byte is under a checksum. A block is checked whenever it is read. The rest is checked
// when the file is opened, and the documents again when they are merged.
//
// In an archive of format 1 a segment has no Values and ends with its footer. Upgrade adds what is missing.
package segments

import (
	"github.com/RoaringBitmap/roaring/v2"
	"github.com/blevesearch/bleve/v2/index/scorch"
	index "github.com/blevesearch/bleve_index_api"
	segment "github.com/blevesearch/scorch_segment_api/v2"
)

// The format's name and version, as bleve is told them and stores them. The version is the same with
// and without a trailer, so that an upgrade need not change bleve's own files.
const (
	Type    = "revenant"
	Version = 1
)

// The names of the fields. The first four can be searched. IDField and AttributesField are stored, and
// are visited in that order.
const (
	TextField       = "text"
	TitleField      = "title"
	TagField        = "tag"
	IDField         = "_id"
	AttributesField = "attributes"
	// PairField can be searched for the terms that PairTerm returns.
	PairField = "pair"
)

// fields lists the searchable fields. A field's index here is the number under which it is stored.
var fields = [...]string{TextField, TitleField, TagField, IDField}

const (
	idField    = len(fields) - 1
	termFields = idField // the number of fields for which a Document has Terms
)

func init() { scorch.RegisterSegmentPlugin(plugin{}, false) }

// plugin is the segment format as bleve sees it.
type plugin struct{}

func (plugin) Type() string    { return Type }
func (plugin) Version() uint32 { return Version }

// Of the methods below, bleve calls only the three that take settings. The only setting is the Owner.

func (plugin) NewUsing(documents []index.Document, settings map[string]any) (segment.Segment, uint64, error) {
	owner := ownerIn(settings)
	if len(documents) == 1 {
		selection, ok := documents[0].(*Selection)
		if ok {
			return selection.segment(owner), 0, nil
		}
	}
	built, size, err := build(documents)
	if err != nil {
		return nil, 0, err
	}
	built.owner = owner
	return built, size, nil
}

func (plugin) OpenUsing(path string, settings map[string]any) (segment.Segment, error) {
	file, err := ownerIn(settings).open(path)
	if err != nil {
		return nil, err
	}
	return file, nil
}

func (plugin) MergeUsing(
	parts []segment.Segment, drops []*roaring.Bitmap, path string,
	stop chan struct{}, _ segment.StatsReporter, settings map[string]any,
) (numbers [][]uint64, size uint64, err error) {
	err = ownerIn(settings).write(path, func() error {
		numbers, size, err = merge(parts, drops, path, stop)
		return err
	})
	return numbers, size, err
}

func (p plugin) New(documents []index.Document) (segment.Segment, uint64, error) {
	return p.NewUsing(documents, nil)
}

func (p plugin) Open(path string) (segment.Segment, error) {
	return p.OpenUsing(path, nil)
}

func (p plugin) Merge(
	parts []segment.Segment, drops []*roaring.Bitmap, path string, stop chan struct{}, stats segment.StatsReporter,
) ([][]uint64, uint64, error) {
	return p.MergeUsing(parts, drops, path, stop, stats, nil)
}

// unmetered satisfies bleve's interfaces for statistics, which nothing here reads.
type unmetered struct{}

func (unmetered) BytesRead() uint64     { return 0 }
func (unmetered) ResetBytesRead(uint64) {}
func (unmetered) BytesWritten() uint64  { return 0 }
func (unmetered) Size() int             { return 0 }
