package budget

import (
	"testing"
	"time"
)

func TestTheWindowSlidesAndIsShared(t *testing.T) {
	dir, start := t.TempDir(), time.Now().Add(-30*time.Hour).Truncate(time.Second)
	open := func() *Budget {
		b, err := Open(dir, "[::1]:8080", 2)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { b.Close() })
		return b
	}
	spend := func(b *Budget, hour, free time.Duration) {
		t.Helper()
		next, err := b.Spend(start.Add(hour * time.Hour))
		if err != nil || next.IsZero() != (free == 0) || free != 0 && !next.Equal(start.Add(free*time.Hour)) {
			t.Errorf("at hour %d: %v, %v", hour, next, err)
		}
	}
	one, other := open(), open()
	spend(one, 0, 0)
	spend(other, 1, 0)
	spend(one, 2, 24)
	spend(other, 24, 0)
	spend(one, 24, 25)

	later := open() // forgets the first two
	spend(later, 29, 0)
	spend(one, 30, 48)
	if info, err := later.file.Stat(); err != nil || info.Size() != 2*width {
		t.Errorf("the file is %v, %v", info, err)
	}
}
