package export

import (
	"net/http"
	"strings"

	"revenant/index"
	"revenant/index/urlkey"
	"revenant/index/warc"
	"revenant/internal/period"
	"revenant/internal/source/records"
)

// Other viewers find a capture only by its exact URL. So each other spelling under which a link finds a capture
// here gets a redirect to it. A redirect, unlike a copy, also gives a page's relative links their right base.

// browserURL returns a URL as a browser asks for it, which is without a default port, among other things.
func browserURL(url string) string {
	parts := urlkey.Split(url)
	if !parts.HasServer() || strings.Contains(parts.Authority, "@") {
		return asciiURL(url)
	}
	return asciiURL(parts.Origin() + pathOf(parts) + parts.Query + parts.Fragment)
}

// placeKey names a URL at one time. A viewer keeps only one record for each.
func placeKey(url string, c *index.Capture) string { return period.Timestamp(c.Time) + " " + url }

// noteSpelling remembers the URL that a written capture was asked for by, if that is not its own.
func (w *warcWriter) noteSpelling(c *answer) error {
	// A JSONP reply calls a function that its URL names, which viewers rename only if they are not redirected.
	if !c.hasContent() && c.target() == "" || c.renamesCallback {
		return nil
	}
	own := browserURL(c.URL)
	if _, isWritten, err := w.tables.Get(placeTable + placeKey(own, &c.Capture)); !isWritten {
		return fatal(err)
	}
	return w.putSpelling(c, period.Timestamp(c.Time), own)
}

// putSpelling remembers a redirect to a written URL, from the one that a capture was asked for by.
func (w *warcWriter) putSpelling(c *answer, timestamp, written string) error {
	asked, _, _ := strings.Cut(c.asked, "#")
	asked = browserURL(urlkey.Normalize(asked))
	if asked == written {
		return nil
	}
	return fatal(w.tables.Put(spellingTable+timestamp+" "+asked, []byte(written+" "+c.aliasReason())))
}

// aliasReason says how the capture was found, if an archive that has only the exported records could not
// find it in the same way. Otherwise it is empty.
func (c *answer) aliasReason() string {
	for reason := range strings.SplitSeq(c.matched, "+") {
		switch reason {
		case "name":
			return "from the name of a recovered file"
		case "user-alias":
			return "from an alias"
		case "mirror":
			return "from the address of a mirror"
		}
	}
	return ""
}

// isAliased reports whether the user has said that the URL that was asked for stands for this capture.
func (c *answer) isAliased() bool { return strings.Contains(c.matched, "user-alias") }

// writeSpellings writes the redirects, except where a capture has the same URL and time.
func (w *warcWriter) writeSpellings() error {
	for row, err := range w.tables.Under(spellingTable) {
		if err != nil {
			return err
		}
		place := strings.TrimPrefix(row.Key, spellingTable)
		_, isTaken, err := w.tables.Get(placeTable + place)
		if err != nil {
			return err
		}
		if isTaken {
			continue
		}
		timestamp, url, _ := strings.Cut(place, " ")
		date, err := period.Parse(timestamp)
		if err != nil {
			return err
		}
		target, reason, _ := strings.Cut(string(row.Value), " ")
		redirect := index.Capture{Key: urlkey.Key(url), URL: url, Time: date.Start, Status: http.StatusFound}
		if err := w.leaveOut(&redirect, w.writeSpelling(&redirect, target, reason)); err != nil {
			return err
		}
	}
	return w.ctx.Err()
}

// writeSpelling writes one redirect. Without a reason it is marked as no capture, so that adding the export leaves it out.
func (w *warcWriter) writeSpelling(redirect *index.Capture, target, reason string) error {
	fields := []warc.Field{{Name: madeField, Value: reason}}
	if reason == "" {
		fields = []warc.Field{{Name: madeField, Value: "from the spelling of a link"}, {Name: records.SpellingField, Value: target}}
	}
	head := "HTTP/1.1 302 Found\r\nLocation: " + target + "\r\nContent-Length: 0\r\n\r\n"
	_, err := w.putRecords(listing{Capture: *redirect, isSpelling: reason == ""}, warc.Record{Type: "response", Fields: fields, Block: strings.NewReader(head)})
	return err
}
