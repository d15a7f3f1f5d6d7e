package index

import (
	"encoding/base64"
	"time"

	"revenant/index/internal/captures"
)

// A Capture is one URL as it was at one time.
type Capture struct {
	Key      string // the URL's sort key; that of a POST includes the request body
	URL      string
	Time     time.Time
	Status   int    // 0 for a revisit that has no HTTP header of its own
	MIME     string // media type in lower case, without parameters; may be empty
	Digest   string // of the payload: "sha1:" and base32, or another label and hex
	Redirect string // the Location header as archived, for a 3xx status
	Message  string // the id of the mail that it is part of, if any

	Collection string // empty if the source is in none
	Source     string // absolute path of the file or folder that the capture came from
	Filename   string // the WARC's base name, or the file's path inside its folder or bundle
	Offset     int64  // of the record in Filename
	Length     int64  // of the record as stored
	Size       int64  // of the payload in its content coding; 0 for a revisit

	Revisit     bool // the payload is that of another capture
	Fragment    bool // only part of the file was captured
	GuessedTime bool // Time comes from a file's date
	Recovered   bool // a file that a tool saved, which may hold a web archive's additions
	Private     bool // for the archive's owner only
	NotGET      bool // the answer to a POST or a similar request

	row captures.Row
}

// Cursor returns a value for Query.After. It is opaque, safe in a URL, and unique to the capture.
func (c *Capture) Cursor() string {
	return base64.RawURLEncoding.EncodeToString([]byte(c.row.Position()))
}

// capture describes a row, and reports whether its source is visible.
func (a *Archive) capture(row *captures.Row) (Capture, bool) {
	source, found := a.store.Source(row.Place.Source)
	if !found || !source.Visible() {
		return Capture{}, false
	}
	c := Capture{
		Key: row.Key, URL: row.URL, Time: row.Time, Status: row.Status, MIME: row.MIME,
		Digest: row.Digest.String(), Redirect: row.Redirect, Message: row.Message,
		Collection: source.Collection, Source: source.Path, Filename: row.Place.Name,
		Length: row.Place.Length, Size: row.Place.Size,
		Revisit:     row.Flags.Has(captures.Revisit),
		Fragment:    row.Flags.Has(captures.Fragment),
		GuessedTime: row.Flags.Has(captures.GuessedTime),
		Recovered:   row.Flags.Has(captures.Recovered),
		Private:     row.Flags.Has(captures.Private),
		NotGET:      row.Flags.Has(captures.NotGET),
		row:         *row,
	}
	if c.Filename == "" {
		c.Filename = baseName(source.Path)
	}
	if row.Place.Form == captures.Record {
		c.Offset = row.Place.Offset - row.Place.Base
	}
	return c, true
}
