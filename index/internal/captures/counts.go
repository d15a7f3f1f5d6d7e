package captures

import (
	"slices"

	"revenant/internal/codec"
)

// Counts sums up what is stored for a source.
type Counts struct {
	Captures     int64
	Private      int64       // of the captures
	PrivateFiles int64       // of the private ones, those that are not part of a message
	Pending      int64       // captures that await the text phase
	Lost         int64       // problems that are damage
	Noted        int64       // problems that are only notes
	Years        []YearCount // captures that are not private, in order of year

	DatedRecoveries int64 // captures that were fetched by a recovery with dates
}

// A YearCount is the number of captures in a year.
type YearCount struct {
	Year  int
	Count int64
}

// Add adds other counts to t. It changes t.Years in place, so that must not be a slice that the store gave.
func (t *Counts) Add(other Counts) { t.addTimes(other, 1) }

func (t *Counts) addTimes(other Counts, n int64) {
	t.Captures += n * other.Captures
	t.Private += n * other.Private
	t.PrivateFiles += n * other.PrivateFiles
	t.DatedRecoveries += n * other.DatedRecoveries
	t.Pending += n * other.Pending
	t.Lost += n * other.Lost
	t.Noted += n * other.Noted
	for _, y := range other.Years {
		t.AddYear(y.Year, n*y.Count)
	}
}

// AddYear adds n captures to a year. A year that is left with none is dropped.
func (t *Counts) AddYear(year int, n int64) {
	i, found := slices.BinarySearchFunc(t.Years, year, func(y YearCount, year int) int { return y.Year - year })
	if !found {
		t.Years = slices.Insert(t.Years, i, YearCount{Year: year})
	}
	t.Years[i].Count += n
	if t.Years[i].Count == 0 {
		t.Years = slices.Delete(t.Years, i, i+1)
	}
}

func (t *Counts) encode() []byte {
	e := codec.Encoder{}.Int(t.Captures).Int(t.Private).Int(t.Pending).Int(t.Lost).Int(t.Noted).Uint(uint64(len(t.Years)))
	for _, y := range t.Years {
		e = e.Int(int64(y.Year)).Int(y.Count)
	}
	return e.Int(t.PrivateFiles).Int(t.DatedRecoveries)
}

func decodeCounts(value []byte) (Counts, error) {
	d := codec.Decode(value)
	t := Counts{Captures: d.Int(), Private: d.Int(), Pending: d.Int(), Lost: d.Int(), Noted: d.Int()}
	for count := d.Uint(); count > 0 && d.More(); count-- {
		t.Years = append(t.Years, YearCount{Year: int(d.Int()), Count: d.Int()})
	}
	t.PrivateFiles = d.Int()
	t.DatedRecoveries = d.Int()
	return t, d.Err()
}

func (b *Batch) countsOf(source uint32) *Counts {
	if b.counts[source] == nil {
		b.counts[source] = &Counts{}
	}
	return b.counts[source]
}

// storeCounts runs under the commit lock, and returns the new counts.
func (b *Batch) storeCounts() map[uint32]Counts {
	counts := make(map[uint32]Counts, len(b.counts))
	for source, change := range b.counts {
		if slices.Contains(b.dropped, source) {
			continue
		}
		var sum Counts
		sum.Add(b.store.Counts(source))
		sum.Add(*change)
		counts[source] = sum
		b.set(countsTable.sourceKey(source), sum.encode())
	}
	return counts
}
