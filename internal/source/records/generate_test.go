package records

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base32"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"revenant/index/urlkey"
)

// A packing is a way to store records in a file.
type packing int

const (
	stored packing = iota
	gzipByRecord
	zstdByRecord
	zstdWithDictionary
	gzipSplit // a record takes several members
	zstdSplit
	gzipWhole
	zstdWhole
	gzipBlocks // members of a fixed size, whatever is in them
	packings
)

// A generator writes random records in one random dialect.
type generator struct {
	*rand.Rand
	packing                    packing
	version, eol, separator    string
	brackets, lowerCase, folds bool
	digest                     func([]byte) string // nil for none
	count                      int
}

func newGenerator(seed uint64) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), packing: packing(seed) % packings}
	g.version = pick(g, "0.17", "0.18", "1.0", "1.1")
	g.eol = pick(g, "\r\n", "\r\n", "\n", "\r\r\n")
	g.separator = pick(g, g.eol+g.eol, g.eol+g.eol, g.eol+g.eol, g.eol, "", g.eol+g.eol+g.eol)
	g.brackets, g.lowerCase, g.folds = g.IntN(3) == 0, g.IntN(3) == 0, g.IntN(3) == 0
	g.digest = pick(g, sha1Base32, nil,
		func(b []byte) string { return fmt.Sprintf("SHA1:%X", sha1.Sum(b)) },
		func(b []byte) string { return fmt.Sprintf("sha-256:%x", sha256.Sum256(b)) },
		func(b []byte) string { sum := sha1.Sum(b); return "sha1:" + base64.URLEncoding.EncodeToString(sum[:]) })
	return g
}

