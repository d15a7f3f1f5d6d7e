package main

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/japanese"
)

//go:embed pages
var pages embed.FS

// A site is a set of pages from the embedded folder, together with the pictures that are drawn for it.
type site struct {
	home     string
	folders  []string // under pages; a later folder replaces files of an earlier one
	drawn    map[string][]byte
	shiftJIS bool
}

// A file is one address of a site.
type file struct {
	name, url, mime string
	body            []byte
}

var mimeTypes = map[string]string{
	".html": "text/html", ".css": "text/css", ".txt": "text/plain", ".gif": "image/gif", ".mid": "audio/midi",
}

// files returns the site's files, sorted by name.
func (s site) files() ([]file, error) {
	bodies := maps.Clone(s.drawn)
	for _, folder := range s.folders {
		root := "pages/" + folder
		err := fs.WalkDir(pages, root, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			bodies[strings.TrimPrefix(name, root+"/")], err = s.page(name)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	var files []file
	for _, name := range slices.Sorted(maps.Keys(bodies)) {
		url := s.home + strings.TrimSuffix(name, "index.html")
		files = append(files, file{name: name, url: url, mime: mimeTypes[path.Ext(name)], body: bodies[name]})
	}
	return files, nil
}

func (s site) page(name string) ([]byte, error) {
	body, err := pages.ReadFile(name)
	if err != nil {
		return nil, err
	}
	body = bytes.ReplaceAll(body, []byte("\r\n"), []byte("\n")) // A checkout on Windows may have CRLF.
	if s.shiftJIS {
		if body, err = japanese.ShiftJIS.NewEncoder().Bytes(body); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return body, nil
}

func webRing() site {
	return site{home: "http://nightowls.example/", folders: []string{"ring"}, drawn: map[string][]byte{
		"owl.gif":   owl(),
		"dusk.gif":  starTile(0x1a1040),
		"title.gif": title("NIGHT OWLS", 4, 0xffffaa, 0xff9922, 0x000000),
	}}
}

func observatory() site {
	drawn := map[string][]byte{
		"stars.gif":    starTile(0x000022),
		"title.gif":    title("Moth's Observatory", 3, 0xffffff, 0x33aaff, 0x5522aa),
		"moon.gif":     moonPhases(),
		"planets.gif":  planets(),
		"eclipse.gif":  eclipse(),
		"rainbow.gif":  rainbow(),
		"works.gif":    underConstruction(),
		"counter.gif":  counter("004077", 0x44ff44),
		"nocturne.mid": nocturne(),
	}
	for _, label := range []string{"Welcome", "Planets", "Eclipse", "Telescope", "Guest book"} {
		name := strings.ToLower(strings.ReplaceAll(label, " ", ""))
		drawn[name+"_off.gif"] = button(label, 0x3a3a8c, 0xddddff)
		drawn[name+"_on.gif"] = button(label, 0xffcc33, 0x000022)
	}
	return site{home: "http://www.geocities.com/CapeCanaveral/Lanternside/0077/", folders: []string{"moth"}, drawn: drawn}
}

func tortoisePage() site {
	return site{home: "http://www.geocities.com/Heartland/Lanternside/0210/", folders: []string{"pickle"}, drawn: map[string][]byte{
		"clover.gif": cloverTile(),
		"pickle.gif": tortoise(),
		"title.gif":  title("PICKLE!", 5, 0x99dd33, 0x227711, 0x234010),
	}}
}

// kitePlans has no index page.
func kitePlans() site {
	return site{home: "http://www.geocities.com/Heartland/Lanternside/0351/", folders: []string{"kites"}, drawn: map[string][]byte{
		"kite.gif": kite(),
	}}
}

func toastMuseum(folders ...string) site {
	return site{home: "http://www.example.org/~crumb/", folders: folders, drawn: map[string][]byte{
		"gingham.gif": ginghamTile(),
		"title.gif":   title("The Museum of Toast", 3, 0xf0b050, 0x803808, 0xe8d8b8),
		"toast1.gif":  toast(0xf8e8c0),
		"toast2.gif":  toast(0xe8b060),
		"toast3.gif":  toast(0xa86428),
		"toast4.gif":  toast(0x302018),
	}}
}

// veranda is in Shift_JIS, which its diary does not declare.
func veranda() site {
	const home = "http://www.geocities.co.jp/Yumemachi-Neko/0222/"
	return site{home: home, folders: []string{"mikan"}, shiftJIS: true, drawn: map[string][]byte{
		"paws.gif":    pawTile(),
		"cat.gif":     cat(),
		"counter.gif": counter("002222", 0xff99bb),
	}}
}

func lighthouseLog() site {
	return site{home: "http://lighthouse.example/", folders: []string{"lighthouse"}, drawn: map[string][]byte{
		"waves.gif":             waveTile(),
		"images/lighthouse.gif": lighthouse(),
		"images/title.gif":      title("Lighthouse Log", 3, 0xe04040, 0x801818, 0xdcecf4),
	}}
}
