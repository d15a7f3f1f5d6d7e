package records

import (
	"bytes"
	"flag"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"revenant/internal/rows"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

var seeds = flag.Uint64("seeds", 90, "how many random containers each property is tried on")

func forSeeds(t *testing.T, try func(*testing.T, *generator)) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { try(t, newGenerator(seed)) })
	}
}

func TestRandomContainersReadBack(t *testing.T) {
	forSeeds(t, func(t *testing.T, g *generator) {
		records := g.records(pick(g, 2, 8, 8, 20, 80))
		file := g.join(g.pack(records))
		if !Sniff(bytes.NewReader(file), int64(len(file))) {
			t.Fatal("not recognised")
		}
		r := scan(t, file)
		if len(r.problems) > 0 || r.inflated != (g.packing >= gzipWhole) && g.packing != gzipBlocks {
			t.Errorf("inflated: %v; problems: %+v", r.inflated, r.problems)
		}
		checkCaptures(t, r, records, nil)
		for _, row := range r.rows {
			if err := Verify(bytes.NewReader(r.file), row.Place); err != nil {
				t.Errorf("%s: %v", row.URL, err)
			}
		}
		if last := r.checkpoints[len(r.checkpoints)-1]; last.offset != int64(len(r.file)) {
			t.Errorf("the last checkpoint is %d of %d", last.offset, len(r.file))
		}
		checkResuming(t, r)
	})
}

func TestDamageCostsOnlyTheRecordItTouches(t *testing.T) {
	forSeeds(t, func(t *testing.T, g *generator) {
		if g.digest == nil {
			g.digest = sha1Base32
		}
		records := g.records(8)
		victim := 1 + g.IntN(len(records)-1)
		damage := pick(g, "length", "garbage", "cut", "flip")
		if damage == "length" {
			records[victim].lengthError = pick(g, -300, -20, -3, -1, 1, 2, 4, 7, 50, 1000, 1<<30)
			if len(g.separator)-records[victim].lengthError == 2*len(g.eol) {
				records[victim].lengthError++ // two mistakes that cancel out leave nothing to notice
			}
		}
		start, pieces := g.pack(records)
		piece := pieces[victim]
		switch damage {
		case "garbage":
			pieces[victim] = append(pick(g, []byte("junk\r\n"), make([]byte, 4000), g.body(), []byte("\x1f\x8b\x08junk")), piece...)
		case "cut":
			pieces[victim] = piece[:1+g.IntN(len(piece)-1)]
		case "flip":
			if g.packing == stored || g.packing >= gzipWhole {
				piece[1] ^= 0xff // only a checksum would show a change elsewhere
			} else {
				piece[g.IntN(len(piece))] ^= 0xff
			}
		}
		t.Cleanup(func() {
			if t.Failed() {
				t.Logf("%s in record %d, %s, by %d; packing %d, separator %q", damage, victim, records[victim].url, records[victim].lengthError, g.packing, g.separator)
			}
		})
		r := scan(t, g.join(start, pieces))
		checkCaptures(t, r, records, func(m *made) bool { return damage != "garbage" && m.url == records[victim].url })
		if damage == "garbage" && len(r.problems) == 0 {
			t.Error("the garbage was not reported")
		}
		checkResuming(t, r)
	})
}

func TestAGrowingFileGivesEachCaptureOnce(t *testing.T) {
	forSeeds(t, func(t *testing.T, g *generator) {
		g.packing %= gzipSplit
		records := g.records(8)
		start, pieces := g.pack(records)
		file := g.join(start, pieces)
		first := len(start) + len(pieces[0])
		early := scan(t, file[:first+g.IntN(len(file)-first)])
		for _, problem := range early.problems {
			if !problem.Tail {
				t.Errorf("not a tail: %+v", problem)
			}
		}
		var from int64
		if n := len(early.checkpoints); n > 0 {
			from = early.checkpoints[n-1].offset
		}
		late, err := scanFrom(file, from, partSize)
		if err != nil || len(late.problems) > 0 {
			t.Fatal(err, late.problems)
		}
		late.rows = append(early.rows, late.rows...)
		if diff := cmp.Diff(scan(t, file).urls(), late.urls()); diff != "" {
			t.Error(diff)
		}
		for _, row := range late.rows {
			late.open(t, row)
		}
	})
}

// checkCaptures wants every capture, in order and exact. One that was touched by damage may be
// missing if that was reported, or have lost its request.
func checkCaptures(t *testing.T, r *result, records []*made, touched func(*made) bool) {
	t.Helper()
	left := r.rows
	for _, m := range records {
		if m.key == "" {
			continue
		}
		hit := touched != nil && touched(m)
		if len(left) == 0 || left[0].URL != m.url {
			if !hit || len(r.lost()) == 0 {
				t.Fatalf("%s is missing; problems: %+v", m.url, r.problems)
			}
			continue
		}
		row := left[0]
		left = left[1:]
		if !hit && (row.Key != m.key || row.Flags.Has(rows.NotGET) != m.post) || !row.Time.Equal(m.time) || row.Status != m.status {
			t.Errorf("got %+v, want %s, %v, %d", row, m.key, m.time, m.status)
		}
		if body := r.body(t, row); body != m.body {
			t.Errorf("%s: got %d bytes ending %q, want %d; problems: %+v", m.url, len(body), body[max(len(body)-20, 0):], len(m.body), r.problems)
		}
	}
	if len(left) > 0 {
		t.Errorf("left from nowhere: %+v", left)
	}
}

// checkResuming wants the same from every checkpoint, and from a scan in small parts.
func checkResuming(t testing.TB, r *result) {
	t.Helper()
	same := func(from checkpoint, partSize int64) {
		rest, err := scanFrom(r.file, from.offset, partSize)
		if err != nil {
			t.Fatal(err)
		}
		if !slices.EqualFunc(r.rows[from.rows:], rest.rows, func(a, b rows.Row) bool { return reflect.DeepEqual(a, b) }) {
			t.Fatalf("from %d in parts of %d: %s", from.offset, partSize, cmp.Diff(r.rows[from.rows:], rest.rows, cmpopts.EquateEmpty()))
		}
		if !r.inflated && !slices.Equal(r.problems[from.problems:], rest.problems) {
			t.Fatalf("from %d in parts of %d: problems %+v, want %+v", from.offset, partSize, rest.problems, r.problems[from.problems:])
		}
	}
	for _, from := range r.checkpoints {
		same(from, partSize)
	}
	for _, parts := range []int{3, 40} {
		same(checkpoint{}, int64(len(r.file)/parts+1))
	}
}
