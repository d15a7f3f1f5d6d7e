package shards

import (
	"math"
	"sync"

	"revenant/index/internal/text/segments"
	"revenant/index/internal/text/words"
)

const (
	textField  = segments.TextField // title, body and URL together, so that a word is one look-up
	titleField = segments.TitleField
	tagField   = segments.TagField
	idField    = segments.IDField
)

// How many times a word counts in the text field.
const (
	titleWeight = 3
	urlWeight   = 2
)

// A Document is the terms of a page, with what the caller wants to know of it in a search.
type Document struct {
	// Tags are exact terms to filter by.
	Tags []string
	// Attributes are returned with every match, so they must be small. The shards do not interpret them.
	Attributes []byte

	text, title segments.Terms
	pairHashes  segments.PairHashes
	unspaced    bool // most of it is in Japanese, Chinese or the like
}

// NewDocument analyses a page. It is the costly part of indexing, and may run in parallel.
func NewDocument(title, body, url string) *Document {
	c := counters.Get().(*counter)
	defer counters.Put(c)
	titleText := words.Split(title)
	bodyText := words.Split(body)
	urlText := words.Split(url)
	d := &Document{}
	if units := bodyText.Units; len(units) > 0 {
		d.unspaced = units[len(units)/2].Unspaced // One sample is enough to choose a batch.
	}
	c.add(titleText, 1)
	d.title = c.finish()
	c.add(titleText, titleWeight)
	c.add(bodyText, 1)
	c.add(urlText, urlWeight)
	d.text = c.finish()
	for _, text := range []*words.Text{titleText, bodyText, urlText} {
		for pairHash := range text.PairHashes {
			c.pairHashes.Add(pairHash)
		}
	}
	d.pairHashes = c.pairHashes.Finish()
	return d
}

// AddField makes a text searchable by a query.Phrase with that Field. Its words become tags.
func (d *Document) AddField(name, text string) {
	for term := range words.Split(text).Terms {
		d.Tags = append(d.Tags, fieldTag(name, term))
	}
}

func fieldTag(name, term string) string { return name + ":" + term }

// Postings estimates the memory that indexing the document takes, in postings. Each distinct term counts
// as one, and each pair hash as a third.
func (d *Document) Postings() int {
	return d.text.Len() + d.title.Len() + len(d.Tags) + d.pairHashes.Len()/3
}

func (d *Document) forBleve(id string) *segments.Document {
	var tags segments.Counter
	for _, tag := range d.Tags {
		tags.Add(tag, 1)
	}
	doc := segments.NewDocument(id)
	doc.Text = d.text
	doc.Title = d.title
	doc.Tags = tags.Finish()
	doc.PairHashes = d.pairHashes
	doc.Attributes = d.Attributes
	return doc
}

// A counter holds the buffers that NewDocument reuses.
type counter struct {
	segments.Counter
	pairHashes segments.PairHashSet
	length     int // the number of units counted
}

var counters = sync.Pool{New: func() any { return new(counter) }}

func (c *counter) add(text *words.Text, weight int) {
	for term := range text.Terms {
		c.Add(term, weight)
	}
	c.length += len(text.Units)
}

// finish returns what was counted, and resets the counter. The length is put on a logarithmic scale, to
// fit one byte.
func (c *counter) finish() segments.Terms {
	t := c.Finish()
	t.Length = 1 + byte(math.Round(lengthSteps*math.Log2(float64(1+c.length))))
	c.length = 0
	return t
}

// lengthSteps is how much Terms.Length grows when the number of units doubles.
const lengthSteps = 4

// lengths holds the number of units that each value of Terms.Length stands for.
var lengths = func() (table [128]float32) {
	for code := range table {
		table[code] = float32(math.Exp2(float64(code-1)/lengthSteps) - 1)
	}
	return table
}()

// lengthOf returns the approximate number of units in a field, given its norm, which is
// 1/sqrt(Terms.Length).
func lengthOf(norm float64) float32 {
	return lengths[int(1/(norm*norm)+0.5)&127]
}
