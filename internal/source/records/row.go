package records

import (
	"crypto/sha1"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/nlnwa/gowarc/v3"

	"revenant/index/urlkey"
	"revenant/index/warc"
	"revenant/internal/ascii"
	"revenant/internal/mail/mailformat"
	"revenant/internal/rows"
)

// crawlerSchemes are the URI schemes under which crawlers store their own data, which are not
// pages.
var crawlerSchemes = []string{"dns", "whois", "metadata", "urn", "filedesc", "screenshot", "thumbnail", "youtube-dl"}

// IsPage reports whether a record with a URL can be a capture.
func IsPage(url string) bool {
	scheme, _, _ := strings.Cut(url, ":")
	return !slices.Contains(crawlerSchemes, strings.ToLower(scheme))
}

// IsMail reports whether a URL is one of those that mailbagit gives to the parts of a mail.
func IsMail(url string) bool {
	return ascii.HasPrefixFold(url, "mailto:") || ascii.HasPrefixFold(url, mailformat.FallbackBase) || url == mailformat.LegacyURI
}

func isFetchedForMail(record *warc.Reader) bool {
	return warc.Get(record.Fields, mailformat.FetchedField) != ""
}

// describeCapture returns the row that a record's headers give, and its unread payload. The row is nil
// if there is none, and a problem says why.
func (e *entry) describeCapture(record *warc.Reader) (*rows.Row, *warc.Message) {
	if warc.Get(record.Fields, gowarc.WarcSegmentNumber) != "" {
		e.addDamage(record, "is segmented; such records are not supported")
		return nil, nil
	}
	if e.url == "" {
		const reason = "has no target URI, and was skipped"
		if record.Type == "resource" {
			e.addNote(record, reason)
		} else {
			e.addDamage(record, reason)
		}
		return nil, nil
	}
	message, err := record.Message()
	if err != nil {
		e.addDamage(record, "cannot be read: "+err.Error())
		return nil, nil
	}
	row := &rows.Row{
		Key:      urlkey.Key(e.url),
		URL:      e.url,
		Status:   message.Status,
		MIME:     strings.Clone(message.MediaType()),
		RecordID: e.id,
	}
	if !e.readTime(row, record, message) {
		return nil, nil
	}
	if algorithm, sum := warc.ParseDigest(warc.Get(record.Fields, gowarc.WarcPayloadDigest)); sum != nil {
		row.Digest = rows.Digest{Algorithm: algorithm, Sum: string(sum)}
	}
	if row.Status/100 == 3 {
		row.Redirect = strings.Clone(warc.Get(message.Fields, "Location"))
	}
	if warc.Get(record.Fields, rows.RepositoryField) != "" {
		row.Recovery = rows.ParseRecovery(warc.Get(record.Fields, rows.FetchedField), warc.Get(record.Fields, rows.DatesField))
	}
	if IsMail(e.url) {
		row.Flags |= rows.Private
	}
	if record.Type == "revisit" {
		readReference(row, record, message)
	} else if !message.HasHeader {
		row.Status = http.StatusOK
	}
	return row, message
}

// readCapture sets the row for a response, resource or revisit record, or adds a problem that says
// why there is none.
func (e *entry) readCapture(record *warc.Reader, buffer []byte) {
	row, message := e.describeCapture(record)
	if row == nil {
		return
	}
	if err := measurePayload(row, message, buffer); err != nil {
		e.addDamage(record, "cannot be read: "+err.Error())
		return
	}
	if record.Type == "response" && !message.HasHeader && row.Place.Size == 0 {
		e.addNote(record, "is empty: the server sent nothing")
		return
	}
	if isFragment(record, message) {
		row.Flags |= rows.Fragment
	}
	e.row = row
}

// readTime sets the row's time from WARC-Date, or failing that from the HTTP Date header. It
// reports whether either was usable.
func (e *entry) readTime(row *rows.Row, record *warc.Reader, message *warc.Message) bool {
	row.Time = record.Time(gowarc.WarcDate).Truncate(time.Second)
	if isPlausible(row.Time) {
		return true
	}
	served, err := http.ParseTime(warc.Get(message.Fields, "Date"))
	if err != nil || !isPlausible(served) {
		e.addDamage(record, "has no usable date, and was skipped")
		return false
	}
	e.addNote(record, "has no usable date; that of its HTTP header was taken")
	row.Time = served.UTC()
	row.Flags |= rows.GuessedTime
	return true
}

// isPlausible reports whether a time can be written as 14 digits.
func isPlausible(t time.Time) bool { return t.Year() >= 1000 && t.Year() <= 9999 }

// readReference marks the row as a revisit, and fills in what the record says about its original.
func readReference(row *rows.Row, record *warc.Reader, message *warc.Message) {
	row.Flags |= rows.Revisit
	if strings.Contains(strings.ToLower(warc.Get(record.Fields, gowarc.WarcProfile)), "server-not-modified") {
		row.Flags |= rows.NotModified
	}
	if !message.HasHeader {
		row.MIME = ""
	}
	row.Refers.Time = record.Time(gowarc.WarcRefersToDate).Truncate(time.Second)
	if urls := record.IDs(gowarc.WarcRefersToTargetURI); len(urls) > 0 {
		row.Refers.URL = strings.Clone(urls[0])
	}
	if ids := record.IDs(gowarc.WarcRefersTo); len(ids) > 0 {
		row.Refers.RecordID = strings.Clone(ids[0])
	}
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// measurePayload sets the size, the checksum and, if the record has none, the digest.
func measurePayload(row *rows.Row, payload io.Reader, buffer []byte) error {
	var digest hash.Hash
	if row.Digest == (rows.Digest{}) && !row.Flags.Has(rows.Revisit) {
		digest = sha1.New()
	}
	for {
		n, err := payload.Read(buffer)
		row.Place.Size += int64(n)
		row.Place.CRC = crc32.Update(row.Place.CRC, castagnoli, buffer[:n])
		if digest != nil {
			digest.Write(buffer[:n])
		}
		if err == io.EOF {
			break
		}
		if err != nil {
			return err
		}
	}
	if digest != nil {
		row.Digest = rows.Digest{Algorithm: "sha1", Sum: string(digest.Sum(nil))}
	}
	return nil
}

// isFragment reports whether a payload, which must have been read, is only part of its file.
// WARC-Truncated is ignored on a revisit, since crawlers set it to say that the payload is left
// out.
func isFragment(record *warc.Reader, message *warc.Message) bool {
	if record.Type != "revisit" && (message.Unfinished() || warc.Get(record.Fields, gowarc.WarcTruncated) != "") {
		return true
	}
	if message.Status != http.StatusPartialContent {
		return false
	}
	var last, size int64
	_, err := fmt.Sscanf(warc.Get(message.Fields, "Content-Range"), "bytes 0-%d/%d", &last, &size)
	return err != nil || last+1 != size
}
