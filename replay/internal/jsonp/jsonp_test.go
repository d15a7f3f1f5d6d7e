package jsonp

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestRename(t *testing.T) {
	long := strings.Repeat("x", 3*headSize)
	for _, c := range []struct{ body, asked, want string }{
		{`cb1({"a":"cb1("})`, "ns.cb2", `ns.cb2({"a":"cb1("})`},
		{`/**/ typeof cb1 === 'function' && cb1 ([1]);`, "f", `/**/ typeof f === 'function' && f ([1]);`},
		{`cb12(0); window.cb1("` + long + `")`, "f", `cb12(0); window.f("` + long + `")`},
		{`{"help": "cb1()"}`, "f", `{"help": "cb1()"}`},
		{`var cb1 = 1`, "f", `var cb1 = 1`},
		{``, "f", ``},
		{`cb1(1)`, "alert(1);f", `cb1(1)`},
		{`cb1(1)`, "<script>", `cb1(1)`},
		{`cb1(1)`, "f\n", `cb1(1)`},
		{`cb1(1)`, "", `cb1(1)`},
	} {
		got, err := io.ReadAll(Rename(iotest.OneByteReader(strings.NewReader(c.body)), "cb1", c.asked))
		if string(got) != c.want || err != nil {
			t.Errorf("%.50q as %q: got %.50q, %v", c.body, c.asked, got, err)
		}
	}
}

func TestRenameKeepsAReadError(t *testing.T) {
	got, err := io.ReadAll(Rename(iotest.TimeoutReader(strings.NewReader("cb1(1")), "cb1", "f"))
	if string(got) != "f(1" || !errors.Is(err, iotest.ErrTimeout) {
		t.Errorf("got %q, %v", got, err)
	}
}
