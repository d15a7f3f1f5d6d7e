// Package corpus invents archives to measure with. Everything follows from a record's number, so
// the same files are made on every machine and any response can be checked without keeping it.
//
// It has its own WARC writer, so that Revenant is not measured only on files that it wrote itself.
package corpus

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha1"
	"encoding/base32"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/sync/errgroup"
)

// A Record is one successful response.
type Record struct {
	URL  string
	Time time.Time
	Type string
	Size int64
	Open func() io.Reader // the payload, anew at each call
}

// Timestamp is the record's time in 14 digits.
func (r Record) Timestamp() string { return r.Time.Format("20060102150405") }

func newRecord(url string, at time.Time, contentType string, payload func() []byte) Record {
	open := func() io.Reader { return bytes.NewReader(payload()) }
	return Record{URL: url, Time: at, Type: contentType, Size: -1, Open: open}
}

// A Set gives the record with each number. A small record's Size is -1, since its payload is only
// made when it is opened.
type Set func(n int) Record

// crawlStart is the time of record 0.
var crawlStart = time.Date(2009, 6, 1, 0, 0, 0, 0, time.UTC)

// WriteWARCs shares the first count records among a number of compressed WARCs in dir.
func WriteWARCs(ctx context.Context, dir string, set Set, count, files int) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range files {
		group.Go(func() error {
			path := filepath.Join(dir, fmt.Sprintf("crawl-%06d.warc.gz", i))
			return WriteWARC(ctx, path, set, i*count/files, (i+1)*count/files)
		})
	}
	return group.Wait()
}

// WriteWARC writes the records numbered from to to-1, each as a gzip member if path ends in ".gz".
func WriteWARC(ctx context.Context, path string, set Set, from, to int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, 1<<16)
	member := gzip.NewWriter(out)
	for n := from; n < to && err == nil; n++ {
		if strings.HasSuffix(path, ".gz") {
			member.Reset(out)
			err = cmp.Or(writeRecord(member, set(n)), member.Close(), ctx.Err())
		} else {
			err = cmp.Or(writeRecord(out, set(n)), ctx.Err())
		}
	}
	return cmp.Or(err, out.Flush(), file.Close())
}

func writeRecord(w io.Writer, r Record) error {
	if r.Size < 0 {
		var payload bytes.Buffer
		if _, err := io.Copy(&payload, r.Open()); err != nil {
			return err
		}
		r.Size = int64(payload.Len())
		r.Open = func() io.Reader { return bytes.NewReader(payload.Bytes()) }
	}
	digest := sha1.New()
	if _, err := io.Copy(digest, r.Open()); err != nil {
		return err
	}
	head := fmt.Sprintf("HTTP/1.1 200 OK\r\nDate: %s\r\nServer: Apache\r\n"+
		"Content-Type: %s\r\nContent-Length: %d\r\nConnection: close\r\n\r\n",
		r.Time.Format("Mon, 02 Jan 2006 15:04:05 GMT"), r.Type, r.Size)
	id := sha1.Sum([]byte(r.URL + r.Timestamp()))
	_, headErr := fmt.Fprintf(w, "WARC/1.0\r\nWARC-Type: response\r\nWARC-Record-ID: <urn:uuid:%x-%x-%x-%x-%x>\r\n"+
		"WARC-Date: %s\r\nWARC-Target-URI: %s\r\nWARC-Payload-Digest: sha1:%s\r\n"+
		"Content-Type: application/http; msgtype=response\r\nContent-Length: %d\r\n\r\n%s",
		id[:4], id[4:6], id[6:8], id[8:10], id[10:16], r.Time.Format(time.RFC3339), r.URL,
		base32.StdEncoding.EncodeToString(digest.Sum(nil)), int64(len(head))+r.Size, head)
	_, bodyErr := io.Copy(w, r.Open())
	_, endErr := io.WriteString(w, "\r\n\r\n")
	return cmp.Or(headErr, bodyErr, endErr)
}
