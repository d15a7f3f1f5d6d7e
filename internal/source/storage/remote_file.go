package storage

import (
	"context"
	"errors"
	"io"
	"math"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	remoteBlock = 256 << 10
	// sequentialBlocks is how many blocks are cached of a file that is read from end to end. Many
	// are needed, since the cores that scan the file work on different parts of it.
	sequentialBlocks = 192
)

// OpenSequential opens a path or URL that will be read mostly in order, from an offset to its end. A
// remote file is fetched with one request, which is resumed if the connection breaks.
func OpenSequential(ctx context.Context, location string, from int64) (File, Stamp, error) {
	if IsRemote(location) {
		return openRemote(ctx, location, from-from%remoteBlock, math.MaxInt64, sequentialBlocks)
	}
	return openRegular(location)
}

// OpenRange opens a path or URL in order to read mainly the given range, in order. For a remote
// file the range takes one request, and each read outside it takes another.
func OpenRange(ctx context.Context, location string, offset, length int64) (File, Stamp, error) {
	if IsRemote(location) {
		return openRemote(ctx, location, offset, offset+max(1, length), 2)
	}
	return openRegular(location)
}

// Stat returns the stamp of a path or URL.
func Stat(ctx context.Context, location string) (Stamp, error) {
	if !IsRemote(location) {
		info, err := statRegular(location)
		if err != nil {
			return Stamp{}, err
		}
		return StampOf(info), nil
	}
	file, stamp, err := OpenRange(ctx, location, 0, 1)
	if err != nil {
		return stamp, err
	}
	return stamp, file.Close()
}

func openRegular(path string) (File, Stamp, error) {
	if _, err := statRegular(path); err != nil {
		return nil, Stamp{}, err
	}
	file, info, err := openLocal(path)
	if err != nil {
		return nil, Stamp{}, err
	}
	return file, StampOf(info), nil
}

// A remoteFile reads the span [start, end) in blocks, through a stream that only moves forward.
type remoteFile struct {
	ctx        context.Context
	location   string
	stamp      Stamp
	start, end int64
	keep       int64         // how many blocks to cache
	timeout    time.Duration // how long the server may stay silent

	lock   sync.Mutex
	stream *stream
	blocks map[int64][]byte // the first block, and those just behind the stream
}

// A stream is an open request.
type stream struct {
	reply
	next    int64 // the offset of its next byte
	cancel  context.CancelFunc
	timeout time.Duration
}

func openRemote(ctx context.Context, location string, start, end, keep int64) (File, Stamp, error) {
	f := &remoteFile{
		ctx:      ctx,
		location: location,
		start:    start,
		end:      end,
		keep:     keep,
		timeout:  stallTimeout,
		blocks:   map[int64][]byte{},
	}
	if failure, down := outages.Get(serverOf(location)); down && time.Since(failure.at) < outageMemory {
		return nil, Stamp{}, fetchError(location, failure.cause)
	}
	first, err := withRetries(ctx, location, func() (*stream, error) { return f.request(start, end) })
	if err != nil {
		rememberOutage(ctx, location, err)
		return nil, Stamp{}, err
	}
	f.stream = first
	f.stamp = first.stamp
	f.end = min(end, first.stamp.Size)
	return f, f.stamp, nil
}

func (f *remoteFile) Size() int64 { return f.stamp.Size }

func (f *remoteFile) Close() error {
	f.lock.Lock()
	defer f.lock.Unlock()
	f.stream.close()
	f.stream = nil
	f.blocks = map[int64][]byte{}
	return nil
}

func (f *remoteFile) ReadAt(p []byte, offset int64) (n int, err error) {
	f.lock.Lock()
	defer f.lock.Unlock()
	for n < len(p) {
		at := offset + int64(n)
		if at >= f.stamp.Size {
			return n, io.EOF
		}
		part, err := f.bytesAt(at, int64(len(p)-n))
		if err != nil {
			return n, err
		}
		n += copy(p[n:], part)
	}
	return n, nil
}

