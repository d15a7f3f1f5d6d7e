package captures

import (
	"bytes"
	"crypto/sha256"
	"slices"
	"strings"
	"time"
)

// The first byte of a key names its table. A spot is three ordered numbers: source, copy, offset.
//
//	c  URL key, 0, time, spot    the row
//	p  spot                      URL key, time, record id hash, fingerprint, aliases
//	d  8 bytes of digest, spot   (revisits are left out)
//	r  record id hash, spot      (revisits are left out)
//	a  alias key, 0, spot
//	q  spot                      the capture awaits the text phase
//	g  URL key, 0, the rest      the capture was removed and the text phase does not know yet
//	h  site key, 0, source       a SiteTally, merged by adding
//	s  source                    the Source
//	i                            the last source id given out
//	n  source                    its Tally
//	e  source, name, 0, offset, message hash    a Problem
//	m  source, URL               a URL that the source's log gives as missing
//	b  URL                       a block
//	o  name                      a setting
//	w  name                      the state of work that spans sources
//
// Upper-case tables belong to the text phase, and digits to the list of mail.
const (
	rowTable     Table = 'c'
	spotTable    Table = 'p'
	digestTable  Table = 'd'
	recordTable  Table = 'r'
	aliasTable   Table = 'a'
	queueTable   Table = 'q'
	goneTable    Table = 'g'
	siteTable    Table = 'h'
	sourceTable  Table = 's'
	lastIDTable  Table = 'i'
	tallyTable   Table = 'n'
	problemTable Table = 'e'
	missingTable Table = 'm'

	// Blocks holds the URLs that the user withholds.
	Blocks Table = 'b'
	// Settings holds the user's settings by name.
	Settings Table = 'o'
	// Work holds, by name, the state of work that spans sources.
	Work Table = 'w'
)

// A Table is a range of keys in the store.
type Table byte

const (
	digestPrefixLength = 8
	recordHashLength   = 6

	// yearOne shifts Unix times so that every date is a positive number.
	yearOne = -62135596800
)

func (t Table) key(parts ...string) []byte {
	key := append(make([]byte, 0, 96), byte(t))
	for _, part := range parts {
		key = append(key, part...)
	}
	return key
}

func (t Table) sourceKey(source uint32) []byte {
	return appendOrdered(t.key(), uint64(source))
}

// terminated ends a URL key with a zero byte, which sorts it before every longer key.
func terminated(urlKey string) string {
	return strings.ReplaceAll(urlKey, "\x00", "%00") + "\x00"
}

// after returns the first key that does not start with prefix.
func after(prefix []byte) []byte {
	end := slices.Clone(prefix)
	for end[len(end)-1] == 0xff {
		end = end[:len(end)-1]
	}
	end[len(end)-1]++
	return end
}

func appendSpot(key []byte, s Spot) []byte {
	key = appendOrdered(key, uint64(s.Source))
	key = appendOrdered(key, uint64(s.Copy))
	return appendOrdered(key, uint64(s.Offset))
}

func (d *Decoder) spot() Spot {
	return Spot{Source: uint32(d.ordered()), Copy: uint32(d.ordered()), Offset: int64(d.ordered())}
}

func timeKey(urlKey string, t time.Time) []byte {
	return appendOrdered(rowTable.key(terminated(urlKey)), uint64(max(0, t.Unix()-yearOne)))
}

func rowKey(urlKey string, t time.Time, s Spot) []byte {
	return appendSpot(timeKey(urlKey, t), s)
}

func digestPrefix(d Digest) []byte {
	var sum [digestPrefixLength]byte
	copy(sum[:], d.Sum)
	return append(digestTable.key(), sum[:]...)
}

func recordHash(id string) string {
	if id = strings.ToLower(strings.Trim(id, "<> ")); id == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(id))
	return string(sum[:recordHashLength])
}

func encodeRow(r *Row) []byte {
	p := &r.Place
	e := make(Encoder, 0, 96+len(r.URL)).
		Text(r.URL).Uint(uint64(r.Flags)).Uint(uint64(r.Status)).Text(r.MIME).Text(r.Redirect).
		Uint(uint64(p.Form)).Int(p.Base).Text(p.Name).Int(p.ModTime).Int(p.Correction).
		Text(r.Digest.Algorithm).Text(r.Digest.Sum).Int(p.Length).Int(p.Size).Uint(uint64(p.CRC))
	if r.Flags.Has(Revisit) {
		e = e.Text(r.Refers.URL).Time(r.Refers.Time).Text(r.Refers.RecordID)
	}
	if r.Flags.Has(Mail) {
		e = e.Text(r.Message)
	}
	return e
}

// decodeRow takes a key without its table.
func decodeRow(key, value []byte) (Row, error) {
	urlKey, rest, _ := bytes.Cut(key, []byte{0})
	k, v := Decode(rest), Decode(value)
	r := Row{Key: string(urlKey), Time: time.Unix(int64(k.ordered())+yearOne, 0).UTC()}
	p := &r.Place
	p.Spot = k.spot()
	v.shareTexts()
	r.URL, r.Flags, r.Status, r.MIME, r.Redirect = v.Text(), Flags(v.Uint()), int(v.Uint()), v.Text(), v.Text()
	p.Form, p.Base, p.Name, p.ModTime, p.Correction = Form(v.Uint()), v.Int(), v.Text(), v.Int(), v.Int()
	r.Digest = Digest{Algorithm: v.Text(), Sum: v.Text()}
	p.Length, p.Size, p.CRC = v.Int(), v.Int(), uint32(v.Uint())
	if r.Flags.Has(Revisit) {
		r.Refers = Reference{URL: v.Text(), Time: v.Time(), RecordID: v.Text()}
	}
	if r.Flags.Has(Mail) {
		r.Message = v.Text()
	}
	if err := k.Err(); err != nil {
		return r, err
	}
	return r, v.Err()
}

// A spotEntry leads from a spot to its row, and to the index keys that the row does not give.
type spotEntry struct {
	urlKey      string
	time        time.Time
	recordHash  string
	fingerprint uint64
	aliases     []string
}

func (s *spotEntry) encode() []byte {
	e := make(Encoder, 0, 24+len(s.urlKey)).Text(s.urlKey).Time(s.time).Text(s.recordHash).
		Uint(s.fingerprint).Uint(uint64(len(s.aliases)))
	for _, alias := range s.aliases {
		e = e.Text(alias)
	}
	return e
}

func decodeSpotEntry(value []byte) (spotEntry, error) {
	d := Decode(value)
	s := spotEntry{urlKey: d.Text(), time: d.Time(), recordHash: d.Text(), fingerprint: d.Uint()}
	for count := d.Uint(); count > 0 && d.More(); count-- {
		s.aliases = append(s.aliases, d.Text())
	}
	return s, d.Err()
}

// indexKeys returns the keys, without values, by which a row is found.
func indexKeys(r *Row, entry *spotEntry) [][]byte {
	keys := make([][]byte, 0, 2+len(entry.aliases))
	if r.Digest.Sum != "" && !r.Flags.Has(Revisit) {
		keys = append(keys, appendSpot(digestPrefix(r.Digest), r.Place.Spot))
	}
	if entry.recordHash != "" {
		keys = append(keys, appendSpot(recordTable.key(entry.recordHash), r.Place.Spot))
	}
	for _, alias := range entry.aliases {
		keys = append(keys, appendSpot(aliasTable.key(terminated(alias)), r.Place.Spot))
	}
	return keys
}
