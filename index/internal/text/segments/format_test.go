package segments

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
	segment "github.com/blevesearch/scorch_segment_api/v2"
)

// A change to these bytes is a change of the archive's format.
func TestStoredBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := []segment.Segment{
		model{}.invent(random, 300, 200),
		pairHashHolders{}.invent("a", 500, func(int) []uint32 { return []uint32{random.Uint32(), random.Uint32() >> 10} }),
	}
	path := filepath.Join(t.TempDir(), "merged")
	_, _, err := merge(parts, []*roaring.Bitmap{roaring.BitmapOf(7), nil}, path, nil)
	must(t, err)
	const want = "9d84548c4125b908015ca8302ae0c51e63cfec14363ddc7b9ea304900fa160d6"
	if got := fmt.Sprintf("%x", sha256.Sum256(check(os.ReadFile(path)))); got != want {
		t.Errorf("the segment's SHA-256 is %s", got)
	}
}
