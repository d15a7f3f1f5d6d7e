package warc

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nlnwa/gowarc/v3"
)

// What Verify finds in a record that can be read.
var (
	ErrDigest        = errors.New("a digest does not match")
	ErrNonconforming = errors.New("the header breaks the WARC standard")
)

// Verify reads an unread record to its end. The error wraps ErrDigest if the block or the
// payload is not what was recorded, or else ErrNonconforming if only the header is at fault.
func (r *Reader) Verify() error {
	a, err := r.audit()
	if err != nil {
		return err
	}
	if r.stream.skip(noLimit); r.stream.failure != nil || r.stream.damaged() {
		return r.stream.shortfall()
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

// validateHeader has gowarc judge the fields, once the dialects that are read without loss
// have been put in the standard's form.
func (r *Reader) validateHeader() error {
	version := gowarc.V1_0
	if r.version == gowarc.V1_1.String() {
		version = gowarc.V1_1
	}
	builder := newBuilder(r.Type, gowarc.WithVersion(version), gowarc.WithSkipParseBlock())
	defer builder.Close()
	var faults []string
	if r.ID == "" {
		faults = append(faults, "no "+gowarc.WarcRecordID)
		builder.AddWarcHeader(gowarc.WarcRecordID, "<urn:absent>")
	}
	for _, field := range r.Fields {
		switch {
		case field.is(gowarc.WarcType), field.is(gowarc.ContentLength):
			continue
		case field.is(gowarc.WarcBlockDigest), field.is(gowarc.WarcPayloadDigest):
			if _, sum := ParseDigest(field.Value); sum == nil {
				faults = append(faults, fmt.Sprintf("%s %.100q cannot be checked", field.Name, field.Value))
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
	for _, fault := range append(warnings, err) {
		if fault != nil {
			faults = append(faults, fault.Error())
		}
	}
	if len(faults) > 0 {
		return fmt.Errorf("%w: %s", ErrNonconforming, strings.Join(faults, "; "))
	}
	return nil
}
