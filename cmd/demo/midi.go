package main

import "encoding/binary"

// nocturne returns a Standard MIDI File: four broken chords on a music box, up and down.
func nocturne() []byte {
	const (
		ticksPerBeat = 96
		musicBox     = 10
	)
	track := []byte{
		0, 0xff, 0x51, 3, 0x0a, 0x2c, 0x2b, // 90 beats a minute
		0, 0xc0, musicBox,
	}
	for _, chord := range [][4]byte{{69, 72, 76, 81}, {65, 69, 72, 79}, {67, 72, 76, 79}, {67, 71, 74, 83}} {
		for _, step := range []int{0, 1, 2, 3, 2, 1} {
			track = append(track, 0, 0x90, chord[step], 80, ticksPerBeat/2, 0x80, chord[step], 0)
		}
	}
	track = append(track, 0, 0xff, 0x2f, 0) // end of track

	file := append([]byte("MThd"), 0, 0, 0, 6, 0, 0, 0, 1, 0, ticksPerBeat)
	file = append(file, "MTrk"...)
	file = binary.BigEndian.AppendUint32(file, uint32(len(track)))
	return append(file, track...)
}
