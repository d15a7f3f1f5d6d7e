package captures

import (
	"slices"
)

// A Tally counts what is stored for a source.
type Tally struct {
	Captures int64
	Private  int64       // of the captures
	Pending  int64       // captures that await the text phase
	Lost     int64       // problems that cost something
	Noted    int64       // other problems
	Years    []YearCount // captures that are not private, in order of year
}

// A YearCount is the number of captures in a year.
type YearCount struct {
	Year  int
	Count int64
}

// Add adds another tally to t, which must not share its Years with a stored one.
func (t *Tally) Add(other Tally) { t.addTimes(other, 1) }

func (t *Tally) addTimes(other Tally, n int64) {
	t.Captures += n * other.Captures
	t.Private += n * other.Private
	t.Pending += n * other.Pending
	t.Lost += n * other.Lost
	t.Noted += n * other.Noted
	for _, y := range other.Years {
		t.addYear(y.Year, n*y.Count)
	}
}

func (t *Tally) addYear(year int, n int64) {
	i, found := slices.BinarySearchFunc(t.Years, year, func(y YearCount, year int) int { return y.Year - year })
	if !found {
		t.Years = slices.Insert(t.Years, i, YearCount{Year: year})
	}
	if t.Years[i].Count += n; t.Years[i].Count == 0 {
		t.Years = slices.Delete(t.Years, i, i+1)
	}
}

func (t *Tally) encode() []byte {
	e := Encoder{}.Int(t.Captures).Int(t.Private).Int(t.Pending).Int(t.Lost).Int(t.Noted).Uint(uint64(len(t.Years)))
	for _, y := range t.Years {
		e = e.Int(int64(y.Year)).Int(y.Count)
	}
	return e
}

func decodeTally(value []byte) (Tally, error) {
	d := Decode(value)
	t := Tally{Captures: d.Int(), Private: d.Int(), Pending: d.Int(), Lost: d.Int(), Noted: d.Int()}
	for count := d.Uint(); count > 0 && d.More(); count-- {
		t.Years = append(t.Years, YearCount{Year: int(d.Int()), Count: d.Int()})
	}
	return t, d.Err()
}

func (b *Batch) tally(source uint32) *Tally {
	if b.tallies[source] == nil {
		b.tallies[source] = &Tally{}
	}
	return b.tallies[source]
}

// storeTallies runs under the commit lock, and returns the new tallies.
func (b *Batch) storeTallies() map[uint32]Tally {
	tallies := make(map[uint32]Tally, len(b.tallies))
	for source, change := range b.tallies {
		if slices.Contains(b.dropped, source) {
			continue
		}
		var sum Tally
		sum.Add(b.store.Tally(source))
		sum.Add(*change)
		tallies[source] = sum
		b.set(tallyTable.sourceKey(source), sum.encode())
	}
	return tallies
}
