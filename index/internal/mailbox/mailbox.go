// Package mailbox keeps the list of messages in the capture store, so that one batch stores a
// message together with its captures. A source is four bytes, and an id has a fixed length.
//
//	1  source, id                     the Entry
//	2  id, source
//	3  date from the last, id, source    the Line
//	4  hash of a Message-ID, id, source    the message has that Message-ID, or refers to it
//	5  Conversion, id, source         unless the message is Foreign
package mailbox

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"iter"
	"strings"
	"time"

	"revenant/index/internal/captures"
)

const (
	entryTable      captures.Table = '1'
	idTable         captures.Table = '2'
	dateTable       captures.Table = '3'
	mentionTable    captures.Table = '4'
	conversionTable captures.Table = '5'
)

// An id is a hash of what a message is, and then a hash of where it was found, in hex.
const (
	// ContentLength is how much of an id is the same for identical copies of a message.
	ContentLength = 16
	idLength      = 24
)

// NewID makes a message's id.
func NewID(content, place string) string {
	return hex.EncodeToString([]byte(hash(content)[:ContentLength/2] + hash(place)[:(idLength-ContentLength)/2]))
}

// IsID reports whether text has the form of an id.
func IsID(text string) bool {
	return len(text) == idLength && strings.Trim(text, "0123456789abcdef") == ""
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return string(sum[:12])
}

// A Ref names an entry. Two sources have the same id while one is replacing the other.
type Ref struct {
	ID     string
	Source uint32
}

// A Line is what it takes to count and filter a message.
type Line struct {
	Ref
	Member    string // its file inside a bundle
	Mbox      bool   // that file is an mbox
	Subfolder string // beneath that of its file
	Key       string // the URL key of the capture that opens it
}

// A Conversion says how a message became WARC records.
type Conversion byte

// The conversions.
const (
	Foreign  Conversion = iota // by another program
	OnAdding                   // its source is EML or mbox
	Exported                   // its source was written by package mail
)

// An Entry describes a message. Its captures lie in one copy of its source, or in the source.
type Entry struct {
	Line
	Date                       time.Time
	GuessedDate                bool
	Subject, From, To, Cc, Bcc string
	MessageID                  string
	References                 []string // the nearest ancestor last
	Warnings                   []string

	Conversion    Conversion
	Copy          uint32
	Body, Headers int64 // offsets; -1 if the record is missing
	Attachments   []Attachment
}

// An Attachment is one of a message's files.
type Attachment struct {
	Offset          int64
	Name, ContentID string
}

// Spot returns where one of the message's captures lies.
func (e *Entry) Spot(offset int64) captures.Spot {
	return captures.Spot{Source: e.Source, Copy: e.Copy, Offset: offset}
}

// Opening returns where the capture lies that stands for the message in the text phase.
func (e *Entry) Opening() captures.Spot {
	if e.Body < 0 {
		return e.Spot(e.Headers)
	}
	return e.Spot(e.Body)
}

// Mentions returns the Message-IDs that tie the message to a thread.
func (e *Entry) Mentions() []string {
	if e.MessageID == "" {
		return e.References
	}
	return append([]string{e.MessageID}, e.References...)
}

func sourceKey(source uint32) string { return string(binary.BigEndian.AppendUint32(nil, source)) }

func (r Ref) key() string { return r.ID + sourceKey(r.Source) }

func refAtEnd(key []byte) (Ref, error) {
	if len(key) < idLength+4 {
		return Ref{}, captures.ErrCorrupt
	}
	key = key[len(key)-idLength-4:]
	return Ref{ID: string(key[:idLength]), Source: binary.BigEndian.Uint32(key[idLength:])}, nil
}

// rows calls visit with each row that the entry has.
func (e *Entry) rows(visit func(table captures.Table, key string, value []byte)) {
	const latest = 1 << 40
	visit(entryTable, sourceKey(e.Source)+e.ID, e.encode())
	visit(idTable, e.key(), nil)
	visit(dateTable, string(binary.BigEndian.AppendUint64(nil, uint64(latest-e.Date.Unix())))+e.key(), e.Line.encode())
	if e.Conversion != Foreign {
		visit(conversionTable, string(e.Conversion)+e.key(), nil)
	}
	for _, id := range e.Mentions() {
		visit(mentionTable, hash(id)+e.key(), nil)
	}
}

// Put stores an entry.
func Put(batch *captures.Batch, e *Entry) { e.rows(batch.Set) }

// A Mailbox reads the list, whatever the state of the sources.
type Mailbox struct{ Store *captures.Store }

// Remove takes out those of a source's entries that are doomed, or all if that is nil.
func (m Mailbox) Remove(source uint32, doomed func(*Entry) bool) error {
	var batch *captures.Batch
	for stored, err := range m.Store.Entries(entryTable, sourceKey(source)) {
		if err != nil {
			return err
		}
		e, err := decodeEntry(Ref{string(stored.Key[4:]), source}, stored.Value)
		if err != nil {
			return err
		}
		if doomed != nil && !doomed(&e) {
			continue
		}
		if batch == nil {
			batch = m.Store.NewBatch()
		}
		if e.rows(func(table captures.Table, key string, _ []byte) { batch.Delete(table, key) }); batch.Full() {
			if err := batch.Commit(); err != nil {
				return err
			}
		}
	}
	if batch == nil {
		return nil
	}
	return batch.Commit()
}

// Entry returns the entry that a Ref names.
func (m Mailbox) Entry(ref Ref) (e Entry, found bool, err error) {
	value, found, err := m.Store.Get(entryTable, sourceKey(ref.Source)+ref.ID)
	if !found || err != nil {
		return Entry{}, false, err
	}
	e, err = decodeEntry(ref, value)
	return e, true, err
}

// WithID yields the entries that have an id.
func (m Mailbox) WithID(id string) iter.Seq2[Entry, error] { return m.entries(idTable, id) }

// Mentioning yields the entries that have a Message-ID, or refer to it.
func (m Mailbox) Mentioning(messageID string) iter.Seq2[Entry, error] {
	return m.entries(mentionTable, hash(messageID))
}

func (m Mailbox) entries(table captures.Table, prefix string) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for stored, err := range m.Store.Entries(table, prefix) {
			var ref Ref
			var e Entry
			found := false
			if err == nil {
				ref, err = refAtEnd(stored.Key)
			}
			if err == nil {
				e, found, err = m.Entry(ref)
			}
			if (found || err != nil) && !yield(e, err) {
				return
			}
		}
	}
}

// Converted yields the entries that have a Conversion, which must not be Foreign.
func (m Mailbox) Converted(c Conversion) iter.Seq2[Ref, error] {
	return func(yield func(Ref, error) bool) {
		for stored, err := range m.Store.Entries(conversionTable, string(c)) {
			var ref Ref
			if err == nil {
				ref, err = refAtEnd(stored.Key)
			}
			if !yield(ref, err) {
				return
			}
		}
	}
}

// Lines yields every message, the newest first.
func (m Mailbox) Lines() iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		for stored, err := range m.Store.Entries(dateTable, "") {
			var line Line
			if err == nil {
				line.Ref, err = refAtEnd(stored.Key)
				d := captures.Decode(stored.Value)
				line.decode(&d)
			}
			if !yield(line, err) {
				return
			}
		}
	}
}
