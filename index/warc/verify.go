package warc

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nlnwa/gowarc/v3"
)

// Reader.Verify wraps these errors when a record can be read but is not right.
var (
	ErrDigest        = errors.New("a digest does not match")
	ErrNonconforming = errors.New("the header breaks the WARC standard")
)

// Verify reads the record, which must be unread, to its end. The error wraps ErrDigest if the block
// or the payload does not match its digest, or ErrNonconforming if only the header is wrong.
func (r *Reader) Verify() error {
	a, err := r.checkBlock()
	if err != nil {
		return err
	}
	r.stream.skip(noLimit)
	if r.stream.failure != nil || r.stream.damaged() {
		return r.stream.shortReadError()
	}
	if err := a.payload.mismatch(); err != nil {
		return fmt.Errorf("%w: payload: %w", ErrDigest, err)
	}
	if err := a.block.mismatch(); err != nil {
		return fmt.Errorf("%w: block: %w", ErrDigest, err)
	}
	if r.version == "" {
		return nil
	}
	return r.validateHeader()
}

// validateHeader has gowarc validate the fields. Harmless variations, such as brackets around a
// URI, are first rewritten in the standard's form.
func (r *Reader) validateHeader() error {
	version := gowarc.V1_0
	if r.version == gowarc.V1_1.String() {
		version = gowarc.V1_1
	}
	builder := newBuilder(r.Type, gowarc.WithVersion(version), gowarc.WithSkipParseBlock())
	defer builder.Close()
	var violations []string
	if r.ID == "" {
		violations = append(violations, "no "+gowarc.WarcRecordID)
		builder.AddWarcHeader(gowarc.WarcRecordID, "<urn:absent>")
	}
	for _, field := range r.Fields {
		switch {
		case field.is(gowarc.WarcType), field.is(gowarc.ContentLength):
			continue
		case field.is(gowarc.WarcBlockDigest), field.is(gowarc.WarcPayloadDigest):
			if _, sum := ParseDigest(field.Value); sum == nil {
				violations = append(violations, fmt.Sprintf("%s %.100q cannot be checked", field.Name, field.Value))
			}
			continue
		case field.is(gowarc.WarcTargetURI), field.is(gowarc.WarcRefersToTargetURI), field.is(gowarc.WarcProfile):
			field.Value = unbracket(field.Value)
		case field.is(gowarc.WarcDate), field.is(gowarc.WarcRefersToDate):
			if date := r.Time(field.Name); !date.IsZero() {
				field.Value = date.Format(time.RFC3339)
			}
		}
		builder.AddWarcHeader(field.Name, field.Value)
	}
	_, warnings, err := builder.Build()
	for _, violation := range append(warnings, err) {
		if violation != nil {
			violations = append(violations, violation.Error())
		}
	}
	if len(violations) > 0 {
		return fmt.Errorf("%w: %s", ErrNonconforming, strings.Join(violations, "; "))
	}
	return nil
}
