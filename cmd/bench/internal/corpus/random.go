package corpus

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
)

const seed = 20091026

// mix maps each number to a different, random-looking one. It is the last step of SplitMix64.
func mix(n uint64) uint64 {
	n = (n + seed) * 0x9e3779b97f4a7c15
	n = (n ^ n>>30) * 0xbf58476d1ce4e5b9
	n = (n ^ n>>27) * 0x94d049bb133111eb
	return n ^ n>>31
}

func random(n int) *rand.Rand { return rand.New(rand.NewPCG(seed, mix(uint64(n)))) }

// zipf picks a number below n by Zipf's law: the chance of each is about inversely proportional to its
// rank.
func zipf(r *rand.Rand, n int) int {
	return min(n, int(math.Exp(r.Float64()*math.Log(float64(n+1))))) - 1
}

// noise is an endless file that cannot be compressed. Each number gives different content.
type noise uint64

func (n noise) ReadAt(p []byte, offset int64) (int, error) {
	var word [8]byte
	for rest := p; len(rest) > 0; {
		binary.LittleEndian.PutUint64(word[:], mix(uint64(n)<<32+uint64(offset/8)))
		copied := copy(rest, word[offset%8:])
		rest = rest[copied:]
		offset += int64(copied)
	}
	return len(p), nil
}
