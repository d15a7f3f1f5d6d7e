// Package shim holds the scripts that run in replayed pages. Each file has one job. A bundle is
// some of them in one function, so they share their top-level names and a page sees none.
package shim

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"net/http"
	"time"

	"revenant/replay/internal/address"
)

//go:embed *.js
var files embed.FS

// The bundles.
var (
	Page   = bundle("shim.js", "settings.js")
	Banner = bundle("banner.js", "settings.js")
)

// A Bundle is a script that is served as one file.
type Bundle struct {
	Route string // where it is served
	Path  string // Route, with a query that changes when the script does
	code  []byte
}

func bundle(name string, parts ...string) *Bundle {
	code := []byte("(() => {\n\"use strict\";\n")
	for _, part := range parts {
		text, err := files.ReadFile(part)
		if err != nil {
			panic(err)
		}
		code = append(code, text...)
	}
	code = append(code, "})();\n"...)
	sum := sha256.Sum256(code)
	route := address.Reserved + name
	return &Bundle{Route: route, Path: route + "?" + hex.EncodeToString(sum[:4]), code: code}
}

func (b *Bundle) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
	if r.URL.RequestURI() == b.Path {
		w.Header().Set("Cache-Control", "max-age=31536000, immutable")
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(b.code))
}
