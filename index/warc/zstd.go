package warc

import (
	"bufio"
	"errors"
	"io"

	"github.com/klauspost/compress/zstd"
)

// dictionaryMagic starts the skippable frame that holds a .warc.zst file's dictionary.
const dictionaryMagic = "\x5d\x2a\x4d\x18"

func isSkippableFrame(head []byte) bool {
	return len(head) >= 4 && head[0]&0xf0 == 0x50 && string(head[1:4]) == dictionaryMagic[1:]
}

// A frameDecoder decompresses one zstd frame, without consuming any input beyond it.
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
		// A skippable frame has no checksum, and a wrong size could hide any number of records.
		// So check that another frame follows it.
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
	left           int // the bytes before the next block header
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
		f.last = header&1 == 1
		if f.last && f.checksum {
			f.left += 4
		}
	}
	n, err := f.in.Read(p[:min(len(p), f.left)])
	f.left -= n
	return n, notEOF(err)
}
