// Package shim holds the scripts that run in replayed pages: those in page keep a page inside the
// archive, and those in banner add the banner and the players.
//
// A bundle is the files of one or both folders, joined into the body of one function,
// install(inherited). The files can therefore use each other's top-level names, and the page sees
// none of those. The shim starts itself in a worker or a blank frame from that function's source.
package shim

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"revenant/replay/internal/address"
)

var (
	//go:embed page/*.js banner/*.js
	files embed.FS
	//go:embed banner/style.css
	styleSheet string
)

// The bundles.
var (
	Page   = bundle("shim.js", pageCode())
	Banner = bundle("banner.js", pageCode()+bannerCode())
)

func pageCode() string {
	return join("page", "settings patch address clock network code workers markup dom styles originals written "+
		"spellings serialized location messages navigation frames storage cookies start")
}

func bannerCode() string {
	quoted, _ := json.Marshal(styleSheet) // Encoding a string cannot fail.
	code := join("banner", "words widgets closed room permalink menu banner reports plugins flash sound au midi start")
	return "const styleSheet = " + string(quoted) + ";\n" + cataloguesFor(code) + code
}

// join concatenates the named scripts of a folder, in the given order.
func join(folder, names string) string {
	var code strings.Builder
	for name := range strings.FieldsSeq(names) {
		text, err := files.ReadFile(folder + "/" + name + ".js")
		if err != nil {
			panic(err)
		}
		code.Write(text)
	}
	return code.String()
}

// A Bundle is a script that is served as one file.
type Bundle struct {
	Route string // where it is served
	Path  string // Route, with a query that changes when the script does
	code  []byte
}

func bundle(name, body string) *Bundle {
	code := []byte("(function install(inherited) {\n\"use strict\";\n" + body + "})();\n")
	sum := sha256.Sum256(code)
	route := address.Reserved + name
	return &Bundle{Route: route, Path: route + "?" + hex.EncodeToString(sum[:4]), code: code}
}

func (b *Bundle) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
	w.Header().Set("Cache-Control", "no-cache")
	if strings.HasSuffix(b.Path, "?"+r.URL.RawQuery) {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(b.code))
}
