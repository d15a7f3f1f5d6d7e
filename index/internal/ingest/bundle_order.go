package ingest

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"context"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"

	"revenant/internal/source/bundle"
	"revenant/internal/source/storage"
)

// These match the names of files that hold a crawl, and of those that may.
var (
	crawlName  = regexp.MustCompile(`(?i)\.(w?arc(\.(gz|zst))?(\.open)?|wacz)$`)
	bundleName = regexp.MustCompile(`(?i)\.(zip|tar|tgz|tar\.gz)$`)
)

// A crawlChance says how likely a bundle is to hold a crawl.
type crawlChance int

const (
	noCrawl crawlChance = iota
	mayHoldCrawl
	holdsCrawl
)

func chanceByName(name string) crawlChance {
	switch {
	case crawlName.MatchString(name):
		return holdsCrawl
	case bundleName.MatchString(name):
		return mayHoldCrawl
	}
	return noCrawl
}

// putCrawlsFirst gives the bundles that may hold crawls a stage of their own, the likeliest first. A site can keep
// clear only of the crawls that are stored when it takes its address.
func (p *planner) putCrawlsFirst(ctx context.Context) {
	var places []int
	var bundles []*job
	for i, j := range p.jobs {
		if j.stage == bundleStage && j.unread > 0 {
			places = append(places, i)
			bundles = append(bundles, j)
		}
	}
	if len(bundles) < 2 {
		return
	}
	chances := map[*job]crawlChance{}
	for _, j := range bundles {
		chances[j] = chanceOfCrawl(ctx, j.path)
		if chances[j] != noCrawl {
			j.stage = crawlBundleStage
		}
	}
	slices.SortStableFunc(bundles, func(a, b *job) int { return cmp.Compare(chances[b], chances[a]) })
	for i, j := range bundles {
		p.jobs[places[i]] = j
	}
}

// chanceOfCrawl goes by the names of a bundle's members. It ignores errors, since the bundle's job meets and reports them.
func chanceOfCrawl(ctx context.Context, path string) crawlChance {
	if storage.IsRemote(path) {
		return mayHoldCrawl // Listing its members could mean downloading it once more.
	}
	file, err := os.Open(path)
	if err != nil {
		return noCrawl
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return noCrawl
	}
	if bundle.Sniff(file, info.Size()) == bundle.TarGzip {
		return chanceInCompressedTar(ctx, file)
	}
	members, err := bundle.Open(file, info.Size())
	if err != nil {
		return noCrawl
	}
	chance := noCrawl
	_ = fs.WalkDir(members, ".", func(name string, _ fs.DirEntry, _ error) error {
		chance = max(chance, chanceByName(name))
		if chance == holdsCrawl {
			return fs.SkipAll
		}
		return ctx.Err()
	})
	return chance
}

func chanceInCompressedTar(ctx context.Context, file io.Reader) crawlChance {
	plain, err := gzip.NewReader(file)
	if err != nil {
		return noCrawl
	}
	members := tar.NewReader(plain)
	chance := noCrawl
	for chance != holdsCrawl && ctx.Err() == nil {
		header, err := members.Next()
		if err != nil {
			break
		}
		chance = max(chance, chanceByName(header.Name))
	}
	return chance
}
