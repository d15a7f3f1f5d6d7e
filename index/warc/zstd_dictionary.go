package warc

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/klauspost/compress/zstd"
)

// A dictionary is a parsed zstd dictionary, with a pool of the decoders that have loaded it.
type dictionary struct {
	options  []zstd.DOption
	decoders sync.Pool
}

func (d *dictionary) decoder() (*zstd.Decoder, error) {
	if decoder, ok := d.decoders.Get().(*zstd.Decoder); ok {
		return decoder, nil
	}
	return newZstdDecoder(d.options...)
}

var (
	noDictionary  = &dictionary{}
	errDictionary = errors.New("the zstd dictionary is unusable")

	// dictionaries caches parsed dictionaries, so that opening a record does not read its file's
	// dictionary again. The key is the two ends of the stored dictionary, which hold its length,
	// its id and its entropy tables.
	dictionaries, _ = lru.New[string, *dictionary](16)
)

// loadDictionary returns the source's dictionary. The error wraps errDictionary, unless it is a
// read error.
func (s *source) loadDictionary() (*dictionary, error) {
	s.dictionaryOnce.Do(func() { s.dictionary, s.dictionaryErr = s.readDictionary() })
	return s.dictionary, s.dictionaryErr
}

func (s *source) readDictionary() (*dictionary, error) {
	const frameHeader, keyPart = 8, 512
	head, err := s.read(s.base, keyPart)
	if err != nil {
		return nil, err
	}
	if len(head) < frameHeader || !bytes.HasPrefix(head, []byte(dictionaryMagic)) {
		return nil, fmt.Errorf("%w: the file does not start with one", errDictionary)
	}
	size := int64(binary.LittleEndian.Uint32(head[4:]))
	if size > maxDictionary {
		return nil, fmt.Errorf("%w: %w: it is over %d MiB", errDictionary, ErrLimit, maxDictionary>>20)
	}
	start := s.base + frameHeader
	tail, err := s.read(start+max(size-keyPart, 0), min(size, keyPart))
	if err != nil {
		return nil, err
	}
	key := string(head) + string(tail)
	if known, ok := dictionaries.Get(key); ok {
		return known, nil
	}
	stored, err := s.read(start, size)
	if err != nil {
		return nil, err
	}
	parsed, err := parseDictionary(stored)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errDictionary, err)
	}
	dictionaries.Add(key, parsed)
	return parsed, nil
}

// parseDictionary parses a dictionary that is stored either raw or compressed as a zstd frame.
func parseDictionary(stored []byte) (*dictionary, error) {
	if bytes.HasPrefix(stored, []byte(zstdMagic)) {
		decoder, err := newZstdDecoder(zstd.WithDecoderMaxMemory(maxDictionary))
		if err != nil {
			return nil, err
		}
		if stored, err = decoder.DecodeAll(stored, nil); err != nil {
			return nil, err
		}
	}
	d := &dictionary{options: []zstd.DOption{zstd.WithDecoderDicts(stored)}}
	decoder, err := d.decoder()
	if err != nil {
		return nil, err
	}
	d.decoders.Put(decoder)
	return d, nil
}

// read returns the n bytes at offset, or fewer at the end of the source.
func (s *source) read(offset, n int64) ([]byte, error) {
	b := make([]byte, max(min(n, s.end-offset), 0))
	if n, err := s.r.ReadAt(b, offset); n < len(b) {
		return nil, cmp.Or(notEOF(err), errShrank)
	}
	return b, nil
}
