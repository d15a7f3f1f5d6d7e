package segments

import (
	"bytes"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
	segment "github.com/blevesearch/scorch_segment_api/v2"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// onDisk writes a segment, and returns its path and its bytes.
func onDisk(t *testing.T, documents int) (string, []byte) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "segment")
	made := model{}.invent(rand.New(rand.NewPCG(1, 2)), documents, 6).(*newSegment)
	made.owner = ownerIn(nil)
	must(t, made.Persist(path))
	return path, check(os.ReadFile(path))
}

func flipped(data []byte, at int) []byte {
	data = slices.Clone(data)
	data[at] ^= 0x81
	return data
}

func TestEveryByteIsUnderAChecksum(t *testing.T) {
	path, whole := onDisk(t, 4)
	for at := range whole {
		for _, data := range [][]byte{flipped(whole, at), whole[:at]} {
			s := &newSegment{}
			err := s.load(path, data, bytes.NewReader(data))
			if err == nil {
				err = s.check(t.Context(), Documents)
			}
			if err == nil {
				if !IsDamage(s.check(t.Context(), Whole)) {
					t.Fatalf("a whole check misses damage at %d", at)
				}
				_, err = read(s, nil)
			}
			if !IsDamage(err) {
				t.Fatalf("damage at %d of %d gave %v", at, len(data), err)
			}
		}
	}
}

func TestAMergeRefusesDocumentsThatChangedAfterOpening(t *testing.T) {
	path, whole := onDisk(t, 4)
	f := check(Open(t.Context(), path, Whole))
	defer f.Close()
	writer := check(os.OpenFile(path, os.O_WRONLY, 0))
	defer writer.Close()
	check(writer.WriteAt(flipped(whole, int(f.documents.to-1)), 0))
	_, _, err := merge([]segment.Segment{f}, []*roaring.Bitmap{nil}, path+".merged", nil)
	if !IsDamage(err) {
		t.Errorf("got %v", err)
	}
}

func TestAFileThatIsCutWhileMappedIsDamage(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a mapped file cannot be cut")
	}
	path, _ := onDisk(t, 5000)
	f := check(Open(t.Context(), path, Whole))
	defer f.Close()
	must(t, os.Truncate(path, f.documents.from))
	_, _, err := merge([]segment.Segment{f}, []*roaring.Bitmap{nil}, path+".merged", nil)
	if !IsDamage(err) {
		t.Errorf("a merge gave %v", err)
	}
	must(t, os.Truncate(path, 0))
	_, err = f.DocNumbers([]string{"site"})
	if !IsDamage(err) {
		t.Errorf("a look-up, which bleve makes without a guard, gave %v", err)
	}
}

func TestWhatMayPassIsNotDamage(t *testing.T) {
	for cause, advice := range map[syscall.Errno]string{
		syscall.EACCES: "may read and write", syscall.EMFILE: "raise the limit", syscall.ENOSPC: "free some space", syscall.EBUSY: "check the disk",
	} {
		err := Explain("text", &fs.PathError{Op: "open", Path: "text", Err: cause})
		if IsDamage(err) || !strings.Contains(err.Error(), advice) {
			t.Errorf("got %v", err)
		}
	}
}

func upgraded(t *testing.T, path string, data []byte) []byte {
	t.Helper()
	must(t, os.WriteFile(path, data, 0o600))
	must(t, Upgrade(path, func(_, _ []byte) Values { return Values{} }))
	return check(os.ReadFile(path))
}

func TestUpgradeFinishesATornAppend(t *testing.T) {
	path, whole := onDisk(t, 2000)
	for lost := 0; lost <= trailerSize; lost++ {
		cut := whole[:len(whole)-lost]
		for _, data := range [][]byte{cut, slices.Concat(cut, make([]byte, lost))} {
			if !bytes.Equal(upgraded(t, path, data), whole) {
				t.Errorf("a file of %d bytes that lacks %d is not made whole", len(data), lost)
			}
		}
	}
}

func TestUpgradeLeavesDamageAsItIs(t *testing.T) {
	path, whole := onDisk(t, 4)
	f := check(Open(t.Context(), path, Whole))
	firstID := int(f.documents.from) + 1
	must(t, f.Close())
	old := whole[:len(whole)-trailerSize]
	for name, data := range map[string][]byte{
		"empty":                    {},
		"cut short":                old[:len(old)-1],
		"a term":                   flipped(old, 3),
		"an id":                    flipped(old, firstID),
		"the footer":               flipped(old, len(old)-1),
		"attributes, with trailer": flipped(whole, bytes.Index(whole, []byte("of site"))),
		"the trailer's own sum":    flipped(whole, len(whole)-1),
	} {
		if !bytes.Equal(upgraded(t, path, data), data) {
			t.Errorf("%s: the file has changed", name)
		}
	}
}
