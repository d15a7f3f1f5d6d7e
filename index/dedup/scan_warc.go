package dedup

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"

	"github.com/nlnwa/gowarc/v3"

	"revenant/index/dedup/internal/catalog"
	"revenant/index/dedup/internal/input"
	"revenant/index/internal/captures"
	"revenant/index/internal/storage"
	"revenant/index/warc"
)

// maxDamageNotes is how many of one file's damaged stretches are described.
const maxDamageNotes = 20

// takeWARC reads a file to its end before it registers it, so that the transaction is short and
// can be repeated.
func (s *scan) takeWARC(ctx context.Context, f found, file storage.File) error {
	rows, err := newSpool(f.path, s.note)
	if err != nil {
		return fatal{err}
	}
	defer rows.close()
	var damage int64
	damaged := func(p warc.Problem) {
		if !p.Lost {
			return
		}
		if damage++; damage <= maxDamageNotes {
			s.note(fmt.Sprintf("%s, offset %d: %s", f.path, p.Offset, p.Message))
		}
	}
	hashed := input.NewHashed(ctx, file, sha256.New(), s.advance)
	err = readResponses(ctx, hashed, file.Size(), rows, damaged)
	if errors.Is(err, warc.ErrNotSeekable) {
		s.note(f.path + " is not compressed record by record, so its offsets are those of the uncompressed file")
		damage = 0
		err = readInflated(ctx, hashed, rows, damaged)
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
	return s.register(ctx, f, captures.Digest{Algorithm: "sha256", Sum: string(sum)}.String(), rows)
}

func readInflated(ctx context.Context, file storage.File, rows *spool, damaged func(warc.Problem)) error {
	plain, err := input.NewTemp("")
	if err != nil {
		return err
	}
	defer plain.Close()
	size, err := input.Inflate(ctx, plain, file, damaged)
	if err != nil {
		return err
	}
	rows.reset()
	return readResponses(ctx, plain, size, rows, damaged)
}

// readResponses spools a row for each HTTP response. Recorded digests are not trusted.
func readResponses(ctx context.Context, file io.ReaderAt, size int64, rows *spool, damaged func(warc.Problem)) error {
	container, err := warc.NewContainer(file, size)
	if err != nil {
		return err
	}
	digest, buffer := sha1.New(), make([]byte, 64<<10)
	var row catalog.Record
	read := func(r *warc.Reader) {
		if row = (catalog.Record{}); r.Type != "response" || warc.Get(r.Fields, gowarc.WarcSegmentNumber) != "" {
			return
		}
		message, err := r.Message()
		if err != nil || !message.HasHeader {
			return
		}
		digest.Reset()
		if _, err := io.CopyBuffer(digest, message, buffer); err == nil {
			row.URI, row.Date = r.URL, warc.Get(r.Fields, gowarc.WarcDate)
			row.Digest = captures.Digest{Algorithm: "sha1", Sum: string(digest.Sum(nil))}.String()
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
		return rows.add(row)
	})
}
