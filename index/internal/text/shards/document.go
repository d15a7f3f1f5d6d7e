package shards

import (
	"math"
	"sync"

	"github.com/blevesearch/bleve/v2/document"
	index "github.com/blevesearch/bleve_index_api"

	"revenant/index/internal/text/words"
)

// The fields of a document. Their names are stored.
const (
	textField  = "text" // title, body and URL together, so that a word is one look-up
	titleField = "title"
	tagField   = "tag"
	noteField  = "note"
	idField    = "_id"
)

// How many times a word counts in the text field.
const (
	titleWeight = 3
	urlWeight   = 2
	// maxFrequency is the most that bleve stores in one byte. Scores level off long before it.
	maxFrequency = 63
)

// A Document is the terms of a page, with what the caller wants to know of it in a search.
type Document struct {
	// Tags are exact terms to filter by.
	Tags []string
	// Note comes back with every match, so it must be small.
	Note []byte

	text, title terms
	unspaced    bool // most of it is in Japanese, Chinese or the like
}

// NewDocument analyses a page. It is the costly part of indexing, and may run in parallel.
func NewDocument(title, body, url string) *Document {
	c := counters.Get().(*counter)
	defer counters.Put(c)
	titleText, bodyText := words.Split(title), words.Split(body)
	d := &Document{unspaced: len(bodyText.Units) > 0 && bodyText.Units[len(bodyText.Units)/2].Unspaced}
	c.add(titleText, 1)
	d.title = c.finish()
	c.add(titleText, titleWeight)
	c.add(bodyText, 1)
	c.add(words.Split(url), urlWeight)
	d.text = c.finish()
	return d
}

// Postings returns the number of different terms, which is what a document costs in memory.
func (d *Document) Postings() int { return len(d.text.frequencies) + len(d.title.frequencies) }

func (d *Document) forBleve(id string) *document.Document {
	tags := terms{frequencies: make(index.TokenFrequencies, len(d.Tags))}
	for _, tag := range d.Tags {
		tags.frequencies[tag] = &frequencies[0]
	}
	doc := document.NewDocument(id)
	doc.AddField(d.text.field(textField))
	doc.AddField(d.title.field(titleField))
	doc.AddField(tags.field(tagField))
	doc.AddField(document.NewTextFieldWithIndexingOptions(noteField, nil, d.Note, index.StoreField))
	return doc
}

// terms are a field in the form that bleve builds segments from. Going through its analyzers
// would allocate a token for every word.
type terms struct {
	frequencies index.TokenFrequencies
	length      int
}

// frequencies are shared by all terms. bleve only reads them, as long as no field comes twice.
var frequencies = func() (table [maxFrequency + 1]index.TokenFreq) {
	for n := range table {
		table[n].SetFrequency(n)
	}
	return table
}()

type counter struct {
	counts map[string]int
	length int
}

var counters = sync.Pool{New: func() any { return &counter{counts: map[string]int{}} }}

func (c *counter) add(text *words.Text, weight int) {
	for term := range text.Terms {
		c.counts[term] += weight
	}
	c.length += len(text.Units)
}

// finish returns what was counted, and starts again.
func (c *counter) finish() terms {
	const worthKeeping = 8192 // a larger map is slow to go through for the next, small page
	t := terms{make(index.TokenFrequencies, len(c.counts)), c.length}
	for term, count := range c.counts {
		t.frequencies[term] = &frequencies[min(count, maxFrequency)]
	}
	if c.length = 0; len(c.counts) > worthKeeping {
		c.counts = map[string]int{}
	}
	clear(c.counts)
	return t
}

func (t *terms) field(name string) document.Field {
	return analyzedField{document.NewTextFieldWithIndexingOptions(name, nil, nil, index.IndexField), t}
}

type analyzedField struct {
	*document.TextField
	terms *terms
}

func (analyzedField) Analyze() {}

func (f analyzedField) AnalyzedTokenFrequencies() index.TokenFrequencies { return f.terms.frequencies }

// AnalyzedLength is stored with every posting, so it is given on a scale that fits one byte.
func (f analyzedField) AnalyzedLength() int {
	return 1 + int(math.Round(lengthSteps*math.Log2(float64(1+f.terms.length))))
}

const lengthSteps = 4 // for each doubling

var lengths = func() (table [128]float32) {
	for code := range table {
		table[code] = float32(math.Exp2(float64(code-1)/lengthSteps) - 1)
	}
	return table
}()

// lengthOf returns the units in a field from its norm, which is one over the root of AnalyzedLength.
func lengthOf(norm float64) float32 {
	return lengths[int(1/(norm*norm)+0.5)&127]
}
