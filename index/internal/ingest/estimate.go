package ingest

import (
	"runtime"
	"time"

	"revenant/index/internal/captures"
)

// An Estimate is a rough forecast of an Add.
type Estimate struct {
	Sources int
	Bytes   int64 // to be read
	Time    time.Duration
	Space   int64 // that the archive folder will grow by
	Free    int64 // on its disk; -1 if unknown
}

// What the estimates assume, from the benchmark's corpus of small pages and images.
const (
	bytesPerCapture      = 8 << 10
	indexBytesPerCapture = 140
	readBytesPerSecond   = 120 << 20 // on each core
	textBytesPerSecond   = 11 << 20  // of source, on each core
	sourceBytesPerText   = 4         // source bytes for each byte of the text index
	filesPerSecond       = 10_000
	sourcesPerSecond     = 5_000
)

// Estimate forecasts the reading of the plan, and leaves Free at zero.
func (p *Plan) Estimate() Estimate {
	e := Estimate{}
	var files int64
	for _, j := range p.jobs {
		if j.unread > 0 {
			e.Sources++
			e.Bytes += j.unread
			files += j.files
			if j.kind != captures.Site && j.kind != captures.Container {
				e.Space += j.unread // It may need a seekable copy.
			}
		}
	}
	cores := float64(runtime.GOMAXPROCS(0))
	seconds := float64(e.Bytes)/readBytesPerSecond/cores + float64(files)/filesPerSecond + float64(e.Sources)/sourcesPerSecond
	e.Space += max(files, e.Bytes/bytesPerCapture) * indexBytesPerCapture
	if !p.options.NoText {
		seconds += float64(e.Bytes) / textBytesPerSecond / cores
		e.Space += e.Bytes / sourceBytesPerText
	}
	e.Time = time.Duration(seconds * float64(time.Second))
	return e
}
