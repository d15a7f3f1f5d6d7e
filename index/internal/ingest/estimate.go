package ingest

import (
	"context"
	"math"
	"runtime"
	"strings"
	"time"

	"revenant/index/internal/captures"
	"revenant/index/internal/payload"
	"revenant/index/internal/sources"
	"revenant/internal/source/storage"
)

// An Estimate is a rough forecast of an Add.
type Estimate struct {
	Sources int
	Bytes   int64 // to be read
	Time    time.Duration
	Space   int64 // that the archive folder will grow by
	Free    int64 // on its disk; -1 if unknown

	// Download is how much is fetched from remote sources at most. Time includes it if Speed is not zero.
	Download int64
	Speed    int64 // in bytes a second, as measured on the largest remote source
}

// What the estimates assume, from the benchmark's corpus of small pages and images.
const (
	bytesPerCapture      = 8 << 10
	indexBytesPerCapture = 140
	readBytesPerSecond   = 120 << 20 // on each core
	textBytesPerSecond   = 11 << 20  // of source, on each core
	sourceBytesPerText   = 4         // source bytes for each byte of the text index
	listedRowsPerSecond  = 100_000
	filesPerSecond       = 10_000
	sourcesPerSecond     = 5_000
)

// The speed of a server is measured on a part of a source, within these bounds.
const (
	probedPart = 32
	minProbe   = 256 << 10
	maxProbe   = 16 << 20
)

// MeasuredEstimate is Estimate with the time for downloads, going by how fast the largest remote source comes.
// Finding that out takes one request, and a second at most after the answer has begun.
func (p *Plan) MeasuredEstimate(ctx context.Context) Estimate {
	var speed storage.Speed
	largest := &job{}
	for _, j := range p.jobs {
		if storage.IsRemote(j.path) && j.index == "" && j.unread > largest.unread {
			largest = j
		}
	}
	if largest.unread > 0 {
		// Reading the source reports any failure.
		speed, _ = storage.MeasureSpeed(ctx, largest.path, probeLength(largest.unread))
	}
	return p.estimate(speed)
}

// Estimate forecasts the reading of the plan, and leaves Free at zero.
func (p *Plan) Estimate() Estimate { return p.estimate(storage.Speed{}) }

func (p *Plan) estimate(speed storage.Speed) Estimate {
	e := Estimate{}
	var files, remoteSources, remoteBytes, remoteBundleBytes int64
	var indexBytes, listedRows int64
	for _, j := range p.jobs {
		// The size of the index in a WACZ is not known yet, so that has no estimate.
		if j.unread > 0 && j.listing != nil {
			e.Sources++
			indexBytes += j.unread
			listedRows += j.unread / bytesPerLine(j.index)
		}
		if j.unread > 0 && j.index == "" {
			e.Sources++
			e.Bytes += j.unread
			files += j.files
			if storage.IsRemote(j.path) {
				remoteSources++
				remoteBytes += j.unread
				if j.kind == captures.Bundle && j.unread > storage.SequentialCache {
					remoteBundleBytes += j.unread // Its members are listed in one pass, and read in another.
				}
			}
			if j.kind != captures.Site && j.kind != captures.Container {
				e.Space += j.unread // It may need a seekable copy.
			}
		}
	}
	cores := float64(runtime.GOMAXPROCS(0))
	seconds := float64(e.Bytes)/readBytesPerSecond/cores + float64(files)/filesPerSecond + float64(e.Sources)/sourcesPerSecond
	e.Download = remoteBytes + remoteBundleBytes
	seconds = withDownload(speed, seconds, e.Download, remoteSources)
	e.Space += max(files, e.Bytes/bytesPerCapture) * indexBytesPerCapture
	if !p.options.NoText {
		seconds += withDownload(speed, float64(e.Bytes)/textBytesPerSecond/cores, remoteBytes, remoteSources)
		e.Download += remoteBytes
		e.Space += e.Bytes / sourceBytesPerText
	}
	e.Bytes += indexBytes
	e.Space += listedRows * indexBytesPerCapture
	seconds += float64(listedRows) / listedRowsPerSecond
	e.Time = time.Duration(seconds * float64(time.Second))
	e.Speed = int64(speed.BytesPerSecond)
	return e
}

// EstimateText forecasts the text phase of some captures, and leaves Free at zero. It measures the speed of a server
// as MeasuredEstimate does.
func EstimateText(ctx context.Context, cost payload.Cost) Estimate {
	e := Estimate{Sources: cost.Sources, Bytes: cost.Bytes, Space: cost.Bytes / sourceBytesPerText, Download: cost.Download}
	seconds := float64(cost.Bytes) / textBytesPerSecond / float64(runtime.GOMAXPROCS(0))
	if cost.Download > 0 {
		speed, _ := storage.MeasureSpeed(ctx, cost.Remote, probeLength(cost.Download)) // Reading the source reports any failure.
		seconds = withDownload(speed, seconds, cost.Download, 1) + cost.Rounds*speed.Latency.Seconds()
		e.Speed = int64(speed.BytesPerSecond)
	}
	e.Time = time.Duration(seconds * float64(time.Second))
	return e
}

func probeLength(download int64) int64 { return min(max(download/probedPart, minProbe), maxProbe) }

// bytesPerLine guesses how much of an index each capture takes.
func bytesPerLine(index string) int64 {
	if strings.HasSuffix(sources.BaseName(index), ".gz") {
		return 50
	}
	return 200
}

// withDownload returns how many seconds a phase takes if its work overlaps a download from some sources.
func withDownload(speed storage.Speed, work float64, bytes, sources int64) float64 {
	if speed.BytesPerSecond == 0 {
		return work
	}
	rounds := math.Ceil(float64(sources) / float64(runtime.GOMAXPROCS(0)))
	return max(work, float64(bytes)/speed.BytesPerSecond) + rounds*speed.Latency.Seconds()
}
