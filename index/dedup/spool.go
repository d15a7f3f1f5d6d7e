package dedup

import (
	"bufio"
	"encoding/gob"
	"fmt"
	"io"
	"math"

	"revenant/index/dedup/internal/catalog"
	"revenant/index/dedup/internal/input"
)

// A spool keeps the rows of one WARC on disk until they are registered.
type spool struct {
	warc string
	note func(string)

	file           input.Temp
	buffer         *bufio.Writer
	encoder        *gob.Encoder
	count, tooLong int64
}

func newSpool(warc string, note func(string)) (*spool, error) {
	file, err := input.NewTemp("")
	if err != nil {
		return nil, err
	}
	s := &spool{warc: warc, note: note, file: file}
	s.reset()
	return s, nil
}

func (s *spool) reset() {
	s.buffer = bufio.NewWriter(io.NewOffsetWriter(s.file, 0))
	s.encoder, s.count, s.tooLong = gob.NewEncoder(s.buffer), 0, 0
}

// add keeps a row, or reports that a value does not fit its column.
func (s *spool) add(r catalog.Record) error {
	var uriFits, dateFits bool
	r.URI, uriFits = catalog.Text(r.URI, catalog.MaxURI)
	r.Date, dateFits = catalog.Text(r.Date, catalog.MaxDate)
	if uriFits && dateFits {
		s.count++
		return s.encoder.Encode(&r)
	}
	column, width := "URI", catalog.MaxURI
	if uriFits {
		column, width = "date", catalog.MaxDate
	}
	s.tooLong++
	s.note(fmt.Sprintf("%s, offset %d: the %s of the response for %.100q is too long for its column of %d characters; it gets no row, and will be released whole",
		s.warc, r.Offset, column, r.URI, width))
	return nil
}

func (s *spool) records(yield func(catalog.Record, error) bool) {
	if err := s.buffer.Flush(); err != nil {
		yield(catalog.Record{}, err)
		return
	}
	decoder := gob.NewDecoder(io.NewSectionReader(s.file, 0, math.MaxInt64))
	for range s.count {
		var r catalog.Record
		if err := decoder.Decode(&r); !yield(r, err) || err != nil {
			return
		}
	}
}

func (s *spool) close() { _ = s.file.Close() } // Nothing in it is needed any more.
