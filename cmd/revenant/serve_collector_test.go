package main

import (
	"runtime"
	"runtime/metrics"
	"testing"
)

func TestOnlyASmallHeapIsCollectedLater(t *testing.T) {
	for _, test := range []struct {
		live        uint64
		usual, want int
	}{
		{0, defaultGCPercent, 800},
		{8 << 20, defaultGCPercent, 400},
		{32 << 20, defaultGCPercent, 100},
		{32 << 20, hostedGCPercent, 100},
		{300 << 20, defaultGCPercent, 100},
		{300 << 20, hostedGCPercent, 50},
	} {
		if got := gcPercentFor(test.live, test.usual); got != test.want {
			t.Errorf("a heap of %d MB, usually at %d: got %d, want %d", test.live>>20, test.usual, got, test.want)
		}
	}
}

func TestOnlyPointersEarnGarbageOnAHostedServer(t *testing.T) {
	for scanned, want := range map[uint64]int{0: leastGCPercent, 200 << 20: 25, 400 << 20: hostedGCPercent, 500 << 20: hostedGCPercent} {
		if got := hostedGCPercentFor(400<<20, scanned); got != want {
			t.Errorf("a heap of 400 MB with %d MB to scan: got %d, want %d", scanned>>20, got, want)
		}
	}
}

func gcPercent() uint64 {
	sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func TestTheCollectorFollowsAGrowingHeap(t *testing.T) {
	t.Setenv("GOGC", "")
	before := gcPercent()
	stop := paceCollector(true)
	large := make([]byte, 3*leastGarbage)
	for i := 0; i < 1000 && gcPercent() >= hostedGCPercent; i++ {
		runtime.GC()
	}
	if got := gcPercent(); got >= hostedGCPercent {
		t.Errorf("with a large heap of bytes the setting is %d, want less than %d", got, hostedGCPercent)
	}
	runtime.KeepAlive(large)
	stop()
	runtime.GC()
	if got := gcPercent(); got != before {
		t.Errorf("after stop the setting is %d, want %d", got, before)
	}
}

func TestGOGCOverridesThePacer(t *testing.T) {
	t.Setenv("GOGC", "100")
	before := gcPercent()
	defer paceCollector(true)()
	if got := gcPercent(); got != before {
		t.Errorf("the setting is %d, want %d", got, before)
	}
}
