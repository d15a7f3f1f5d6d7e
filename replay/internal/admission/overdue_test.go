package admission

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/klauspost/compress/gzhttp"
)

func TestAPromptRequestIsStoppedOnAQuietServer(t *testing.T) {
	withGate(t, func(t *testing.T, g *Gate) {
		startPrompt(g, "a", working(time.Minute)).want(t, 503, "took too long", answerWithin)
		startPrompt(g, "a", download(time.Minute)).want(t, 200, "xend", downloadParts*time.Minute)
	})
}

func TestAPromptRequestReturnsForASlowValue(t *testing.T) {
	for _, cores := range []int{1, 2} {
		synctest.Test(t, func(t *testing.T) {
			g := NewGate(cores)
			var s slowReports
			page := s.page("one", 25*time.Second)
			for range 4 {
				startPrompt(g, "a", page).want(t, 503, "being prepared", answerWithin)
				time.Sleep(Preparing.RetryAfter())
			}
			startPrompt(g, "a", page).want(t, 200, "report one", time.Second)
			s.want(t, 1, 0)
		})
	}
}

// listing announces a download, and after a minute ends it with a status.
func listing(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/csv")
		Announce(r.Context())
		if sleep(r.Context(), time.Minute) == nil {
			w.WriteHeader(status)
			fmt.Fprint(w, "rows")
		}
	}
}

func TestASlowDownloadBeginsInTimeAndOutlastsACrowd(t *testing.T) {
	withGate(t, func(t *testing.T, g *Gate) {
		first := startPrompt(g, "a", listing(http.StatusOK))
		time.Sleep(time.Second)
		startPrompt(g, "b", listing(http.StatusOK)).want(t, 503, "busy", answerWithin)
		crowd(g)
		first.want(t, 200, "rows", time.Minute)
	})
}

func TestAnErrorAfterAnEarlyStartBreaksTheConnection(t *testing.T) {
	withGate(t, func(t *testing.T, g *Gate) {
		c := startPrompt(g, "a", listing(http.StatusInternalServerError))
		if <-c.done; !c.aborted || c.Body.Len() > 0 {
			t.Errorf("an error looks like a list: %d %q", c.Code, c.Body)
		}
		start(g, "owner", listing(http.StatusInternalServerError)).want(t, 500, "rows", time.Minute)
	})
}

// A firstFlush notes when the header would have reached the client.
type firstFlush struct {
	*httptest.ResponseRecorder
	at time.Time
}

func (f *firstFlush) Flush() {
	if f.at.IsZero() {
		f.at = time.Now()
	}
	f.ResponseRecorder.Flush()
}

func TestAnEarlyStartPassesACompressor(t *testing.T) {
	withGate(t, func(t *testing.T, g *Gate) {
		serve := gzhttp.GzipHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			g.Serve(w, r, Request{Prompt: true, Serve: listing(http.StatusOK)})
		}))
		sent := &firstFlush{ResponseRecorder: httptest.NewRecorder()}
		r := httptest.NewRequest(http.MethodGet, "/", nil)
		r.Header.Set("Accept-Encoding", "gzip")
		began := time.Now()
		serve(sent, r)
		got := sent.Result()
		defer got.Body.Close()
		body, _ := io.ReadAll(got.Body)
		if sent.at.Sub(began) != answerWithin || string(body) != "rows" || got.Header.Get("Content-Type") != "text/csv" {
			t.Errorf("began after %v with %v, and sent %q", sent.at.Sub(began), got.Header, body)
		}
	})
}
