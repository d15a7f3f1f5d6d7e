package shards

import (
	"math"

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
}

// NewDocument analyses a page. It is the costly part of indexing, and may run in parallel.
func NewDocument(title, body, url string) *Document {
	titleText, bodyText, urlText := words.Split(title), words.Split(body), words.Split(url)
	d := &Document{
		text:  newTerms(min(len(bodyText.Units)*2/3, 4096) + len(titleText.Units) + len(urlText.Units)),
		title: newTerms(len(titleText.Units)),
	}
	d.title.addText(titleText, 1)
	d.text.addText(titleText, titleWeight)
	d.text.addText(bodyText, 1)
	d.text.addText(urlText, urlWeight)
	return d
}

// Postings returns the number of different terms, which is what a document costs in memory.
func (d *Document) Postings() int { return len(d.text.frequencies) + len(d.title.frequencies) }

func (d *Document) forBleve(id string) *document.Document {
	tags := newTerms(len(d.Tags))
	for _, tag := range d.Tags {
		tags.add(tag, 0)
	}
	doc := document.NewDocument(id)
	doc.AddField(d.text.field(textField))
	doc.AddField(d.title.field(titleField))
	doc.AddField(tags.field(tagField))
	doc.AddField(document.NewTextFieldWithIndexingOptions(noteField, nil, d.Note, index.StoreField))
	return doc
}

// terms counts words directly into the form that bleve builds segments from. Going through its
// analyzers would allocate a token for every word.
type terms struct {
	frequencies index.TokenFrequencies
	spare       []index.TokenFreq
	length      int
}

func newTerms(expected int) terms {
	return terms{frequencies: make(index.TokenFrequencies, expected), spare: make([]index.TokenFreq, expected)}
}

func (t *terms) addText(text *words.Text, weight int) {
	for term := range text.Terms {
		t.add(term, weight)
	}
	t.length += len(text.Units)
}

func (t *terms) add(term string, weight int) {
	count := t.frequencies[term]
	if count == nil {
		if len(t.spare) == 0 {
			t.spare = make([]index.TokenFreq, 4+len(t.frequencies)/4)
		}
		count, t.spare = &t.spare[0], t.spare[1:]
		t.frequencies[term] = count
	}
	count.SetFrequency(min(count.Frequency()+weight, maxFrequency))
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
