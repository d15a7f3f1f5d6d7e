package dedup

import (
	"bufio"
	"encoding/gob"
	"fmt"
	"io"
	"math"

	"revenant/internal/dedup/internal/database"
	"revenant/internal/dedup/internal/input"
)

// A spool keeps the rows of one WARC on disk until they are registered.
type spool struct {
	warc   string
	notify func(string)

	file    input.Temp
	buffer  *bufio.Writer
	encoder *gob.Encoder
	count   int64 // rows in the file
	tooLong int64 // rows that were left out, as a value does not fit its column
}

func newSpool(warc string, notify func(string)) (*spool, error) {
	file, err := input.NewTemp("")
	if err != nil {
		return nil, err
	}
	s := &spool{warc: warc, notify: notify, file: file}
	s.reset()
	return s, nil
}

// reset empties the spool.
func (s *spool) reset() {
	s.buffer = bufio.NewWriter(io.NewOffsetWriter(s.file, 0))
	s.encoder = gob.NewEncoder(s.buffer)
	s.count, s.tooLong = 0, 0
}

// add keeps a row, or reports that a value does not fit its column.
func (s *spool) add(r database.Record) error {
	var uriFits, dateFits bool
	r.URI, uriFits = database.FitText(r.URI, database.MaxURI)
	r.Date, dateFits = database.FitText(r.Date, database.MaxDate)
	if uriFits && dateFits {
		s.count++
		return s.encoder.Encode(&r)
	}
	column, width := "URI", database.MaxURI
	if uriFits {
		column, width = "date", database.MaxDate
	}
	s.tooLong++
	s.notify(fmt.Sprintf("%s, offset %d: the %s of the response for %.100q is too long for its column of %d characters; "+
		"it gets no row, and will be released whole",
		s.warc, r.Offset, column, r.URI, width))
	return nil
}

// records yields the rows in the order in which they were added. It may be ranged over several times.
func (s *spool) records(yield func(database.Record, error) bool) {
	if err := s.buffer.Flush(); err != nil {
		yield(database.Record{}, err)
		return
	}
	decoder := gob.NewDecoder(io.NewSectionReader(s.file, 0, math.MaxInt64))
	for range s.count {
		var r database.Record
		err := decoder.Decode(&r)
		if !yield(r, err) || err != nil {
			return
		}
	}
}

func (s *spool) close() { _ = s.file.Close() } // Nothing in it is needed any more.
