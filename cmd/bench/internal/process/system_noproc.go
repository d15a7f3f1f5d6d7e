//go:build !linux

package process

func snapshot(int) Snapshot { return Snapshot{} }
