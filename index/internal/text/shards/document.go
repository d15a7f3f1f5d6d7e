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
	// Note comes back with every match, so it must be small.
	Note []byte

	text, title segments.Terms
	seams       segments.Seams
	unspaced    bool // most of it is in Japanese, Chinese or the like
}

// NewDocument analyses a page. It is the costly part of indexing, and may run in parallel.
func NewDocument(title, body, url string) *Document {
	c := counters.Get().(*counter)
	defer counters.Put(c)
	titleText, bodyText, urlText := words.Split(title), words.Split(body), words.Split(url)
	d := &Document{unspaced: len(bodyText.Units) > 0 && bodyText.Units[len(bodyText.Units)/2].Unspaced}
	c.add(titleText, 1)
	d.title = c.finish()
	c.add(titleText, titleWeight)
	c.add(bodyText, 1)
	c.add(urlText, urlWeight)
	d.text = c.finish()
	for _, text := range []*words.Text{titleText, bodyText, urlText} {
		for seam := range text.Seams {
			c.seams.Add(seam)
		}
	}
	d.seams = c.seams.Finish()
	return d
}

// AddField makes a text searchable by a query.Phrase with that Field. Its words become tags.
func (d *Document) AddField(name, text string) {
	for term := range words.Split(text).Terms {
		d.Tags = append(d.Tags, fieldTag(name, term))
	}
}

func fieldTag(name, term string) string { return name + ":" + term }

// Postings returns what a document costs in memory: one for each different term, and a third for a seam.
func (d *Document) Postings() int {
	return d.text.Len() + d.title.Len() + len(d.Tags) + d.seams.Len()/3
}

func (d *Document) forBleve(id string) *segments.Document {
	var tags segments.Counter
	for _, tag := range d.Tags {
		tags.Add(tag, 1)
	}
	doc := segments.NewDocument(id)
	doc.Text, doc.Title, doc.Tags, doc.Seams, doc.Note = d.text, d.title, tags.Finish(), d.seams, d.Note
	return doc
}

type counter struct {
	segments.Counter
	seams  segments.SeamSet
	length int
}

var counters = sync.Pool{New: func() any { return new(counter) }}

func (c *counter) add(text *words.Text, weight int) {
	for term := range text.Terms {
		c.Add(term, weight)
	}
	c.length += len(text.Units)
}

// finish returns what was counted, with its length on a scale that fits one byte, and starts again.
func (c *counter) finish() segments.Terms {
	t := c.Finish()
	t.Length, c.length = 1+byte(math.Round(lengthSteps*math.Log2(float64(1+c.length)))), 0
	return t
}

const lengthSteps = 4 // for each doubling

var lengths = func() (table [128]float32) {
	for code := range table {
		table[code] = float32(math.Exp2(float64(code-1)/lengthSteps) - 1)
	}
	return table
}()

// lengthOf returns the units in a field from its norm, which is one over the root of its Length.
func lengthOf(norm float64) float32 {
	return lengths[int(1/(norm*norm)+0.5)&127]
}