func sha1Base32(b []byte) string {
	sum := sha1.Sum(b)
	return "sha1:" + base32.StdEncoding.EncodeToString(sum[:])
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// A made record, and what reading it must give. Only a capture has a key.
type made struct {
	fields         []string
	block          []byte
	lengthError    int
	url, key, body string
	time           time.Time
	status         int
	post           bool
}

func (g *generator) records(n int) (records []*made) {
	for len(records) < n {
		switch kind := g.IntN(10); kind {
		case 0:
			records = append(records, g.record("metadata", "application/warc-fields", []byte("via: nowhere\r\n"), nil))
		case 1:
			body := g.body()
			m := g.record("resource", "text/html", body, body)
			m.key, m.status, m.body = urlkey.Key(m.url), 200, string(body)
			records = append(records, m)
		case 2:
			m := g.record("revisit", "application/http", []byte("HTTP/1.1 203 Same\r\n\r\n"), []byte("elsewhere"))
			m.key, m.status = urlkey.Key(m.url), 203
			records = append(records, m)
		case 3, 4:
			records = append(records, g.exchange(kind == 3)...)
		default:
			records = append(records, g.response())
		}
	}
	return records
}

func (g *generator) record(kind, contentType string, block, payload []byte) *made {
	g.count++
	m := &made{block: block, url: fmt.Sprintf("http://example.org/%d", g.count), time: time.Unix(1e9+g.Int64N(1e8), 0).UTC()}
	m.fields = []string{
		"WARC-Type: " + kind,
		fmt.Sprintf("WARC-Record-ID: <urn:test:%d>", g.count),
		"WARC-Date: " + m.time.Add(pick(g, 0, 123456789*time.Nanosecond)).Format(time.RFC3339Nano),
		"Content-Type: " + contentType,
	}
	if g.digest != nil && (payload == nil || kind == "revisit" || g.IntN(2) == 0) {
		m.fields = append(m.fields, "WARC-Block-Digest: "+g.digest(block))
	}
	if g.digest != nil && payload != nil {
		m.fields = append(m.fields, "WARC-Payload-Digest: "+g.digest(payload))
	}
	return m
}

func (g *generator) body() []byte {
	body := []byte("<p>")
	size := pick(g, 0, 10, 300, 300, 300, 300, 3000, 3000, 70000)
	noise := g.IntN(3) == 0
	for size = g.IntN(size + 1); len(body) < size; {
		if noise {
			body = binary.LittleEndian.AppendUint64(body, g.Uint64())
		} else {
			body = append(body, pick(g, "kite ", "harbour ", "\r\n\r\n", "WARC/1.0\r\n", "0\r\n", "日記", "lantern\n")...)
		}
	}
	return append(body, "</p>"...)
}

func (g *generator) response() *made {
	body := g.body()
	status := pick(g, 200, 200, 404, 302)
	header := fmt.Sprintf("HTTP/1.1 %d%s", status, pick(g, " Fine", "", " ")) + g.eol + "Content-Type: text/html" + g.eol
	payload := body
	if coding := pick(g, "", "", "", "gzip", "deflate", "raw deflate", "br", "zstd"); coding != "" {
		header += "Content-Encoding: " + strings.TrimPrefix(coding, "raw ") + g.eol
		if lies := g.IntN(4) == 0; !lies {
			payload = encode(coding, body)
		}
	}
	framed := payload
	switch g.IntN(4) {
	case 0:
		framed = g.chunk(payload)
		header += "Transfer-Encoding: chunked" + g.eol
	case 1:
		header += "Transfer-Encoding: chunked" + g.eol + "Content-Length: -1" + g.eol
	case 2:
		header += fmt.Sprint("Content-Length: ", len(payload), g.eol)
	}
	m := g.record("response", pick(g, "application/http; msgtype=response", "text/html"), append([]byte(header+g.eol), framed...), pick(g, payload, framed))
	m.key, m.status, m.body = urlkey.Key(m.url), status, string(body)
	return m
}

func (g *generator) chunk(payload []byte) (framed []byte) {
	for len(payload) > 0 {
		n := 1 + g.IntN(len(payload))
		framed = fmt.Appendf(framed, pick(g, "%x\r\n%s\r\n", "%06X\r\n%s\r\n", "%x ;a=b\r\n%s\r\n"), n, payload[:n])
		payload = payload[n:]
	}
	return append(framed, pick(g, "0\r\n\r\n", "0\r\nExpires: never\r\n\r\n")...)
}

// exchange makes a response and its request in either order, joined from either side or not at all.
func (g *generator) exchange(post bool) []*made {
	response := g.response()
	responseID := g.count
	block := "GET / HTTP/1.1\r\nHost: example.org\r\n\r\n"
	if post {
		body := fmt.Sprintf(`{"page":%d}`, g.count)
		block = "POST / HTTP/1.1\r\nContent-Type: application/json\r\n\r\n" + body
		response.key, response.post = urlkey.RequestKey(response.url, "POST", "application/json", []byte(body)), true
	}
	request := g.record("request", "application/http; msgtype=request", []byte(block), nil)
	request.url = response.url
	var between []*made
	switch g.IntN(3) {
	case 0:
		request.fields = append(request.fields, fmt.Sprintf("WARC-Concurrent-To: <urn:test:%d>", responseID))
		between = g.records(g.IntN(3))
	case 1:
		response.fields = append(response.fields, fmt.Sprintf("WARC-Concurrent-To: <urn:test:%d>", g.count))
	}
	if g.IntN(2) == 0 {
		request, response = response, request
	}
	return append(append([]*made{request}, between...), response)
}

// marshal returns a record uncompressed.
func (g *generator) marshal(m *made) []byte {
	uri := m.url
	if g.brackets {
		uri = "<" + uri + ">"
	}
	fields := append([]string{"WARC-Target-URI: " + uri, fmt.Sprint("Content-Length: ", len(m.block)+m.lengthError)}, m.fields...)
	g.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
	record := []byte("WARC/" + g.version + g.eol)
	for _, field := range fields {
		name, value, _ := strings.Cut(field, ": ")
		if g.lowerCase {
			name = strings.ToLower(name)
		}
		if g.folds && g.IntN(4) == 0 {
			value = g.eol + "\t" + value
		}
		record = append(record, name+": "+value+g.eol...)
	}
	return append(append(append(record, g.eol...), m.block...), g.separator...)
}

// pack returns the start of the file, and each record as it is stored unless the packing joins them.
func (g *generator) pack(records []*made) (start []byte, pieces [][]byte) {
	for _, m := range records {
		piece := g.marshal(m)
		cut := g.IntN(len(piece))
		switch g.packing {
		case gzipByRecord:
			piece = encode("gzip", piece)
		case zstdByRecord:
			piece = encode("zstd", piece)
		case zstdWithDictionary:
			piece = dictionaryEncoder().EncodeAll(piece, nil)
		case gzipSplit:
			piece = append(encode("gzip", piece[:cut]), encode("gzip", piece[cut:])...)
		case zstdSplit:
			piece = bytes.Join([][]byte{encode("zstd", piece[:cut]), encode("zstd", piece[cut:])}, skippableFrame(0x50, []byte("notes")))
		}
		pieces = append(pieces, piece)
	}
	if g.packing == zstdWithDictionary {
		start = skippableFrame(0x5d, pick(g, testDictionary(), encode("zstd", testDictionary())))
	}
	return start, pieces
}

func (g *generator) join(start []byte, pieces [][]byte) []byte {
	file := append(bytes.Clone(start), bytes.Join(pieces, nil)...)
	switch g.packing {
	case gzipWhole:
		return encode("gzip", file)
	case zstdWhole:
		return encode("zstd", file)
	case gzipBlocks:
		var blocks []byte
		for ; len(file) > 0; file = file[min(len(file), 5000):] {
			blocks = append(blocks, encode("gzip", file[:min(len(file), 5000)])...)
		}
		return blocks
	}
	return file
}

func skippableFrame(kind byte, content []byte) []byte {
	return append(binary.LittleEndian.AppendUint32([]byte{kind, 0x2a, 0x4d, 0x18}, uint32(len(content))), content...)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var (
	testDictionary = sync.OnceValue(func() []byte {
		g := newGenerator(0)
		var pieces [][]byte
		for _, m := range g.records(60) {
			pieces = append(pieces, g.marshal(m))
		}
		return must(zstd.BuildDict(zstd.BuildDictOptions{ID: 77001, Contents: pieces, History: bytes.Join(pieces, nil)[:2000], Offsets: [3]int{1, 4, 8}}))
	})
	dictionaryEncoder = sync.OnceValue(func() *zstd.Encoder {
		return must(zstd.NewWriter(nil, zstd.WithEncoderDict(testDictionary()), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1)))
	})
)

// encoders are reused, since making one costs more than a test record does.
var encoders = map[string]interface {
	io.WriteCloser
	Reset(io.Writer)
}{
	"gzip":        gzip.NewWriter(nil),
	"deflate":     zlib.NewWriter(nil),
	"raw deflate": must(flate.NewWriter(nil, 5)),
	"br":          brotli.NewWriterOptions(nil, brotli.WriterOptions{Quality: 2, LGWin: 16}),
	"zstd":        must(zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<16), zstd.WithZeroFrames(true))),
}

func encode(coding string, data []byte) []byte {
	var out bytes.Buffer
	encoder := encoders[coding]
	encoder.Reset(&out)
	must(encoder.Write(data))
	must(0, encoder.Close())
	return out.Bytes()
}
