package testkit

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha1"
	"encoding/base32"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"revenant/internal/period"
)

// A Record describes a WARC record for a test. With only a URL and a body it is a 200
// text/html response of 2005-06-01. Nothing is validated, so that a test can write malformed records.
type Record struct {
	URL    string
	Date   string   // in any form that period.Parse reads
	Type   string   // "response", "revisit", "resource", "request", "metadata"...
	ID     string   // without brackets; by default derived from the record and its position
	Status int      // of a response or revisit
	Method string   // of a request; GET by default
	Header []string // HTTP header lines. A resource takes its type from them.
	Body   string   // the payload; a revisit records only its digest
	Fields []string // WARC header lines. Each replaces the default of its name; "Name:" removes it.
	Block  string   // replaces the whole block
	Empty  bool     // leaves the block empty, as some crawlers do in revisits
}

// WriteWARC writes records to path, making its folder, and returns path.
// They are gzipped one by one if the name ends in ".gz".
func WriteWARC(tb testing.TB, path string, records ...Record) string {
	tb.Helper()
	var file []byte
	for i, record := range records {
		if record.ID == "" {
			record.ID = derivedID(filepath.Base(path), i, record)
		}
		stored := record.Bytes(tb)
		if strings.HasSuffix(path, ".gz") {
			stored = Gzip(stored)
		}
		file = append(file, stored...)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		tb.Fatal(err)
	}
	if err := os.WriteFile(path, file, 0o644); err != nil {
		tb.Fatal(err)
	}
	return path
}

// Gzip returns data as one gzip member.
func Gzip(data []byte) []byte {
	var member bytes.Buffer
	w, _ := gzip.NewWriterLevel(&member, gzip.BestSpeed)
	_, _ = w.Write(data) // Writing to a buffer cannot fail.
	_ = w.Close()
	return member.Bytes()
}

// Digest returns the labelled SHA-1 of a payload, as WARC headers write it.
func Digest(payload string) string {
	sum := sha1.Sum([]byte(payload))
	return "sha1:" + base32.StdEncoding.EncodeToString(sum[:])
}

// Bytes returns the record uncompressed, with its closing blank lines.
func (r Record) Bytes(tb testing.TB) []byte {
	tb.Helper()
	date, err := period.Parse(cmp.Or(r.Date, "2005-06-01"))
	if err != nil {
		tb.Fatal(err)
	}
	r.Type = cmp.Or(r.Type, "response")
	contentType, block := r.block()
	fields := []string{
		"WARC-Type: " + r.Type,
		"WARC-Record-ID: <" + cmp.Or(r.ID, derivedID("", 0, r)) + ">",
		"WARC-Date: " + date.Start.UTC().Format("2006-01-02T15:04:05Z"),
		"WARC-Target-URI: " + r.URL,
		"Content-Type: " + contentType,
		fmt.Sprint("Content-Length: ", len(block)),
	}
	if r.Block == "" {
		fields = append(fields, "WARC-Payload-Digest: "+Digest(r.Body))
	}
	if r.Type == "revisit" {
		fields = append(fields, "WARC-Profile: http://netpreserve.org/warc/1.1/revisit/identical-payload-digest")
	}
	return []byte("WARC/1.1\r\n" + headerLines(fields, r.Fields) + block + "\r\n\r\n")
}

func (r Record) block() (contentType, block string) {
	switch r.Type {
	case "response", "revisit":
		status := cmp.Or(r.Status, http.StatusOK)
		contentType = "application/http; msgtype=response"
		block = fmt.Sprintf("HTTP/1.1 %d %s\r\n", status, http.StatusText(status)) +
			headerLines([]string{"Content-Type: text/html"}, r.Header)
	case "request":
		contentType = "application/http; msgtype=request"
		block = cmp.Or(r.Method, http.MethodGet) + " " + r.URL + " HTTP/1.1\r\n" + headerLines(nil, r.Header)
	default:
		contentType = "text/html"
		for _, line := range r.Header {
			if sameName(line, "Content-Type:") {
				contentType = strings.TrimSpace(line[len("Content-Type:"):])
			}
		}
	}
	if r.Empty {
		return contentType, ""
	}
	if r.Type != "revisit" {
		block += r.Body
	}
	return contentType, cmp.Or(r.Block, block)
}

// headerLines returns a header with its closing blank line. The given lines follow the defaults, and
// replace those of the same name. A given line with no value only removes the default.
func headerLines(defaults, given []string) string {
	var header strings.Builder
	for _, line := range defaults {
		if !slices.ContainsFunc(given, func(other string) bool { return sameName(line, other) }) {
			header.WriteString(line + "\r\n")
		}
	}
	for _, line := range given {
		if _, value, named := strings.Cut(line, ":"); !named || value != "" {
			header.WriteString(line + "\r\n")
		}
	}
	return header.String() + "\r\n"
}

func sameName(a, b string) bool {
	a, _, _ = strings.Cut(a, ":")
	b, _, named := strings.Cut(b, ":")
	return named && strings.EqualFold(a, b)
}

// derivedID returns a record id that is the same in every run, and differs from record to record.
func derivedID(file string, position int, r Record) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, fmt.Append(nil, file, position, r)).URN()
}
