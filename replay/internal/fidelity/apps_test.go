package fidelity

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"revenant/index"
	"revenant/internal/testkit"
	"revenant/internal/testkit/apps"
	"revenant/internal/testkit/served"
	"revenant/replay"
)

// byName is a wayback path on a public server with a name of its own. Browsers tell such a server
// less about their requests than they tell localhost.
const byName = "remote"

// knownDifferences are the checks of the suite that fail in each way, by the start of their names.
var knownDifferences = map[string][]string{
	byOrigin: {"location: by a computed name"},
	byPath:   {"location: by a computed name"},
	byName:   {"location: by a computed name"},
	bySandbox: {
		"location: by a computed name", "messages: referrer's host", "cookies: IndexedDB", "workers: shared",
		"frames: the parent's variables", "frames: a sibling's document", "frames: writing a blank frame",
		"written: a linked style sheet's rules",
	},
}

// startWay starts a server, and returns how a browser reaches it in the named way.
func startWay(t *testing.T, a *index.Archive, name string) apps.Way {
	server := served.Start(t, a, replay.Options{PathsOnly: name != byOrigin, Public: name == byName, Hosts: []string{"archive.test"}})
	host := server.Address
	browser := testkit.BrowserOptions{NoContentHost: name == bySandbox}
	switch name {
	case byProxy:
		return apps.Way{Browser: testkit.BrowserOptions{Proxy: server.Address}, Address: apps.Original}
	case byName:
		host = "archive.test:" + server.Port
		browser.ResolverRules = "MAP archive.test 127.0.0.1, MAP archive.test. 127.0.0.1, MAP * ~NOTFOUND"
	}
	return apps.Way{Browser: browser, Address: func(url string) string { return "http://" + host + "/web/" + url }}
}

func TestApplications(t *testing.T) {
	chromium := testkit.Program(t, testkit.Chromiums...)
	packages := filepath.Join(testkit.Root(t), "bin", "apps")
	if _, err := os.Stat(packages); err != nil {
		testkit.Skip(t, "run `make apps`")
	}
	live, err := apps.NewLive(packages)
	if err != nil {
		t.Fatal(err)
	}
	want, err := live.Record(t.Context(), chromium)
	if err != nil {
		t.Fatal(err)
	}
	warc := filepath.Join(t.TempDir(), "suite.warc")
	if err := os.WriteFile(warc, live.WARC(), 0o600); err != nil {
		t.Fatal(err)
	}
	a := served.Archive(t)
	served.Add(t, a, index.AddOptions{}, warc)

	for name, goal := range map[string]float64{byProxy: 0.97, byOrigin: 0.97, byPath: 0.97, byName: 0.97, bySandbox: 0.9} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			way := startWay(t, a, name)
			got, err := live.Replay(t.Context(), chromium, way)
			if err != nil {
				t.Fatal(err)
			}
			differences := want.Differences(got)
			matched := len(want) - len(differences)
			t.Logf("%d of %d checks are as live", matched, len(want))
			if float64(matched) < goal*float64(len(want)) {
				t.Errorf("that is under %.0f%%", goal*100)
			}
			for _, line := range differences {
				if !slices.ContainsFunc(knownDifferences[name], func(known string) bool { return strings.HasPrefix(line, known) }) {
					t.Error(line)
				}
			}
		})
	}
}
