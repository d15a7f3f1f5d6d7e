package api

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode"

	"revenant/index"
	"revenant/internal/spreadsheet"
	"revenant/replay/internal/admission"
	"revenant/replay/internal/incoming"
)

// A HitFormat is a way to write a list of hits. It is also the ending of such a file.
type HitFormat string

// These are the formats: CSV for spreadsheets, and one JSON object on each line.
const (
	CSV       HitFormat = "csv"
	JSONLines HitFormat = "jsonl"
)

var hitContentTypes = map[HitFormat]string{CSV: "text/csv; charset=utf-8", JSONLines: "application/x-ndjson"}

// cutShort is the last line of a list that failed. A file keeps no exit status, and some proxies hide that a
// connection broke.
const cutShort = "ERROR: this list was cut short, and lacks the remaining hits"

// Hits serves /api/hits, which is every hit of a query as a file.
func (a *API) Hits(w http.ResponseWriter, r *http.Request) {
	query, format, err := parseHitQuery(parseParameters(r.URL.RawQuery))
	if err != nil {
		a.fail(w, r, err)
		return
	}
	w.Header().Set("Content-Type", hitContentTypes[format])
	if r.Method == http.MethodHead {
		return
	}
	name := hitFileName(query.Text) + "." + string(format)
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	admission.Announce(r.Context())
	list, err := a.Archive.SearchAll(r.Context(), query)
	if err != nil {
		w.Header().Del("Content-Disposition")
		a.fail(w, r, err)
		return
	}
	defer list.Close()
	a.stream(w, r, hitContentTypes[format], func(out *bufio.Writer) error {
		written, err := WriteHits(out, list.All, format, incoming.BasePath(r))
		if err != nil && written.Hits == 0 {
			w.Header().Del("Content-Disposition")
		} else if err != nil {
			// The last line must be sent before the connection is broken.
			err = errors.Join(err, out.Flush(), http.NewResponseController(w).Flush())
		}
		return err
	})
}

func parseHitQuery(p *parameters) (index.HitQuery, HitFormat, error) {
	query := index.HitQuery{Text: p.text("q"), Collection: p.text("collection"), Snippets: index.SnippetsIfFew}
	if p.flag("snippets") {
		query.Snippets = index.AllSnippets
	} else if p.text("snippets") != "" {
		query.Snippets = index.NoSnippets
	}
	format := HitFormat(cmp.Or(strings.ToLower(p.text("format")), string(CSV)))
	if hitContentTypes[format] == "" {
		p.reject("format must be csv or jsonl, not %q", p.text("format"))
	}
	return query, format, p.check()
}

// hitFileName returns a name without an ending, made of the first words of a query.
func hitFileName(query string) string {
	const mostLetters = 60
	words := strings.FieldsFunc(query, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) })
	name := []rune(strings.Join(append([]string{"hits"}, words...), "-"))
	return string(name[:min(len(name), mostLetters)])
}

// WrittenHits counts what WriteHits wrote.
type WrittenHits struct{ Hits, Offline int }

// WriteHits writes hits as /api/hits does. If they end with an error, a last line says that the list is not
// whole. Each href starts with basePath.
func WriteHits(w io.Writer, hits iter.Seq2[index.Hit, error], format HitFormat, basePath string) (written WrittenHits, err error) {
	var out hitWriter = newJSONHits(w)
	if format == CSV {
		out = csvHits{spreadsheet.NewWriter(w, hitColumns...)}
	}
	for found, err := range hits {
		if err != nil {
			return written, errors.Join(err, out.writeError(cutShort), out.Flush())
		}
		if err := out.writeHit(newListedHit(&found, basePath)); err != nil {
			return written, err
		}
		written.Hits++
		if found.Offline {
			written.Offline++
		}
	}
	return written, out.Flush()
}

// A listedHit is a hit of /api/search, with what else it takes to sort and to cite it away from the archive.
type listedHit struct {
	hit
	Date       string `json:"date"`
	Type       string `json:"type"`
	Digest     string `json:"digest,omitempty"`
	Collection string `json:"collection,omitempty"`
	Sender     string `json:"sender,omitempty"`
}

func newListedHit(found *index.Hit, basePath string) listedHit {
	c := &found.Capture
	return listedHit{
		hit: newHit(found, basePath), Date: c.Time.UTC().Format(time.RFC3339), Type: found.Type,
		Digest: c.Digest, Collection: c.Collection, Sender: found.Sender,
	}
}

// A hitWriter writes the lines of one format.
type hitWriter interface {
	writeHit(h listedHit) error
	writeError(message string) error
	Flush() error
}

type csvHits struct{ *spreadsheet.Writer }

// hitColumns are the names of a hit's fields in JSON.
var hitColumns = strings.Fields("url timestamp title snippet href date type digest collection sender offline guessed_date date_precision")

func (c csvHits) writeHit(h listedHit) error {
	return c.Write(h.URL, h.Timestamp, h.Title, h.Snippet, h.Href, h.Date, h.Type, h.Digest, h.Collection, h.Sender,
		strconv.FormatBool(h.Offline), strconv.FormatBool(h.GuessedDate), h.DatePrecision)
}

// writeError writes a row of one cell, which a strict reader refuses.
func (c csvHits) writeError(message string) error { return c.Write(message) }

type jsonHits struct {
	*bufio.Writer
	encoder *json.Encoder
}

func newJSONHits(w io.Writer) jsonHits {
	out := bufio.NewWriter(w)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return jsonHits{out, encoder}
}

func (j jsonHits) writeHit(h listedHit) error { return j.encoder.Encode(h) }

func (j jsonHits) writeError(message string) error {
	return j.encoder.Encode(map[string]string{"error": message})
}
