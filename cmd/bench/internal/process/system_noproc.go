//go:build !linux

package process

func memory(int) (peak, own int64) { return 0, 0 }

func snapshot(int) Snapshot { return Snapshot{} }
