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

	"revenant/index/dedup/internal/catalog"
	"revenant/index/internal/captures"
	"revenant/index/warc"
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

// canBorrow reports whether r would replay the same with the original's payload. Replay takes the
// content coding from the original, and its type too if r has none.
func (r *response) canBorrow(original *response) bool {
	return r.Type == "response" && original.Type == "response" && r.message.HasHeader && original.message.HasHeader &&
		r.coding == original.coding && (hasType(r.message) || !hasType(original.message))
}

func hasType(m *warc.Message) bool {
	return slices.ContainsFunc(m.Fields, func(f warc.Field) bool { return strings.EqualFold(f.Name, "Content-Type") })
}

// revisit compares a duplicate with its original, and returns the revisit record that can stand
// for it and the digest in that. Without one, the fate says why.
func (e *encoder) revisit(ctx context.Context, file, lending io.ReaderAt, c *capture) ([]byte, captures.Digest, fate, error) {
	var none captures.Digest
	original, err := openResponse(lending, c.original.Extent)
	if err != nil {
		return nil, none, 0, err
	}
	defer original.Close()
	own, err := openResponse(file, c.Extent)
	if err != nil {
		return nil, none, 0, err
	}
	defer own.Close()
	if !own.canBorrow(original) {
		return nil, none, unsuitable, nil
	}

	// Readers match a revisit's digest with the one that its original records, whatever its algorithm.
	recorded := warc.Get(original.Fields, gowarc.WarcPayloadDigest)
	digest, hash := catalog.ParseDigest(recorded), sha1.New()
	payload := io.Reader(original.message)
	if digest.Sum == "" {
		payload = io.TeeReader(payload, hash)
	}
	if same, err := e.sameBytes(ctx, own.message, payload); !same {
		return nil, none, different, err
	}
	if digest.Sum == "" {
		digest = captures.Digest{Algorithm: "sha1", Sum: string(hash.Sum(nil))}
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

// fill is io.ReadFull, except that it does not make the end look like a record that is cut short.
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

// replacedFields are those of a response that its revisit has anew, or must not have.
var replacedFields = []string{
	gowarc.WarcType, gowarc.WarcRecordID, gowarc.WarcDate, gowarc.WarcTargetURI, gowarc.ContentType, gowarc.ContentLength,
	gowarc.WarcBlockDigest, gowarc.WarcPayloadDigest, gowarc.WarcProfile, gowarc.WarcTruncated,
	gowarc.WarcRefersTo, gowarc.WarcRefersToTargetURI, gowarc.WarcRefersToDate,
}

// asRevisit keeps the record's id, by which its request and metadata name it, unless it has none
// or is the original's second copy.
func (r *response) asRevisit(original *response, digest string, at place) warc.Record {
	revisit := warc.Record{Type: "revisit", ID: r.ID, URL: r.URL, Date: r.Time(gowarc.WarcDate), Block: bytes.NewReader(r.head)}
	if r.ID == "" || r.ID == original.ID {
		revisit.ID = uuid.NewSHA1(uuid.NameSpaceURL, fmt.Append(nil, r.Fields, at)).URN()
	}
	for _, field := range r.Fields {
		replaced := slices.ContainsFunc(replacedFields, func(name string) bool { return strings.EqualFold(name, field.Name) })
		if noAddress := strings.EqualFold(field.Name, gowarc.WarcIPAddress) && !strings.ContainsAny(field.Value, ".:"); !replaced && !noAddress {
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
