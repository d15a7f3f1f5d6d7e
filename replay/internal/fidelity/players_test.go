package fidelity

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"revenant/index"
	"revenant/internal/testkit"
	"revenant/internal/testkit/served"
	"revenant/replay"
)

// middleC is a MIDI file of one beat.
const middleC = "MThd\x00\x00\x00\x06\x00\x00\x00\x01\x00\x60MTrk\x00\x00\x00\x0c" +
	"\x00\x90\x3c\x7f\x60\x80\x3c\x00\x00\xff\x2f\x00"

// buzz is half a second of sound, which makes an AU file after auHeader.
var buzz = strings.Repeat("\x80\x80\x80\x80\x00\x00\x00\x00", 500)

const auHeader = ".snd\x00\x00\x00\x18\xff\xff\xff\xff\x00\x00\x00\x01\x00\x00\x1f\x40\x00\x00\x00\x01"

func noisySite(t *testing.T) *index.Archive {
	le := binary.LittleEndian
	wav := le.AppendUint32([]byte("RIFF"), uint32(36+len(buzz)))
	wav, _ = binary.Append(append(wav, "WAVEfmt "...), le, []uint32{16, 1 | 1<<16, 8000, 8000, 1 | 8<<16})
	wav = le.AppendUint32(append(wav, "data"...), uint32(len(buzz)))

	// One teal frame, whose only action is getURL("javascript:void(document.title='ran')").
	const action = "javascript:void(document.title='ran')\x00\x00"
	movie := []byte("\x78\x00\x05\x5f\x00\x00\x0f\xa0\x00" + "\x00\x0c\x01\x00" + "\x43\x02\x00\x80\x80")
	movie = le.AppendUint16(movie, uint16(12<<6|(len(action)+4)))
	movie = append(le.AppendUint16(append(movie, 0x83), uint16(len(action))), action+"\x00"+"\x40\x00\x00\x00"...)
	swf := le.AppendUint32([]byte("FWS\x06"), uint32(8+len(movie)))

	records, _ := site(t, "players")
	return served.Archive(t, append(records,
		fixture("http://noisy.example/tune.mid", middleC),
		fixture("http://sounds.example/hello.au", auHeader+buzz),
		fixture("http://noisy.example/beep.wav", string(wav)+buzz),
		fixture("http://noisy.example/intro.swf", string(swf)+string(movie)))...)
}

func inPlayer(id, selector string) string {
	return `document.getElementById("` + id + `")?.shadowRoot?.querySelector("` + selector + `")`
}

// listen keeps in window.loudest the largest sample that the page has played since.
func (b *tab) listen() {
	b.want(`(() => {
		const { start } = AudioBufferSourceNode.prototype;
		AudioBufferSourceNode.prototype.start = function (when) {
			loudest = this.buffer.getChannelData(0).reduce((a, b) => Math.max(a, b), loudest);
			start.call(this, when);
		};
		return window.loudest = 0;
	})()`, "0")
}

func TestWithoutOptionalPlayers(t *testing.T) {
	inWays(t, noisySite(t), withBanner, everyWay, func(_ *testing.T, b *tab) {
		b.open("http://noisy.example/")
		b.want(inPlayer("flash", "a")+".text", "Download intro.swf")
		b.want(inPlayer("real", "a")+".text", "Download talk.ram")
		b.want(inPlayer("java", "a")+`.href.endsWith("/java/water/Lake.class")`, "true")
		b.want(inBanner(".dock")+`.querySelectorAll(".player").length`, "1")

		b.click(inPlayer("wav", "button"))
		b.want(inPlayer("wav", "small")+".textContent", "Playing")
		b.click(inPlayer("wav", "button"))
		b.want(inPlayer("wav", "small")+".textContent", "Click to play")

		b.want(`["au", "flash"].map((id) => document.getElementById(id).offsetHeight)`, "60,160")

		b.listen()
		b.click(inPlayer("au", "button"))
		b.want("loudest * 32768", "32124") // the top of the mu-law scale
		b.click(inPlayer("lost", "button"))
		b.want(inPlayer("lost", "small")+".textContent", "It is not in the archive")
		b.click(inBanner(".play"))
		b.want(inBanner("small")+".textContent", "Install the players to hear MIDI")
		b.screenshot("no-players")
	})
}

func TestOptionalPlayers(t *testing.T) {
	dir := filepath.Join(testkit.Root(t), "bin", "players")
	if _, err := os.Stat(filepath.Join(dir, "soundfont.sf2")); err != nil {
		testkit.Skip(t, "run `make players`")
	}
	o := replay.Options{Banner: replay.BannerOn, PlayerDirs: []string{dir}}
	inWays(t, noisySite(t), o, everyWay, func(_ *testing.T, b *tab) {
		b.open("http://noisy.example/")
		b.want("document.title", "ran")
		b.listen()
		b.click(inBanner(".play"))
		b.want(inBanner("small")+".textContent", "Playing")
		b.want("loudest > 0.01", "true")
		b.screenshot("players")

		b.open("http://noisy.example/tunes.html")
		b.click(`document.links[0]`)
		b.want("document.title", "tune.mid")
		if b.way != bySandbox { // There a click on one page allows no sound on the next.
			b.want(`performance.getEntriesByType("resource").some((entry) => entry.name.endsWith("soundfont.sf2"))`, "true")
		}
	})
}
