package segments

import (
	"encoding/binary"
	"math"

	"github.com/blevesearch/bleve/v2/document"
)

// A Document is a bleve document with its terms already counted. Apart from a Selection, it is the only
// kind that the format accepts.
type Document struct {
	*document.Document // has the id, and no fields
	Text, Title, Tags  Terms
	PairHashes         PairHashes
	Attributes         []byte
	Values             Values
}

// NewDocument returns an empty document.
func NewDocument(id string) *Document {
	return &Document{Document: document.NewDocument(id)}
}

func (d *Document) terms() [termFields]Terms {
	return [...]Terms{d.Text, d.Title, d.Tags}
}

// Terms are the different terms of a field, with their frequencies.
type Terms struct {
	// Length is the field's length, as LengthOf gives it.
	Length byte
	count  int
	packed string // for each term: its frequency, its length as a varint, and its bytes
}

// lengthSteps is how much Terms.Length grows when the number of units doubles.
const lengthSteps = 4

// LengthOf puts a number of units on a logarithmic scale, to fit one byte.
func LengthOf(units int) byte {
	return 1 + byte(math.Round(lengthSteps*math.Log2(float64(1+units))))
}

// UnitsIn returns about how many units a Terms.Length stands for.
func UnitsIn(length byte) float64 {
	return math.Exp2(float64(max(length, 1)-1)/lengthSteps) - 1
}

// Len returns the number of different terms.
func (t Terms) Len() int { return t.count }

// All yields each term with its frequency.
func (t Terms) All(yield func(term string, frequency byte) bool) {
	for rest := t.packed; rest != ""; {
		length, width := uint64(rest[1]), 1
		if length >= 0x80 {
			length, width = binary.Uvarint([]byte(rest[1:min(len(rest), 1+binary.MaxVarintLen64)]))
		}
		end := 1 + width + int(length)
		if !yield(rest[1+width:end], rest[0]) {
			return
		}
		rest = rest[end:]
	}
}

// A Counter counts the terms of one field, and returns them as Terms. Its zero value is ready to use, and
// reusing one saves allocations.
type Counter struct {
	lexicon
	counts []int // by the term's number in the lexicon
	packed []byte
}

// Add counts a term n times.
func (c *Counter) Add(term string, n int) {
	if number := int(c.number(term)); number < len(c.counts) {
		c.counts[number] += n
	} else {
		c.counts = append(c.counts, n)
	}
}

// Finish returns what was counted, with frequencies of at most 255, and resets the Counter.
func (c *Counter) Finish() Terms {
	c.packed = c.packed[:0]
	for number, term := range c.terms {
		c.packed = append(c.packed, byte(min(c.counts[number], math.MaxUint8)))
		c.packed = appendCounted(c.packed, term)
	}
	t := Terms{count: len(c.terms), packed: string(c.packed)}
	c.counts = c.counts[:0]
	c.reset()
	return t
}

// appendCounted appends the length of s as a varint, and then s.
func appendCounted[S string | []byte](to []byte, s S) []byte {
	return append(binary.AppendUvarint(to, uint64(len(s))), s...)
}
