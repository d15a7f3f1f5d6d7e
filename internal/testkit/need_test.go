package testkit

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"testing/fstest"
)

// A recordingTB keeps how a test would have ended.
type recordingTB struct {
	testing.TB
	outcome string
}

func (r *recordingTB) Skipf(string, ...any)  { r.end("skipped") }
func (r *recordingTB) Fatalf(string, ...any) { r.end("failed") }

func (r *recordingTB) end(outcome string) {
	r.outcome = outcome
	runtime.Goexit()
}

func TestSamplesAreRequiredExactlyWhereSharedExists(t *testing.T) {
	for file, want := range map[string]string{
		"elsewhere/a.warc":      "skipped",
		"shared/style.md":       "failed",
		"shared/samples/b.warc": "failed",
		"shared/samples/a.warc": "passed",
	} {
		for _, ci := range []string{"", "true"} {
			t.Run(file+",CI="+ci, func(t *testing.T) {
				dir := t.TempDir()
				if err := os.CopyFS(dir, fstest.MapFS{"clone/go.mod": {}, file: {}}); err != nil {
					t.Fatal(err)
				}
				t.Chdir(filepath.Join(dir, "clone"))
				t.Setenv("CI", ci)
				tb := &recordingTB{TB: t, outcome: "passed"}
				ended := make(chan struct{})
				go func() {
					defer close(ended)
					Sample(tb, "a.warc")
				}()
				<-ended
				if tb.outcome != want {
					t.Errorf("the test %s, want %s", tb.outcome, want)
				}
			})
		}
	}
}
