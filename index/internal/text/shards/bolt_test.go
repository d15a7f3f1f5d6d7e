package shards

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	bolt "go.etcd.io/bbolt"
)

// The database grows branch pages, values of several pages and a free list.
func TestParseBoltAgreesWithBbolt(t *testing.T) {
	path := filepath.Join(t.TempDir(), rootName)
	db, err := bolt.Open(path, 0o600, &bolt.Options{NoSync: true})
	must(t, err)
	defer db.Close()
	random := rand.New(rand.NewPCG(1, 2))
	want := tree{}
	for range 30 {
		must(t, db.Update(func(tx *bolt.Tx) error {
			b, err := tx.CreateBucketIfNotExists([]byte("b"))
			for i := 0; i < 100 && err == nil; i++ {
				key := fmt.Sprint(random.IntN(1000))
				if want[key] != nil {
					delete(want, key)
					err = b.Delete([]byte(key))
					continue
				}
				want[key] = bytes.Repeat([]byte(key), 1<<random.IntN(13))
				err = b.Put([]byte(key), want[key])
			}
			return err
		}))
		data, err := os.ReadFile(path)
		must(t, err)
		root, sound := parseBolt(data)
		if !sound || !want.equals(root.buckets["b"].values) {
			t.Fatalf("the database differs, and sound is %v", sound)
		}
	}
}
