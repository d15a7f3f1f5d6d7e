package repo

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"revenant/index/warc"
	"revenant/internal/period"
)

const pageSize = 10_000

// A Query asks for the copies of a URL, or of all that start with it.
type Query struct {
	URL    string
	Prefix bool // a repository that is asked by TimeMap ignores this
	Dates  period.Period
}

// List gives emit one page of a listing, and returns the cursor of the next, or "" after the
// last. The first cursor is "". A copy may come twice, and may lie outside the query.
func (c *Client) List(ctx context.Context, q Query, cursor string, emit func(Copy) error) (next string, err error) {
	if c.TimeMap {
		return c.listTimeMap(ctx, q.URL, cursor, emit)
	}
	values := url.Values{
		"url": {q.URL}, "matchType": {"exact"}, "output": {"json"},
		"limit": {strconv.Itoa(pageSize)}, "showResumeKey": {"true"},
	}
	if q.Prefix {
		values.Set("matchType", "prefix")
	}
	if !q.Dates.Start.IsZero() {
		values.Set("from", period.Timestamp(q.Dates.Start))
	}
	if !q.Dates.End.IsZero() {
		values.Set("to", period.Timestamp(q.Dates.End.Add(-time.Second)))
	}
	if cursor != "" {
		values.Set("resumeKey", cursor)
	}
	address := c.address + "/cdx/search/cdx?" + values.Encode()
	err = c.get(ctx, address, q.URL, listingHandler('[', func(body *bufio.Reader) (err error) {
		next, err = c.readCDX(body, emit)
		return err
	}))
	if errors.Is(err, errNotFound) {
		err = failuref(Absent, "it has no /cdx/search/cdx (404)")
	}
	return next, err
}

// listingHandler returns a handler that passes a listing to parse. A body that is neither empty nor
// starts with the opening byte is taken for an error page.
func listingHandler(opening byte, parse func(*bufio.Reader) error) responseHandler {
	return func(r *http.Response) error {
		decoded, err := warc.Decode(r.Body, r.Header.Get("Content-Encoding"))
		if err != nil {
			return unreadable(err)
		}
		defer decoded.Close()
		body := bufio.NewReaderSize(decoded, 16<<10)
		start, err := body.Peek(body.Size())
		if err != nil && !errors.Is(err, io.EOF) {
			return unreadable(err)
		}
		text := bytes.TrimLeft(start, "\ufeff \t\r\n")
		if len(text) == 0 {
			return nil
		}
		if text[0] != opening || strings.HasPrefix(http.DetectContentType(text), "text/html") {
			return archiveFailure(r, start)
		}
		_, _ = body.Discard(len(start) - len(text)) // These bytes are buffered, so it cannot fail.
		return parse(body)
	}
}

func unreadable(err error) *Failure { return failuref(Failed, "its listing cannot be read: %v", err) }

// readCDX reads an array of rows: the names of the fields, the captures, and after an empty row
// the key to resume from.
func (c *Client) readCDX(body io.Reader, emit func(Copy) error) (resumeKey string, err error) {
	rows := json.NewDecoder(body)
	if _, err := rows.Token(); err != nil {
		return "", unreadable(err)
	}
	var names []string
	for ended := false; rows.More(); {
		var row []string
		if err := rows.Decode(&row); err != nil {
			return "", unreadable(err)
		}
		switch {
		case len(row) == 0:
			ended = true
		case ended:
			resumeKey = row[0]
		case names == nil:
			names = row
			if !slices.Contains(names, "original") || !slices.Contains(names, "timestamp") {
				return "", failuref(Absent, "its listing lacks the fields original and timestamp")
			}
		default:
			if err := c.emitRow(names, row, emit); err != nil {
				return "", err
			}
		}
	}
	if _, err := rows.Token(); err != nil {
		return "", unreadable(err)
	}
	return resumeKey, nil
}

func (c *Client) emitRow(names, row []string, emit func(Copy) error) error {
	field := func(name string) string {
		if i := slices.Index(names, name); i >= 0 && i < len(row) && row[i] != "-" {
			return row[i]
		}
		return ""
	}
	date, err := period.Parse(field("timestamp"))
	if err != nil || field("original") == "" {
		c.options.Notify("Note: " + c.Name + " lists a row without a URL or a date: " + strings.Join(row, " "))
		return nil
	}
	found := Copy{
		Repository: c.Name,
		URL:        cleanURL(field("original")),
		Time:       date.Start,
		MIME:       strings.ToLower(field("mimetype")),
		Digest:     field("digest"),
	}
	found.Status, _ = strconv.Atoi(field("statuscode")) // A revisit is listed without a status.
	if found.MIME == "warc/revisit" || found.MIME == "unk" {
		found.MIME = ""
	}
	return emit(found)
}
