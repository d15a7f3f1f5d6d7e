package replay

import (
	"bytes"
	_ "embed"
	"html/template"
	"io"
	"net/http"
	"path"
	"regexp"
	"strings"

	"revenant/index"
	"revenant/index/urlkey"
	"revenant/internal/charset"
	"revenant/internal/mediatype"
	"revenant/replay/internal/address"
	"revenant/replay/internal/locale"
	"revenant/replay/internal/rewrite"
)

var (
	//go:embed player.html
	playerSource string
	playerPage   = template.Must(template.New("player").Parse(playerSource))

	// tuneStart matches the first bytes of the sounds that only the shim can play: MIDI, MIDI in a
	// RIFF file, and Sun AU. Old servers gave them all kinds of types.
	tuneStart = regexp.MustCompile(`^(?s:MThd\x00\x00\x00|RIFF.{1,4}RMID|\.snd\x00)`)
)

type playerView struct{ Name, URL, Language, Download string }

// wantsPlayer reports whether a browser has followed a link to a sound that it would only save.
func (x *exchange) wantsPlayer(c *index.Capture, page rewrite.Page, body *payload, out *reply) bool {
	isOpened := page.Banner && x.modifier != address.Identity && x.destination.isGET && x.destination.isPage()
	isDownload := strings.HasPrefix(strings.ToLower(out.header.Get("Content-Disposition")), "attachment")
	if !isOpened || isDownload || out.status != http.StatusOK || mediatype.IsPage(c.MIME) {
		return false
	}
	head, err := body.head()
	return err == nil && tuneStart.Match(head)
}

// sendPlayer sends, in place of a sound, a page that fetches the same address and plays it.
func (x *exchange) sendPlayer(c *index.Capture, page rewrite.Page, out *reply) error {
	x.labelBanner(&page, c)
	if _, err := x.addNeighbours(&page, c); err != nil {
		return err
	}
	var markup bytes.Buffer
	sound := playerView{Name: path.Base(urlkey.Split(x.url).Path), URL: x.url, Language: page.Language}
	sound.Download = x.language().Text(locale.M("Download %s", sound.Name))
	if err := playerPage.Execute(&markup, sound); err != nil {
		return err
	}
	const contentType = "text/html; charset=utf-8"
	out.header.Set("Content-Type", contentType)
	out.header.Set("Cache-Control", "no-store")
	utf8 := charset.Detect(markup.Bytes(), contentType)
	return x.send(out, func(w io.Writer) error { return rewrite.Body(w, &markup, "text/html", utf8, page) })
}
