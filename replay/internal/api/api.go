// Package api serves the archive to programs: the CDX API in two dialects, Memento TimeMaps, and
// JSON for status, search and mail.
package api

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"revenant/index"
	"revenant/index/period"
	"revenant/replay/internal/address"
)

// An API answers for one archive.
type API struct {
	Archive *index.Archive
	Public  bool // leave out private captures and the names of files
	Log     *slog.Logger
}

// A usageError is the client's mistake.
type usageError struct{ error }

func badRequest(format string, arguments ...any) error {
	return usageError{fmt.Errorf(format, arguments...)}
}

// fail answers with the cause of a client's mistake, and logs any other error.
func (a *API) fail(w http.ResponseWriter, r *http.Request, err error) {
	status, message := http.StatusBadRequest, err.Error()
	if !errors.As(err, &usageError{}) && !errors.Is(err, index.ErrBadCursor) {
		if r.Context().Err() == nil {
			a.Log.Error("cannot read the index", "request", r.RequestURI, "error", err)
		}
		status, message = http.StatusInternalServerError, "the index cannot be read; the server's log has the cause"
	}
	writeJSON(w, status, map[string]string{"error": message})
}

func writeJSON[T any](w http.ResponseWriter, status int, value T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // fails only when the client has gone
}

var buffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 16<<10) }}

// stream sends what write writes. An error gets a status if nothing has been sent yet, and else
// breaks the connection, so that a part is never taken for the whole.
func (a *API) stream(w http.ResponseWriter, r *http.Request, contentType string, write func(*bufio.Writer) error) {
	w.Header().Set("Content-Type", contentType)
	sent := &notingWriter{Writer: w}
	out := buffers.Get().(*bufio.Writer)
	out.Reset(sent)
	defer buffers.Put(out)
	defer out.Reset(nil)
	switch err := write(out); {
	case err == nil:
		if !sent.written {
			w.Header().Set("Content-Length", strconv.Itoa(out.Buffered()))
		}
		_ = out.Flush() // fails only when the client has gone
	case !sent.written:
		a.fail(w, r, err)
	default:
		if r.Context().Err() == nil {
			a.Log.Error("a listing was cut short", "request", r.RequestURI, "error", err)
		}
		panic(http.ErrAbortHandler)
	}
}

type notingWriter struct {
	io.Writer
	written bool
}

func (w *notingWriter) Write(p []byte) (int, error) {
	w.written = true
	return w.Writer.Write(p)
}

// Status serves /api/status.
func (a *API) Status(w http.ResponseWriter, _ *http.Request) {
	status := a.Archive.Status()
	if a.Public {
		status.Captures -= status.Private
	}
	writeJSON(w, http.StatusOK, struct {
		Captures    int64 `json:"captures"`
		Sources     int   `json:"sources"`
		TextPending int64 `json:"text_pending"`
		Indexing    bool  `json:"indexing"`
	}{status.Captures, status.Sources, status.TextPending, status.Indexing})
}

// Search serves /api/search.
func (a *API) Search(w http.ResponseWriter, r *http.Request) {
	parameters := parseParameters(r.URL.RawQuery)
	query := index.SearchQuery{
		Text: parameters.Get("q"), Collection: parameters.Get("collection"), Private: !a.Public,
		Limit: parameters.count("limit"), Offset: parameters.count("offset"),
	}
	if parameters.err != nil {
		a.fail(w, r, parameters.err)
		return
	}
	results, err := a.Archive.Search(r.Context(), query)
	if err != nil {
		a.fail(w, r, err)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = WriteSearch(w, results) // fails only when the client has gone
}

type hit struct {
	URL       string `json:"url"`
	Timestamp string `json:"timestamp"`
	Title     string `json:"title"`
	Snippet   string `json:"snippet"`
	Href      string `json:"href"`
	Offline   bool   `json:"offline,omitempty"`
}

// WriteSearch writes results as /api/search does.
func WriteSearch(w io.Writer, results index.SearchResults) error {
	hits := make([]hit, len(results.Hits))
	for i, found := range results.Hits {
		var snippet strings.Builder
		for _, fragment := range found.Snippet {
			snippet.WriteString(fragment.Text)
		}
		place := address.Wayback{Date: period.Timestamp(found.Capture.Time), URL: found.Capture.URL}
		hits[i] = hit{asText(place.URL), place.Date, found.Title, snippet.String(), address.Escape(place.Path()), found.Offline}
		if id := found.Capture.Message; id != "" {
			hits[i].Href = address.Message(id).Reader()
		}
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		Total      int    `json:"total"`
		TotalExact bool   `json:"total_exact"`
		Hits       []hit  `json:"hits"`
		Hint       string `json:"hint,omitempty"`
	}{results.Total, results.TotalExact, hits, results.Hint})
}
