package rewrite

import (
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"testing/fstest"
)

func TestPlayersAreFoundInOrder(t *testing.T) {
	folder := func(files map[string]string) string {
		dir, tree := t.TempDir(), fstest.MapFS{}
		for name, text := range files {
			tree[name] = &fstest.MapFile{Data: []byte(text)}
		}
		if err := os.CopyFS(dir, tree); err != nil {
			t.Fatal(err)
		}
		return dir
	}
	assets := Assets([]string{
		"no such folder",
		folder(map[string]string{"ruffle/ruffle.js": "first", "ruffle/notes.txt": "private", "other.js": "private"}),
		folder(map[string]string{"ruffle/ruffle.js": "second", "soundfont.sf2": "font"}),
	})
	for name, want := range map[string]string{
		"ruffle/ruffle.js": "first", "soundfont.sf2": "font",
		"synth/spessasynth.js": "", "ruffle/": "", "ruffle/notes.txt": "", "other.js": "", "ruffle/..%2fother.js": "",
	} {
		w := httptest.NewRecorder()
		assets.ServeHTTP(w, httptest.NewRequest(http.MethodGet, playersPath+name, nil))
		if want == "" && w.Code != http.StatusNotFound || want != "" && w.Body.String() != want {
			t.Errorf("%s: got %d %q", name, w.Code, w.Body)
		}
	}
}
