package release

import (
	"bytes"
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/nlnwa/gowarc/v3"

	"revenant/index/warc"
	"revenant/internal/dedup/internal/database"
	"revenant/internal/rows"
)

// A response is an open record, read as far as its payload.
type response struct {
	*warc.Reader
	message *warc.Message
	head    []byte // the HTTP header as stored
	coding  string
}

func openResponse(file io.ReaderAt, at warc.Extent) (*response, error) {
	record, err := warc.Open(file, 0, at)
	if err != nil {
		return nil, err
	}
	r := &response{Reader: record}
	if r.message, r.head, err = record.RawMessage(); err == nil {
		r.coding, err = r.message.Coding()
	}
	if err != nil {
		return nil, errors.Join(err, record.Close())
	}
	return r, nil
}

// canReferTo reports whether r would replay the same as a revisit of the original. Replay takes the
// content coding from the original, and the content type too if r has none.
func (r *response) canReferTo(original *response) bool {
	if !r.isHTTP() || !original.isHTTP() {
		return false
	}
	wouldGainType := !hasType(r.message) && hasType(original.message)
	return r.coding == original.coding && !wouldGainType
}

func (r *response) isHTTP() bool { return r.Type == "response" && r.message.HasHeader }

func hasType(m *warc.Message) bool {
	return slices.ContainsFunc(m.Fields, func(f warc.Field) bool { return strings.EqualFold(f.Name, "Content-Type") })
}

// revisit compares a duplicate with its original. It returns the revisit record that can replace the
// duplicate, and the payload digest in that record. If there can be none, the outcome says why.
func (e *encoder) revisit(ctx context.Context, file, originalFile io.ReaderAt, c *capture) ([]byte, rows.Digest, outcome, error) {
	var none rows.Digest
	original, err := openResponse(originalFile, c.original.Extent)
	if err != nil {
		return nil, none, 0, err
	}
	defer original.Close()
	own, err := openResponse(file, c.Extent)
	if err != nil {
		return nil, none, 0, err
	}
	defer own.Close()
	if !own.canReferTo(original) {
		return nil, none, unsuitable, nil
	}

	// Readers match a revisit's digest with the one that its original records, whatever its algorithm.
	recorded := warc.Get(original.Fields, gowarc.WarcPayloadDigest)
	digest := database.ParseDigest(recorded)
	hash := sha1.New()
	payload := io.Reader(original.message)
	if digest.Sum == "" {
		payload = io.TeeReader(payload, hash)
	}
	if same, err := e.sameBytes(ctx, own.message, payload); !same {
		return nil, none, different, err
	}
	if digest.Sum == "" {
		digest = rows.Digest{Algorithm: "sha1", Sum: string(hash.Sum(nil))}
		recorded = digest.String()
	}

	e.record.Reset()
	if _, refusal := e.writer.Write(own.asRevisit(original, recorded, c.place)); refusal != nil {
		return nil, none, unsuitable, nil // The standard forbids something in its header.
	}
	return bytes.Clone(e.record.Bytes()), digest, revisited, nil
}

func (e *encoder) sameBytes(ctx context.Context, a, b io.Reader) (bool, error) {
	for ctx.Err() == nil {
		n, errA := fill(a, e.blocks[0][:])
		m, errB := fill(b, e.blocks[1][:])
		if err := errors.Join(errA, errB); err != nil || !bytes.Equal(e.blocks[0][:n], e.blocks[1][:m]) {
			return false, err
		}
		if n < len(e.blocks[0]) {
			return true, nil
		}
	}
	return false, ctx.Err()
}

// fill reads until the block is full or r ends, which is no error. io.ReadFull would return
// io.ErrUnexpectedEOF then, which could not be told from a record that is cut short.
func fill(r io.Reader, block []byte) (n int, err error) {
	for n < len(block) && err == nil {
		var more int
		more, err = r.Read(block[n:])
		n += more
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return n, err
}

// replacedFields are the WARC fields that are not copied from a response to its revisit. They either
// get new values or do not apply.
var replacedFields = []string{
	gowarc.WarcType, gowarc.WarcRecordID, gowarc.WarcDate, gowarc.WarcTargetURI, gowarc.ContentType, gowarc.ContentLength,
	gowarc.WarcBlockDigest, gowarc.WarcPayloadDigest, gowarc.WarcProfile, gowarc.WarcTruncated,
	gowarc.WarcRefersTo, gowarc.WarcRefersToTargetURI, gowarc.WarcRefersToDate,
}

// asRevisit returns the revisit record for r. It keeps r's id, by which the request and metadata records
// refer to it. A new id is derived only if r has none, or has the same one as the original.
func (r *response) asRevisit(original *response, digest string, at place) warc.Record {
	revisit := warc.Record{Type: "revisit", ID: r.ID, URL: r.URL, Date: r.Time(gowarc.WarcDate), Block: bytes.NewReader(r.head)}
	if r.ID == "" || r.ID == original.ID {
		revisit.ID = uuid.NewSHA1(uuid.NameSpaceURL, fmt.Append(nil, r.Fields, at)).URN()
	}
	for _, field := range r.Fields {
		replaced := slices.ContainsFunc(replacedFields, func(name string) bool { return strings.EqualFold(name, field.Name) })
		isBadAddress := strings.EqualFold(field.Name, gowarc.WarcIPAddress) && !strings.ContainsAny(field.Value, ".:")
		if !replaced && !isBadAddress {
			revisit.Fields = append(revisit.Fields, field)
		}
	}
	add := func(name, value string) {
		revisit.Fields = append(revisit.Fields, warc.Field{Name: name, Value: value})
	}
	add(gowarc.WarcProfile, gowarc.ProfileIdenticalPayloadDigestV1_1)
	add(gowarc.WarcPayloadDigest, digest)
	add(gowarc.WarcRefersToTargetURI, original.URL)
	add(gowarc.WarcRefersToDate, original.Time(gowarc.WarcDate).Format(time.RFC3339Nano))
	if original.ID != "" {
		add(gowarc.WarcRefersTo, "<"+original.ID+">")
	}
	return revisit
}
