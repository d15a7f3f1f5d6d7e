package jobs

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"revenant/internal/testkit/served"
	"revenant/replay"
)

func TestOnlyAWritableServerOnLoopbackRecovers(t *testing.T) {
	t.Parallel()
	a := served.Archive(t)
	for offered, all := range map[bool][]replay.Options{
		true:  {{Loopback: true}},
		false: {{Loopback: true, ReadOnly: true}, {Loopback: true, Public: true}, {Password: "word"}},
	} {
		for _, o := range all {
			o.Recoverer = &uiRecoverer{archive: a}
			handler, err := replay.NewHandler(a, o)
			if err != nil {
				t.Fatal(err)
			}
			for _, path := range []string{"/", "/_/recover"} {
				w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, path, nil)
				r.Host = "localhost"
				r.SetBasicAuth("", o.Password)
				handler.ServeHTTP(w, r)
				if strings.Contains(w.Body.String(), `"/_/recover"`) != offered {
					t.Errorf("%s with %+v: %d %s", path, o, w.Code, w.Body)
				}
			}
		}
	}
}
