// Package api serves the archive to programs: the CDX API in two dialects, Memento TimeMaps, and
// JSON for status, search and mail.
package api

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"
	"sync"

	"revenant/index"
	"revenant/internal/watched"
	"revenant/replay/internal/admission"
)

// An API answers requests with what one view of the archive shows. In the public's view it also
// leaves out the names of source files.
type API struct {
	Archive *index.View
	Log     *slog.Logger

	// These answers are short but may be slow, so they are made in the background and kept.
	resultCounts admission.Cache[int]
	trends       admission.Cache[[]index.Trend]
}

// A usageError is the client's mistake.
type usageError struct{ error }

func badRequest(format string, arguments ...any) error {
	return usageError{fmt.Errorf(format, arguments...)}
}

// fail answers 400 with the message of a client's mistake. It logs any other error, and answers 500
// without its details.
func (a *API) fail(w http.ResponseWriter, r *http.Request, err error) {
	status, message := http.StatusBadRequest, err.Error()
	if !errors.As(err, &usageError{}) && !errors.Is(err, index.ErrBadCursor) {
		if r.Context().Err() == nil {
			a.Log.Error("cannot read the index", "request", r.RequestURI, "error", err)
		}
		status, message = http.StatusInternalServerError, "the index cannot be read; the server's log has the cause"
		if errors.Is(err, index.ErrTextEngineUnavailable) {
			status = http.StatusServiceUnavailable
			message = "search is not available, because the text engine cannot be used now; the server's log has the cause"
		}
	}
	writeJSON(w, status, map[string]string{"error": message})
}

func writeJSON[T any](w http.ResponseWriter, status int, value T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // This fails only when the client has gone.
}

var buffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 16<<10) }}

// stream sends a response whose body is written by write. If write fails before anything has been
// sent, the client gets an error status. A later error breaks the connection, so that the client
// never takes a part of a listing for the whole.
func (a *API) stream(w http.ResponseWriter, r *http.Request, contentType string, write func(*bufio.Writer) error) {
	w.Header().Set("Content-Type", contentType)
	admission.Announce(r.Context())
	sent := &watched.Writer{To: w}
	out := buffers.Get().(*bufio.Writer)
	out.Reset(sent)
	defer buffers.Put(out)
	defer out.Reset(nil)
	err := write(out)
	hasStarted := sent.Count > 0 || sent.Err != nil
	switch {
	case err == nil:
		if !hasStarted {
			w.Header().Set("Content-Length", strconv.Itoa(out.Buffered()))
		}
		_ = out.Flush() // This fails only when the client has gone.
	case !hasStarted:
		a.fail(w, r, err)
	default:
		if r.Context().Err() == nil {
			a.Log.Error("a listing was cut short", "request", r.RequestURI, "error", err)
		}
		panic(http.ErrAbortHandler)
	}
}

// Status serves /api/status.
func (a *API) Status(w http.ResponseWriter, r *http.Request) {
	status, err := a.Archive.Status(r.Context())
	if err != nil {
		a.fail(w, r, err)
		return
	}
	writeJSON(w, http.StatusOK, struct {
		Captures    int64 `json:"captures"`
		Sources     int   `json:"sources"`
		TextPending int64 `json:"text_pending"`
		Indexing    bool  `json:"indexing"`
		Listed      int   `json:"sources_without_text,omitempty"`
	}{status.Captures, status.Sources, status.TextPending, status.Indexing, status.ListedSources})
}
