package main

import (
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"revenant/internal/testkit"
	"revenant/internal/testkit/apps"
)

const (
	peerName = "ReplayWeb.page"
	chromium = "chromium"
	// realCrawls is a table of WARCs that lie beside it. Its third column is the page to open.
	realCrawls = "../shared/modern-crawls/SOURCES.tsv"
)

// A wayIn is a way to replay, and the share of the suite's checks that it must match.
type wayIn struct {
	name string
	goal float64
	apps.Way
}

// measureApps counts the checks of the application suite that give what they gave on the live
// sites, and the files that the pages of real crawls load.
func measureApps(b *bench) error {
	packages, err := filepath.Abs(filepath.Join("bin", "apps"))
	if err != nil {
		return err
	}
	if _, err := os.Stat(packages); err != nil {
		b.show("the application suite", "not run: `make apps` installs its libraries")
		return nil //nolint:nilerr // The report says so, as it does for a missing program.
	}
	if !b.haveProgram(chromium, "the application suite") {
		return nil
	}
	if err := compareChecks(b, packages); err != nil {
		return err
	}
	return compareRealCrawls(b, packages)
}

// inEachWay serves a WARC with Revenant and with the peer, and passes use the ways in. The peer's is first.
func inEachWay(b *bench, packages, warc string, use func([]wayIn) error) error {
	archive := b.path(filepath.Base(warc) + ".archive")
	if _, _, err := b.output(archive, "add", "--no-text", warc); err != nil {
		return err
	}
	peer, peerWay := apps.ServePeer(packages, warc)
	defer peer.Close()
	_, err := b.serving(archive, func(s *server) error {
		address := s.address
		from := func(root string) func(string) string {
			return func(url string) string { return "http://" + address + root + url }
		}
		// A path with a modifier is not sent to a site origin.
		return use([]wayIn{
			{peerName, 0, peerWay},
			{"proxy", 0.97, apps.Way{Browser: testkit.BrowserOptions{Proxy: address}, Address: apps.Original}},
			{"site origin", 0.97, apps.Way{Address: from("/web/")}},
			{"wayback path", 0.9, apps.Way{Address: from("/web/mp_/")}},
			{"wayback path, sandboxed", 0.9, apps.Way{Browser: testkit.BrowserOptions{NoContentHost: true}, Address: from("/web/mp_/")}},
		})
	}, "--no-text")
	return err
}

func compareChecks(b *bench, packages string) error {
	live, err := apps.NewLive(packages)
	if err != nil {
		return err
	}
	want, err := live.Record(b.ctx, chromium)
	if err != nil {
		return err
	}
	warc := b.path("suite.warc")
	if err := os.WriteFile(warc, live.WARC(), 0o600); err != nil {
		return err
	}
	return inEachWay(b, packages, warc, func(ways []wayIn) error {
		for _, way := range ways {
			got, err := live.Replay(b.ctx, chromium, way.Way)
			if err != nil {
				return err
			}
			differences := want.Differences(got)
			matched := len(want) - len(differences)
			label := fmt.Sprintf("of %d checks, as live: %s", len(want), way.name)
			if way.name == peerName {
				b.figure(label, float64(matched), asNumber)
			} else {
				b.atLeast(label, float64(matched), math.Ceil(way.goal*float64(len(want))), asNumber)
			}
			for _, line := range differences {
				b.show("  differs: "+way.name, line)
			}
		}
		return nil
	})
}

func compareRealCrawls(b *bench, packages string) error {
	table, err := os.ReadFile(realCrawls)
	if err != nil {
		b.show("real crawls", "not run: there is no "+realCrawls)
		return nil //nolint:nilerr // The report says so, as it does for a missing program.
	}
	for _, line := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		row := strings.Split(line, "\t")
		warc, err := filepath.Abs(filepath.Join(filepath.Dir(realCrawls), row[0]))
		if err != nil {
			return err
		}
		if err := inEachWay(b, packages, warc, func(ways []wayIn) error { return compareFiles(b, row[0], row[2], ways) }); err != nil {
			return err
		}
	}
	return nil
}

// compareFiles checks that a page loads, on a site origin and at a wayback path, each file that it
// loads in the peer.
func compareFiles(b *bench, crawl, page string, ways []wayIn) error {
	want, err := apps.Subresources(b.ctx, chromium, ways[0].Way, page)
	if err != nil {
		return err
	}
	b.figure(crawl+", files: "+peerName, float64(len(want)), asNumber)
	for _, way := range ways {
		if way.name != "site origin" && way.name != "wayback path" {
			continue
		}
		got, err := apps.Subresources(b.ctx, chromium, way.Way, page)
		if err != nil {
			return err
		}
		lacking := slices.DeleteFunc(slices.Sorted(maps.Keys(want)), func(name string) bool { return got[name] })
		b.figure(crawl+", files: "+way.name, float64(len(got)), asNumber)
		b.atMost(crawl+", only the peer's: "+way.name, float64(len(lacking)), 0, asNumber)
		for _, name := range lacking {
			b.show("  lacks: "+way.name, name)
		}
	}
	return nil
}
