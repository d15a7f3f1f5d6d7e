package mail

import (
	"bytes"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
)

func gzipped(t testing.TB, text string) string {
	t.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := io.WriteString(w, text)
	check(t, err)
	check(t, w.Close())
	return out.String()
}

func TestAGzippedMaildirIsRead(t *testing.T) {
	large := strings.Repeat("a line of an attachment\n", 100_000)
	whole := gzipped(t, dated+"Content-Type: a/b\n\n"+large)
	// Gzip streams may be joined, which makes a bomb cheap to build.
	bomb := gzipped(t, dated+"\n") + strings.Repeat(gzipped(t, strings.Repeat("x", 1<<20)), 257)
	warcs, warnings := exported(t, Options{},
		"cur/1.host,S=50:2,S", gzipped(t, dated+"\nsmall"), "cur/2", whole, "cur/3", whole[:len(whole)/2], "new/bomb", bomb,
		"notes.gz", gzipped(t, "no mail"))
	if len(warcs) != 3 || !strings.Contains(warcs["1.warc.gz"][0].payload, "small") {
		t.Fatalf("there are %d WARCs, and the warnings are:\n%s", len(warcs), warnings)
	}
	if got := warcs["2.warc.gz"][1].payload; got != large {
		t.Errorf("the attachment has %d bytes of %d", len(got), len(large))
	}
	if got := warcs["3.warc.gz"][1].payload; got == "" || !strings.HasPrefix(large, got) {
		t.Errorf("%d bytes are kept of the message that was cut short", len(got))
	}
	if strings.Count(warnings, "gzip data is damaged") != 1 || !strings.Contains(warnings, "more than 256 MiB") {
		t.Errorf("the warnings are:\n%s", warnings)
	}
}

func TestConvertReadsAGzippedMessageAndLeavesNoFile(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	file := gzipped(t, dated+"Message-ID: <a@b>\n\n"+strings.Repeat("text\n", 300_000))
	var converted bytes.Buffer
	check(t, Convert(t.Context(), &converted, File{Content: io.NewSectionReader(strings.NewReader(file), 0, int64(len(file)))}))
	records, err := gzip.NewReader(&converted)
	check(t, err)
	plain, err := io.ReadAll(records)
	check(t, err)
	if !bytes.Contains(plain, []byte("mailto:a@b/body.html")) {
		t.Error("the message was not decompressed")
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}