// bytesAt returns one or more bytes that start at an offset. Bytes outside the span or behind the
// stream are fetched by a separate request, of at most wanted bytes.
func (f *remoteFile) bytesAt(at, wanted int64) ([]byte, error) {
	number, within := (at-f.start)/remoteBlock, (at-f.start)%remoteBlock
	inSpan := at >= f.start && at < f.end
	if block := f.blocks[number]; inSpan && block != nil {
		return block[within:], nil
	}
	if !inSpan || f.stream != nil && at < f.stream.next {
		var separate *stream
		return f.download(&separate, at, min(wanted, f.stamp.Size-at), min(at+wanted, f.stamp.Size))
	}
	if f.stream != nil && at-f.stream.next > f.keep*remoteBlock {
		f.stream.close()
		f.stream = nil
	}
	from := at - within
	if f.stream != nil {
		from = f.stream.next
	}
	for ; from <= at; from += remoteBlock {
		block, err := f.download(&f.stream, from, min(remoteBlock, f.end-from), f.end)
		if err != nil {
			return nil, err
		}
		f.remember((from-f.start)/remoteBlock, block)
	}
	return f.blocks[number][within:], nil
}

// remember caches a block, and drops those that are far from it. The first block is always kept.
func (f *remoteFile) remember(number int64, block []byte) {
	for other := range f.blocks {
		if other != 0 && (other <= number-f.keep || other > number+f.keep) {
			delete(f.blocks, other)
		}
	}
	f.blocks[number] = block
}

// download reads length bytes at from out of the stream *s. If *s is nil or breaks, it makes a new
// request for the bytes up to end. It closes the stream on reaching end. Only attempts that bring
// no bytes count towards giving up.
func (f *remoteFile) download(s **stream, from, length, end int64) ([]byte, error) {
	block := make([]byte, length)
	for filled := 0; filled < len(block); {
		n, err := withRetries(f.ctx, f.location, func() (n int, err error) {
			if *s == nil {
				if *s, err = f.request(from+int64(filled), end); err != nil {
					return 0, err
				}
			}
			n, err = (*s).fill(block[filled:])
			if err != nil || (*s).next == end {
				(*s).close()
				*s = nil
			}
			if n > 0 {
				return n, nil
			}
			return 0, err
		})
		if err != nil {
			return nil, err
		}
		filled += n
	}
	return block, nil
}

// request opens a stream for the bytes [from, to). It fails with ErrChanged if the file is no
// longer the one that was opened.
func (f *remoteFile) request(from, to int64) (*stream, error) {
	ctx, cancel := context.WithCancel(f.ctx)
	s := &stream{next: from, cancel: cancel, timeout: f.timeout}
	err := s.withTimeout(func() (err error) {
		s.reply, err = fetch(ctx, f.location, from, to)
		return err
	})
	if err != nil {
		cancel()
		return nil, err
	}
	if f.stamp != (Stamp{}) && s.stamp != f.stamp {
		s.close()
		return nil, backoff.Permanent(ErrChanged)
	}
	return s, nil
}

// withTimeout runs step, and cancels the stream if that takes too long. It then returns errStalled,
// so that the cancellation is not mistaken for an interruption by the user.
func (s *stream) withTimeout(step func() error) error {
	stalled := time.AfterFunc(s.timeout, s.cancel)
	err := step()
	if !stalled.Stop() && err != nil {
		return errStalled
	}
	return err
}

func (s *stream) fill(p []byte) (n int, err error) {
	err = s.withTimeout(func() (err error) {
		n, err = io.ReadFull(s.body, p)
		return err
	})
	s.next += int64(n)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		// Callers would mistake either error for the end of the file.
		err = errors.New("the connection broke off")
	}
	return n, err
}

func (s *stream) close() {
	if s != nil {
		_ = s.body.Close() // It was only read.
		s.cancel()
	}
}
