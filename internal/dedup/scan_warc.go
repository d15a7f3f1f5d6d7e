package dedup

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"

	"github.com/nlnwa/gowarc/v3"

	"revenant/index/warc"
	"revenant/internal/dedup/internal/database"
	"revenant/internal/dedup/internal/input"
	"revenant/internal/rows"
	"revenant/internal/source/storage"
)

// maxDamageMessages is how many of one file's damaged stretches are described.
const maxDamageMessages = 20

// scanWARC reads a file to its end before it registers it, so that the transaction is short and
// can be repeated.
func (s *scan) scanWARC(ctx context.Context, f foundFile, file storage.File) error {
	spooled, err := newSpool(f.String(), s.notify)
	if err != nil {
		return fatalError{err}
	}
	defer spooled.close()
	var damage int64
	damaged := func(p warc.Problem) {
		if !p.Lost {
			return
		}
		damage++
		if damage <= maxDamageMessages {
			s.notify(fmt.Sprintf("%s, offset %d: %s", f, p.Offset, p.Message))
		}
	}
	hashed := input.NewHashed(ctx, file, sha256.New(), s.advance)
	err = readResponses(ctx, hashed, file.Size(), spooled, damaged)
	if errors.Is(err, warc.ErrNotSeekable) {
		s.notify(f.String() + " is not compressed record by record, so its offsets are those of the uncompressed file")
		damage = 0
		err = readInflated(ctx, hashed, spooled, damaged)
	}
	if err != nil {
		return err
	}
	sum, err := hashed.Sum()
	if err != nil {
		return err
	}
	if !storage.IsRemote(f.path) {
		if now, err := storage.Stat(ctx, f.path); err != nil || now != f.stamp {
			return fmt.Errorf("%w: scan it when it is finished", input.ErrChanged)
		}
	}
	s.count(func(n *Scanned) { n.Damage += damage })
	<-f.turn
	return s.register(ctx, f, rows.Digest{Algorithm: "sha256", Sum: string(sum)}.String(), spooled)
}

// readInflated starts the spool afresh from an uncompressed copy of a file that was compressed whole.
func readInflated(ctx context.Context, file storage.File, spooled *spool, damaged func(warc.Problem)) error {
	plain, err := input.NewTemp("")
	if err != nil {
		return err
	}
	defer plain.Close()
	size, err := input.Inflate(ctx, plain, file, damaged)
	if err != nil {
		return err
	}
	spooled.reset()
	return readResponses(ctx, plain, size, spooled, damaged)
}

// readResponses spools a row for each HTTP response. Recorded digests are not trusted.
func readResponses(ctx context.Context, file io.ReaderAt, size int64, spooled *spool, damaged func(warc.Problem)) error {
	container, err := warc.NewContainer(file, size)
	if err != nil {
		return err
	}
	digest := sha1.New()
	buffer := make([]byte, 64<<10)
	var row database.Record
	read := func(r *warc.Reader) {
		row = database.Record{}
		if r.Type != "response" || warc.Get(r.Fields, gowarc.WarcSegmentNumber) != "" {
			return
		}
		message, err := r.Message()
		if err != nil || !message.HasHeader {
			return
		}
		digest.Reset()
		if _, err := io.CopyBuffer(digest, message, buffer); err == nil {
			row.URI = r.URL
			row.Date = warc.Get(r.Fields, gowarc.WarcDate)
			row.Digest = rows.Digest{Algorithm: "sha1", Sum: string(digest.Sum(nil))}.String()
		}
	}
	return container.Scan(ctx, 0, size, read, func(step warc.Step) error {
		if step.Problem != nil {
			damaged(*step.Problem)
		}
		if !step.Whole || row.Digest == "" {
			return nil
		}
		row.Offset, row.Length = step.Extent.Offset, step.Extent.Length
		return spooled.add(row)
	})
}
