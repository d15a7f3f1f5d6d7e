package ui

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"revenant/replay/internal/admission"
)

func TestOnlyARefusalThatWillPassReloadsItself(t *testing.T) {
	u := newFixture(t, Options{}).UI
	for _, c := range []struct {
		method        string
		refusal       admission.Refusal
		refresh, says string
	}{
		{http.MethodGet, admission.Busy, "3", "try again by itself"},
		{http.MethodGet, admission.Preparing, "3", "try again by itself"},
		{http.MethodGet, admission.TooSlow, "", "Reload this page"},
		{http.MethodPost, admission.Busy, "", "send the form again"},
	} {
		w := httptest.NewRecorder()
		w.Header().Set("Retry-After", "3")
		u.Refuse(w, httptest.NewRequestWithContext(t.Context(), c.method, "/search", nil), c.refusal)
		if got := w.Header().Get("Refresh"); got != c.refresh || !strings.Contains(w.Body.String(), c.says) {
			t.Errorf("%s, %v: Refresh is %q, and the page is %s", c.method, c.refusal, got, w.Body)
		}
	}
}
