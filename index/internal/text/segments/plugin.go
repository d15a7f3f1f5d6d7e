// Package segments is the format in which bleve keeps the text index's segments. bleve decides when
// segments are written, merged and removed, and which of their documents are deleted.
//
// Its own format spends a bitmap and several allocations on every term of every segment, and
// Japanese has millions of rare terms. This one holds only what a search here reads: which
// documents have a term and how often, which may have a seam, the lengths of their fields, and a
// note for each.
//
// A segment is one file. Numbers are varints unless their size is given.
//
//	blocks     terms in order, each as: bytes shared with the key before, the rest of its key
//	           (counted), number of documents, postings (counted). A key is the field's number and
//	           the term. A posting is twice the step from the last document, plus 1 if a byte with
//	           the frequency follows.
//	           Lists of seams come last, under their numbers in 2 bytes. In place of postings they
//	           have a mark for each entry, a byte k, and bits from the lowest up: for each entry,
//	           as many zeros as its step from the last document has times 2^k, a one, and the
//	           step's low k bits.
//	records    for each document, its id (counted) and its note
//	ends       8 bytes for each document: where its record ends
//	lengths    for each document, a byte for each field
//	table      number of documents, size of the records, and for each block its first key
//	           (counted), size and CRC-32C
//	footer     8 bytes: where the table starts; 4 bytes: its CRC-32C
package segments

import (
	"github.com/RoaringBitmap/roaring/v2"
	"github.com/blevesearch/bleve/v2/index/scorch"
	index "github.com/blevesearch/bleve_index_api"
	segment "github.com/blevesearch/scorch_segment_api/v2"
)

// The format's name and version, as bleve is told them and stores them.
const (
	Type    = "revenant"
	Version = 1
)

// The fields that can be searched, and the one that comes after the id among the stored ones.
const (
	TextField  = "text"
	TitleField = "title"
	TagField   = "tag"
	IDField    = "_id"
	NoteField  = "note"
)

// fields are in the order of their stored numbers.
var fields = [...]string{TextField, TitleField, TagField, IDField}

const (
	idField    = len(fields) - 1
	termFields = idField // those that a Document has Terms for
)

func init() { scorch.RegisterSegmentPlugin(plugin{}, false) }

type plugin struct{}

func (plugin) Type() string    { return Type }
func (plugin) Version() uint32 { return Version }

func (plugin) New(documents []index.Document) (segment.Segment, uint64, error) {
	return build(documents)
}

func (plugin) Open(path string) (segment.Segment, error) { return open(path) }

func (plugin) Merge(parts []segment.Segment, drops []*roaring.Bitmap, path string, stop chan struct{}, _ segment.StatsReporter) ([][]uint64, uint64, error) {
	return merge(parts, drops, path, stop)
}

// The format has no settings.

func (p plugin) NewUsing(documents []index.Document, _ map[string]any) (segment.Segment, uint64, error) {
	return p.New(documents)
}

func (p plugin) OpenUsing(path string, _ map[string]any) (segment.Segment, error) {
	return p.Open(path)
}

func (p plugin) MergeUsing(parts []segment.Segment, drops []*roaring.Bitmap, path string, stop chan struct{}, stats segment.StatsReporter, _ map[string]any) ([][]uint64, uint64, error) {
	return p.Merge(parts, drops, path, stop, stats)
}

// unmetered satisfies bleve's interfaces for statistics, which nothing here reads.
type unmetered struct{}

func (unmetered) BytesRead() uint64     { return 0 }
func (unmetered) ResetBytesRead(uint64) {}
func (unmetered) BytesWritten() uint64  { return 0 }
func (unmetered) Size() int             { return 0 }
