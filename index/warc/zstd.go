package warc

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/klauspost/compress/zstd"
)

// dictionaryMagic starts the skippable frame that holds a .warc.zst file's dictionary.
const dictionaryMagic = "\x5d\x2a\x4d\x18"

func isSkippableFrame(head []byte) bool {
	return len(head) >= 4 && head[0]&0xf0 == 0x50 && string(head[1:4]) == dictionaryMagic[1:]
}

// A frameDecoder decompresses one zstd frame, and takes nothing after it from the input.
type frameDecoder struct {
	frame      frame
	dictionary *dictionary
	decoder    *zstd.Decoder
}

// open starts on the next frame. For a skippable one it returns io.EOF, as for an empty frame.
func (d *frameDecoder) open(i *input) error {
	head, _ := i.in.Peek(zstd.HeaderMaxSize)
	var header zstd.Header
	if err := header.Decode(head); err != nil {
		return err
	}
	if header.Skippable {
		end := i.offset() + int64(header.HeaderSize) + int64(header.SkippableSize)
		if end > i.source.end {
			return io.ErrUnexpectedEOF
		}
		// Nothing else would show a wrong size, which could hide any number of records.
		i.seek(end)
		if next, _ := i.in.Peek(len(zstdMagic)); len(next) == len(zstdMagic) && compressionOf(next) != zstdFrame {
			return errors.New("no frame follows a skippable frame")
		}
		return io.EOF
	}
	wanted := noDictionary
	if header.DictionaryID != 0 {
		var err error
		if wanted, err = i.source.loadDictionary(); err != nil {
			if !errors.Is(err, errDictionary) {
				i.failure = err
			}
			return err
		}
	}
	if d.dictionary != wanted {
		d.release()
		decoder, err := wanted.decoder()
		if err != nil {
			return err
		}
		d.dictionary, d.decoder = wanted, decoder
	}
	d.frame = frame{in: i.in, left: header.HeaderSize, checksum: header.HasCheckSum}
	return d.decoder.Reset(&d.frame)
}

func (d *frameDecoder) Read(p []byte) (int, error) {
	n, err := d.decoder.Read(p)
	return n, zstdLimit(err)
}

func (d *frameDecoder) release() {
	if d.decoder != nil {
		_ = d.decoder.Reset(nil)
		d.dictionary.decoders.Put(d.decoder)
	}
	d.dictionary, d.decoder = nil, nil
}

// A frame passes on the stored bytes of one frame, finding its end from the block headers
// (RFC 8878, section 3.1.1.2).
type frame struct {
	in             *bufio.Reader
	left           int // until the next block header
	checksum, last bool
}

func (f *frame) Read(p []byte) (int, error) {
	if f.left == 0 {
		if f.last {
			return 0, io.EOF
		}
		b, err := f.in.Peek(3)
		if err != nil {
			return 0, notEOF(err)
		}
		header := int(b[0]) | int(b[1])<<8 | int(b[2])<<16
		f.left = len(b) + header>>3
		if repeatedByte := header>>1&3 == 1; repeatedByte {
			f.left = len(b) + 1
		}
		if f.last = header&1 == 1; f.last && f.checksum {
			f.left += 4
		}
	}
	n, err := f.in.Read(p[:min(len(p), f.left)])
	f.left -= n
	return n, notEOF(err)
}

// A dictionary keeps the decoders that have parsed it.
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

	// dictionaries spares each record the reading of its file's dictionary. The key is the two ends
	// of the stored dictionary, which hold its length, its id and its entropy tables.
	dictionaries, _ = lru.New[string, *dictionary](16)
)

// loadDictionary fails with errDictionary, unless the source could not be read.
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

// parseDictionary takes a dictionary that is raw, or itself a zstd frame.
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

// read returns up to n bytes.
func (s *source) read(offset, n int64) ([]byte, error) {
	b := make([]byte, max(min(n, s.end-offset), 0))
	if n, err := s.r.ReadAt(b, offset); n < len(b) {
		return nil, cmp.Or(notEOF(err), errShrank)
	}
	return b, nil
}
